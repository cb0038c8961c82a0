#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include <threebody/numerics/sample_noise.hpp>
#include <threebody/numerics/smooth_curve.hpp>
#include <threebody/potential.hpp>

namespace threebody {

/// A curve through samples of a smooth function of r, by the interpolation of the Faddeev solvers'
/// tables. It is exact for a power law, and does not ring in a steep core or next to a jump.
class SmoothTable {
public:
    /// Throws unless there are at least four finite samples, at radii that ascend from 0 or more.
    SmoothTable(const std::vector<double>& radii, const std::vector<double>& values)
        : curve_(fit(radii, values)) {}

    /// Outside the samples, it is the value at the nearer end.
    [[nodiscard]] double operator()(double r) const {
        return curve_(std::clamp(r, curve_.knots().front(), curve_.knots().back()));
    }

private:
    static numerics::SmoothCurve fit(const std::vector<double>& radii,
                                     const std::vector<double>& values) {
        numerics::require(radii.size() >= 4 && values.size() == radii.size(),
                          "SmoothTable: it needs at least four samples");
        numerics::require(
            radii.front() >= 0 &&
                std::ranges::adjacent_find(radii, std::greater_equal{}) == radii.end() &&
                numerics::all_finite(radii.data(), radii.size()),
            "SmoothTable: the radii must be finite and ascend from 0 or more");
        detail::require_finite<double>(values, "SmoothTable");
        return {radii, values, numerics::sample_noise(radii, values)};
    }

    numerics::SmoothCurve curve_;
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
