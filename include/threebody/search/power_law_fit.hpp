#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <boost/math/statistics/linear_regression.hpp>

#include <threebody/grid.hpp>

namespace threebody::search {

/// The line a ln r + s through a scaled potential, Eq. (67). It means U = -exp(8 s) / r^p.
struct PowerLawFit {
    double slope;
    double displacement;

    /// p = -8 a, Eq. (69).
    [[nodiscard]] double exponent() const { return -8 * slope; }
};

/// Least squares over all steps of a scaled potential, after adding `displacement` to it.
[[nodiscard]] inline PowerLawFit fit_power_law(const Grid<double>& grid,
                                               std::span<const double> scaled,
                                               double displacement = 0) {
    numerics::require(scaled.size() == grid.size() && grid.size() >= 2,
                      "fit_power_law: it needs one value for each of at least two steps");
    std::vector<double> log_radii(grid.size());
    for (std::size_t i = 0; i < grid.size(); ++i) log_radii[i] = std::log(grid[i]);
    const auto [intercept, slope] = boost::math::statistics::simple_ordinary_least_squares(
        log_radii, std::vector<double>(scaled.begin(), scaled.end()));
    return {slope, intercept + displacement};
}

}  // namespace threebody::search
