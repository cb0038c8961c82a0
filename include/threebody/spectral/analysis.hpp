#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include <threebody/spectral/empirical.hpp>
#include <threebody/spectral/fixed_point.hpp>
#include <threebody/spectral/synthetic.hpp>
#include <threebody/spectral/threshold.hpp>

// All that the RG says about one spectrum, in one call.

namespace threebody::spectral {

/// White noise with K = `ratio`. Without a signal it is the Marchenko-Pastur law; with one of
/// positive rank it is a sample from `planted_data`.
struct SpikedModel {
    double ratio = 1;
    double variance = 1;
    Signal signal{.rank = 0, .strength = 1};
    std::uint64_t seed = 0;
};

using SpectrumSource = std::variant<PowerLaw, SpikedModel, SampleSpectrum>;

struct AnalysisOptions {
    std::size_t samples = 2000;   ///< of a power law or a spiked model
    EmpiricalOptions estimate{};  ///< of a sampled spectrum
    RegionOptions region{};       ///< its `flow` holds for the trajectory and the fixed point too
    /// The scales. By default they are `noise_scales`, or 1 and 1 / samples for a power law.
    std::optional<double> start{};
    std::optional<double> end{};
    std::optional<Couplings> initial{};  ///< barred; by default `usual_couplings`
    std::optional<Box> box{};            ///< by default `Box::usual`
    /// Whether to scan the strength of a spiked model's signal, in the symmetric scheme.
    bool threshold = false;
};

/// It has `converged()` if its trajectory, its region and its threshold have.
struct FlowAnalysis : Outcome {
    std::shared_ptr<const Spectrum> spectrum{};
    /// Noise of the same shape and mean variance, which sets the scales and the unit of the field.
    /// A power law has none.
    std::optional<MarchenkoPastur> law{};
    Scales scales{};
    std::optional<double> lambda0_squared{};           ///< of that law
    std::optional<double> smoothed_lambda0_squared{};  ///< of a sampled spectrum; it is far noisier
    std::optional<Dimensions> dimensions{};            ///< at the start
    std::optional<FixedPoint> fixed_point{};           ///< frozen at the start
    Couplings initial{};                               ///< barred
    Trajectory trajectory{};
    Box box{};
    Region region{};
    std::optional<Threshold> threshold{};
};

/// Lambda_0, the dimensions, the fixed point, one trajectory and R0. Only the last stage, which is
/// R0 or the threshold, reports its shares; those before it report `unknown_share`.
[[nodiscard]] THREEBODY_HEAVY FlowAnalysis analyse_flow(const SpectrumSource& source,
                                                        const AnalysisOptions& options = {},
                                                        const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/analysis.hpp>
#endif
