#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

#include <threebody/numerics/root.hpp>
#include <threebody/spectral/classical.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY Test john_test(const SampleSpectrum& spectrum) {
    // The transposed matrix is white noise too, so let P be the shorter side.
    const auto p = static_cast<double>(spectrum.eigenvalues().size());
    const auto n = static_cast<double>(spectrum.longer_side());
    const double spread = squared_relative_spread(spectrum.eigenvalues());
    using namespace boost::math::policies;
    using Policy = policy<promote_double<false>, overflow_error<ignore_error>>;
    return {(n * spread - p - 1) / 2,
            boost::math::gamma_q((p * (p + 1) - 2) / 4, n * p * spread / 4, Policy())};
}

THREEBODY_HEAVY Test largest_eigenvalue_test(const SampleSpectrum& spectrum) {
    const EdgeLaw law(spectrum.degrees(), spectrum.variables());
    const double s =
        (spectrum.eigenvalues().front() / spectrum.mean_variance() - law.centre) / law.width;
    return {s, tracy_widom_tail(s)};
}

THREEBODY_HEAVY double noise_variance(const SampleSpectrum& spectrum, std::size_t outliers) {
    const std::vector<double>& values = spectrum.eigenvalues();
    numerics::require(outliers <= values.size(),
                      "noise_variance: there are not so many eigenvalues");
    if (outliers == 0) return spectrum.mean_variance();
    const double k = spectrum.ratio();
    const auto p = static_cast<double>(spectrum.variables());
    const auto split = values.begin() + static_cast<std::ptrdiff_t>(outliers);
    const double bulk = std::reduce(split, values.end());
    if (bulk == 0) return 0;
    // The variance that is left of the trace without the signals, less the one assumed for them.
    const auto surplus = [&](double variance) {
        double noise = bulk;
        for (auto value = values.begin(); value != split; ++value) {
            // sigma^2 theta solves a quadratic. At the edge of the bulk it has its least value.
            const double half = (*value - variance * (1 + k)) / 2;
            const double least = variance * std::sqrt(k);
            const double signal =
                half > least ? half + std::sqrt((half - least) * (half + least)) : least;
            noise += std::min(*value, variance * (1 + k) + least * least / signal);
        }
        return noise / p - variance;
    };
    const double most = spectrum.mean_variance();
    if (surplus(most) >= 0) return most;
    return numerics::root(surplus, bulk / p / 2, most);
}

}  // namespace threebody::spectral
