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
    std::size_t draws = 19;   ///< of noise; it leaves their range with a chance of 2 / (draws + 1)
    std::size_t points = 16;  ///< on the curves of the dimensions
    EmpiricalOptions estimate{.smoothing = 1};
    Box box{};
    std::uint64_t seed = 0;
};

/// A quantity, and its range over the draws of white Gaussian noise. NaN where it is undefined.
struct Banded {
    double value;
    double low = NAN;
    double high = NAN;

    void include(const Banded& noise) {
        low = std::fmin(low, noise.value);
        high = std::fmax(high, noise.value);
    }
};

struct DimensionBands {
    double scale;
    Banded mass;
    Banded quartic;
};

struct Diagnostics {
    Scales scales;  ///< of the Marchenko-Pastur law with the same shape and mean variance
    std::vector<DimensionBands> dimensions;
    Banded region;  ///< the share of the box in R0
};

namespace detail {

/// Without bands, and with the spectrum scaled to a mean variance.
[[nodiscard]] inline Diagnostics measure(const SampleSpectrum& sample, double variance,
                                         const Scales& scales, const DiagnosticOptions& options) {
    std::vector<double> values = sample.eigenvalues();
    const double factor = variance / sample.mean_variance();
    for (double& value : values) value *= factor;
    const Empirical spectrum(values, options.estimate);
    const Region region = symmetric_region(spectrum, options.box, scales);
    Diagnostics result{scales, {}, {region.count(Cell::unknown) == 0 ? region.share() : NAN}};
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
    const std::vector<double>& values = sample.eigenvalues();
    const auto positive = static_cast<std::size_t>(std::ranges::find(values, 0) - values.begin());
    if (scales.end >= scales.start || positive < 2 || options.estimate.drop > positive - 2 ||
        values[positive - 1] > (1 - 1e-12) * values[options.estimate.drop]) {
        return std::nullopt;
    }
    Diagnostics result = detail::measure(sample, sample.mean_variance(), scales, options);
    const Random random = Random(options.seed).stream(0x62616e64);
    for (std::size_t draw = 0; draw < options.draws; ++draw) {
        const Diagnostics noise = detail::measure(
            noise_spectrum(sample.degrees(), sample.variables(), random.stream(draw)),
            sample.mean_variance(), scales, options);
        result.region.include(noise.region);
        for (std::size_t i = 0; i < options.points; ++i) {
            result.dimensions[i].mass.include(noise.dimensions[i].mass);
            result.dimensions[i].quartic.include(noise.dimensions[i].quartic);
        }
        if (progress) progress(static_cast<double>(draw + 1) / static_cast<double>(options.draws));
    }
    return result;
}

}  // namespace threebody::spectral
