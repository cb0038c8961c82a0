#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/statistics.hpp>

namespace threebody::extrapolate {

/// The mean and deviation of the Gaussian whose distribution function fits that of the values in
/// least squares. Like a fit to their histogram it follows the peak and not a heavy tail, but it
/// needs no bins.
[[nodiscard]] inline Estimate fit_gaussian(std::vector<double> values) {
    numerics::require(!values.empty(), "fit_gaussian: it needs values");
    double mean = numerics::quantile(values, 0.5);
    double deviation =
        (numerics::quantile(values, 0.75) - numerics::quantile(values, 0.25)) / 1.349;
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
