#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <boost/math/statistics/univariate_statistics.hpp>

#include <threebody/numerics/checks.hpp>

// Summaries of a sample. Those that return numbers throw std::invalid_argument if it is empty.

namespace threebody::numerics {

struct MeanAndDeviation {
    double mean;
    double deviation;  ///< the sample standard deviation, with n - 1; that of one value is 0
};

[[nodiscard]] inline double mean(const std::vector<double>& values) {
    require(!values.empty(), "mean: it needs values");
    return boost::math::statistics::mean(values);
}

[[nodiscard]] inline MeanAndDeviation mean_and_deviation(const std::vector<double>& values) {
    return {mean(values),
            values.size() > 1 ? std::sqrt(boost::math::statistics::sample_variance(values)) : 0};
}

/// The quantile at a level from 0 to 1, linear between neighbouring values as in NumPy. Values may
/// be +infinity. Boost.Math has only the median and the interquartile range.
[[nodiscard]] inline double quantile(std::vector<double> values, double level) {
    require(!values.empty() && level >= 0 && level <= 1,
            "quantile: it needs values, and a level from 0 to 1");
    const double rank = level * static_cast<double>(values.size() - 1);
    const double fraction = rank - std::floor(rank);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::ranges::nth_element(values, below);
    if (fraction == 0 || std::isinf(*below)) return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), fraction);
}

[[nodiscard]] inline double median(const std::vector<double>& values) {
    return quantile(values, 0.5);
}

/// Drops what lies more than three standard deviations from the mean, until nothing does.
[[nodiscard]] inline std::vector<double> within_three_sigma(std::vector<double> values) {
    while (values.size() > 2) {
        const MeanAndDeviation sample = mean_and_deviation(values);
        const auto is_outlier = [&](double value) {
            return std::abs(value - sample.mean) > 3 * sample.deviation;
        };
        if (std::erase_if(values, is_outlier) == 0) break;
    }
    return values;
}

}  // namespace threebody::numerics
