#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include <boost/math/statistics/univariate_statistics.hpp>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::extrapolate {

/// Interpolates linearly between the values, which it reorders.
[[nodiscard]] inline double quantile(std::vector<double>& values, double level) {
    const double place = level * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::nth_element(values, below);
    if (below + 1 == values.end()) return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

/// Drops what lies more than three standard deviations from the mean, until nothing does.
[[nodiscard]] inline std::vector<double> within_three_sigma(std::vector<double> values) {
    while (values.size() > 2) {
        const auto moments = boost::math::statistics::mean_and_sample_variance(values);
        const auto outlier = [&](double value) {
            return std::abs(value - moments.first) > 3 * std::sqrt(moments.second);
        };
        if (std::erase_if(values, outlier) == 0) break;
    }
    return values;
}

/// The mean and deviation of the Gaussian whose distribution function fits that of the values in
/// least squares. Like a fit to their histogram it follows the peak and not a heavy tail, but it
/// needs no bins.
[[nodiscard]] inline Estimate fit_gaussian(std::vector<double> values) {
    numerics::require(!values.empty(), "fit_gaussian: it needs values");
    double mean = quantile(values, 0.5);
    double deviation = (quantile(values, 0.75) - quantile(values, 0.25)) / 1.349;
    std::ranges::sort(values);
    // Gauss-Newton in (mean / deviation, ln deviation), slightly damped.
    for (int step = 0; step < 100 && deviation > 0; ++step) {
        Eigen::Matrix2d normal = 0.01 * Eigen::Matrix2d::Identity();
        Eigen::Vector2d pull = Eigen::Vector2d::Zero();
        for (double rank = 0.5; const double value : values) {
            const double z = (value - mean) / deviation;
            const Eigen::Vector2d slope =
                Eigen::Vector2d(1, z) * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
            normal += slope * slope.transpose();
            pull += slope * (std::erfc(-z / std::numbers::sqrt2) / 2 -
                             rank++ / static_cast<double>(values.size()));
        }
        const double determinant = normal(0, 0) * normal(1, 1) - normal(0, 1) * normal(1, 0);
        mean += deviation * (normal(1, 1) * pull[0] - normal(0, 1) * pull[1]) / determinant;
        deviation *= std::exp((normal(0, 0) * pull[1] - normal(1, 0) * pull[0]) / determinant);
    }
    return Estimate::symmetric(mean, deviation);
}

}  // namespace threebody::extrapolate
