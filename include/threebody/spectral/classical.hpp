#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

#include <threebody/spectral/covariance.hpp>
#include <threebody/spectral/edge_law.hpp>
#include <threebody/spectral/tracy_widom.hpp>

// Classical statistics of a spectrum, and their limiting laws for white Gaussian noise.

namespace threebody::spectral {

struct Test {
    double statistic;
    double p_value;
};

/// John's test of sphericity. The statistic is z = (N U - P - 1) / 2, where U is the squared
/// relative spread of the eigenvalues. The p-value comes from the chi-squared law, which tends to
/// the normal law of z and is closer to the truth for few variables.
[[nodiscard]] inline Test john_test(const SampleSpectrum& spectrum) {
    // The transposed matrix is white noise too, so let P be the shorter side.
    const auto p = static_cast<double>(spectrum.eigenvalues().size());
    const auto n = static_cast<double>(spectrum.longer_side());
    const double mean = spectrum.law().mean();
    double spread = 0;
    for (const double value : spectrum.eigenvalues()) spread += std::pow(value / mean - 1, 2) / p;
    using namespace boost::math::policies;
    using Policy = policy<promote_double<false>, overflow_error<ignore_error>>;
    return {(n * spread - p - 1) / 2,
            boost::math::gamma_q((p * (p + 1) - 2) / 4, n * p * spread / 4, Policy())};
}

/// The largest eigenvalue over the mean variance. The statistic is its Tracy-Widom variable.
[[nodiscard]] inline Test largest_eigenvalue_test(const SampleSpectrum& spectrum) {
    const EdgeLaw law(spectrum.degrees(), spectrum.variables());
    const double s =
        (spectrum.eigenvalues().front() / spectrum.mean_variance() - law.centre) / law.width;
    return {s, tracy_widom_tail(s)};
}

/// The variance of the noise, if so many of the largest eigenvalues are signal. An outlier at
/// sigma^2 (1 + theta)(1 + K / theta) stands for sigma^2 theta of the trace.
[[nodiscard]] inline double noise_variance(const SampleSpectrum& spectrum, std::size_t outliers) {
    const std::vector<double>& values = spectrum.eigenvalues();
    numerics::require(outliers <= values.size(),
                      "noise_variance: there are not so many eigenvalues");
    if (outliers == 0) return spectrum.mean_variance();
    const double k = spectrum.ratio();
    const auto p = static_cast<double>(spectrum.variables());
    const auto split = values.begin() + static_cast<std::ptrdiff_t>(outliers);
    const double bulk = std::reduce(split, values.end());
    // The noise's part of the trace, less what a variance needs.
    const auto surplus = [&](double variance) {
        double noise = bulk;
        for (auto value = values.begin(); value != split; ++value) {
            const double half = (*value - variance * (1 + k)) / 2;
            const double least = variance * std::sqrt(k);
            const double signal =
                half > least ? half + std::sqrt((half - least) * (half + least)) : least;
            noise += std::min(*value, variance * (1 + k) + least * least / signal);
        }
        return noise / p - variance;
    };
    const double most = spectrum.mean_variance();
    if (bulk == 0 || surplus(most) >= 0) return bulk == 0 ? 0 : most;
    return numerics::root(surplus, bulk / p / 2, most);
}

}  // namespace threebody::spectral
