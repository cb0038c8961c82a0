#pragma once

#include <cstddef>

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
[[nodiscard]] THREEBODY_HEAVY Test john_test(const SampleSpectrum& spectrum);

/// The largest eigenvalue over the mean variance. The statistic is its Tracy-Widom variable.
[[nodiscard]] THREEBODY_HEAVY Test largest_eigenvalue_test(const SampleSpectrum& spectrum);

/// The variance sigma^2 of the noise, if so many of the largest eigenvalues are signal. A signal
/// that adds sigma^2 theta to the trace puts an outlier at sigma^2 (1 + theta)(1 + K / theta).
[[nodiscard]] THREEBODY_HEAVY double noise_variance(const SampleSpectrum& spectrum,
                                                    std::size_t outliers);

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/classical.hpp>
#endif
