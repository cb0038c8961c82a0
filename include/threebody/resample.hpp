#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <boost/math/interpolators/cubic_hermite.hpp>

#include <threebody/potential.hpp>

namespace threebody {

namespace detail {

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

}  // namespace detail

/// A cubic spline through samples of a smooth function of r. Samples of one sign at r > 0 are
/// interpolated as ln |value| against ln r, which is exact for a power law.
class SmoothTable {
public:
    /// Throws unless there are at least four finite samples, at radii that ascend from 0 or more.
    SmoothTable(const std::vector<double>& radii, const std::vector<double>& values)
        : sign_(common_sign(radii, values)),
          first_(radii.front()),
          last_(radii.back()),
          spline_(fit(radii, values)) {}

    /// Outside the samples, it is the value at the nearer end.
    [[nodiscard]] double operator()(double r) const {
        r = std::clamp(r, first_, last_);
        return sign_ == 0 ? spline_(r) : sign_ * std::exp(spline_(std::log(r)));
    }

private:
    using Spline = boost::math::interpolators::cubic_hermite<std::vector<double>>;

    static double common_sign(const std::vector<double>& radii, const std::vector<double>& values) {
        detail::require(radii.size() >= 4 && values.size() == radii.size(),
                        "SmoothTable: it needs at least four samples");
        detail::require(
            radii.front() >= 0 &&
                std::ranges::adjacent_find(radii, std::greater_equal{}) == radii.end() &&
                detail::all_finite(radii.data(), radii.size()),
            "SmoothTable: the radii must be finite and ascend from 0 or more");
        detail::require_finite<double>(values, "SmoothTable");
        const double sign = std::copysign(1.0, values.front());
        return radii.front() > 0 &&
                       std::ranges::all_of(values, [&](double value) { return sign * value > 0; })
                   ? sign
                   : 0;
    }

    [[nodiscard]] Spline fit(std::vector<double> x, std::vector<double> y) const {
        for (std::size_t i = 0; sign_ != 0 && i < x.size(); ++i) {
            x[i] = std::log(x[i]);
            y[i] = std::log(sign_ * y[i]);
        }
        std::vector<double> slopes = detail::spline_slopes(x, y);
        return {std::move(x), std::move(y), std::move(slopes)};
    }

    double sign_;  ///< 0 if the values are interpolated as they are
    double first_;
    double last_;
    Spline spline_;
};

/// Steps that approximate a smooth function to second order in their width: each takes the value at
/// its middle in ln r. The first step takes the value at its end.
template <class Real, class Function>
[[nodiscard]] Potential<Real> resample(const Grid<Real>& grid, Function function) {
    Real previous = grid.front();
    return sample(grid, [&](const Real& r) {
        using std::sqrt;
        return function(Real(sqrt(std::exchange(previous, r)) * sqrt(r)));
    });
}

}  // namespace threebody
