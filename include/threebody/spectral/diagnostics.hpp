#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <threebody/progress.hpp>
#include <threebody/spectral/empirical.hpp>
#include <threebody/spectral/region.hpp>
#include <threebody/spectral/synthetic.hpp>

// The RG quantities of a spectrum, beside those of noise. They describe it; as tests they are
// weaker than those of `detect`.

namespace threebody::spectral {

struct DiagnosticOptions {
    std::size_t draws =
        19;  ///< of noise; other noise leaves their range with a chance of 2 / (draws + 1)
    std::size_t points = 16;  ///< on the curves of the dimensions
    EmpiricalOptions estimate{.smoothing = 1};
    Box box{};
    std::uint64_t seed = 0;
};

/// A quantity, and its range over the draws of white Gaussian noise. NaN where it is undefined.
struct Diagnostic {
    double value;
    double low = NAN;
    double high = NAN;

    /// Widens the range to hold the value of one draw.
    void include(const Diagnostic& noise) {
        low = std::fmin(low, noise.value);
        high = std::fmax(high, noise.value);
    }
};

struct DimensionDiagnostics {
    double scale;
    Diagnostic mass;
    Diagnostic quartic;
};

struct Diagnostics {
    Scales scales;  ///< of the Marchenko-Pastur law with the same shape and mean variance
    std::vector<DimensionDiagnostics> dimensions;
    Diagnostic region;  ///< the share of the box in R0
};

namespace detail {

/// Whether two distinct positive eigenvalues are left after the largest `drop`.
[[nodiscard]] inline bool has_density(const SampleSpectrum& sample, std::size_t drop) {
    const std::vector<double>& values = sample.eigenvalues();
    const auto positive = static_cast<std::size_t>(std::ranges::find(values, 0) - values.begin());
    return positive >= 2 && drop <= positive - 2 &&
           values[positive - 1] <= (1 - 1e-12) * values[drop];
}

/// The values alone, without their ranges, for the spectrum scaled to a mean variance.
[[nodiscard]] inline Diagnostics diagnostic_values(const SampleSpectrum& sample, double variance,
                                                   const Scales& scales,
                                                   const DiagnosticOptions& options,
                                                   const Progress& progress) {
    std::vector<double> values = sample.eigenvalues();
    const double factor = variance / sample.mean_variance();
    for (double& value : values) value *= factor;
    const Empirical spectrum(values, options.estimate);
    const Region region = symmetric_region(spectrum, options.box, scales, {}, progress);
    Diagnostics result{scales, {}, {region.converged() ? region.share() : NAN}};
    for (std::size_t i = 1; i <= options.points; ++i) {
        const double x = std::lerp(scales.end, scales.start,
                                   static_cast<double>(i) / static_cast<double>(options.points));
        const Dimensions here = dimensions(spectrum, x).value_or(Dimensions{NAN, NAN});
        result.dimensions.push_back({x, {here.mass}, {here.quartic}});
    }
    return result;
}

}  // namespace detail

/// Nothing if the sample is too small to leave room for a flow, or has too few distinct
/// eigenvalues.
[[nodiscard]] inline std::optional<Diagnostics> diagnose(const SampleSpectrum& sample,
                                                         const DiagnosticOptions& options = {},
                                                         const Progress& progress = {}) {
    const Scales scales = noise_scales(sample.law(), sample.longer_side());
    if (scales.end >= scales.start || !detail::has_density(sample, options.estimate.drop))
        return std::nullopt;
    // The sample and each draw of noise are one step.
    std::size_t done = 0;
    const Progress report_done = [&](double /*share*/) {
        numerics::report(progress,
                         static_cast<double>(done) / static_cast<double>(options.draws + 1));
    };
    const auto values_of = [&](const SampleSpectrum& spectrum) {
        Diagnostics values = detail::diagnostic_values(spectrum, sample.mean_variance(), scales,
                                                       options, report_done);
        ++done;
        return values;
    };
    Diagnostics result = values_of(sample);
    constexpr std::uint64_t purpose = 0x62616e64;  // names the random stream
    const Random random = Random(options.seed).stream(purpose);
    for (std::size_t draw = 0; draw < options.draws; ++draw) {
        const Diagnostics noise = values_of(
            noise_spectrum(sample.degrees(), sample.variables(), random.stream(draw), report_done));
        result.region.include(noise.region);
        for (std::size_t i = 0; i < options.points; ++i) {
            result.dimensions[i].mass.include(noise.dimensions[i].mass);
            result.dimensions[i].quartic.include(noise.dimensions[i].quartic);
        }
    }
    numerics::report(progress, 1);
    return result;
}

}  // namespace threebody::spectral
