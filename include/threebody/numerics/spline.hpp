#pragma once

#include <cstddef>
#include <vector>

namespace threebody::numerics {

/// The slopes of the not-a-knot cubic spline through at least four points. Boost.Math has cubic
/// splines only for even spacing.
[[nodiscard]] inline std::vector<double> spline_slopes(const std::vector<double>& x,
                                                       const std::vector<double>& y) {
    const std::size_t n = x.size();
    const auto h = [&](std::size_t i) { return x[i + 1] - x[i]; };
    const auto chord = [&](std::size_t i) { return (y[i + 1] - y[i]) / h(i); };
    const auto end_value = [&](std::size_t outer, std::size_t inner) {
        return ((3 * h(outer) + 2 * h(inner)) * h(inner) * chord(outer) +
                h(outer) * h(outer) * chord(inner)) /
               (h(outer) + h(inner));
    };
    // Elimination in the tridiagonal system leaves slope_i + upper_i slope_(i+1) = slopes_i.
    std::vector<double> upper(n);
    std::vector<double> slopes(n);
    upper[0] = (h(0) + h(1)) / h(1);
    slopes[0] = end_value(0, 1) / h(1);
    for (std::size_t i = 1; i < n; ++i) {
        const bool last = i + 1 == n;
        const double lower = last ? h(n - 2) + h(n - 3) : h(i);
        const double pivot = (last ? h(n - 3) : 2 * (h(i - 1) + h(i))) - lower * upper[i - 1];
        const double value =
            last ? end_value(n - 2, n - 3) : 3 * (h(i) * chord(i - 1) + h(i - 1) * chord(i));
        upper[i] = h(i - 1) / pivot;
        slopes[i] = (value - lower * slopes[i - 1]) / pivot;
    }
    for (std::size_t i = n - 1; i-- > 0;) slopes[i] -= upper[i] * slopes[i + 1];
    return slopes;
}

}  // namespace threebody::numerics
