#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/eigen.hpp>

// eigen.hpp must precede the other modules of Eigen.
#include <Eigen/LU>
#include <boost/math/interpolators/cubic_hermite.hpp>
#include <unsupported/Eigen/Splines>

// Polynomial splines: a curve through data, and bases in which a curve is a linear map. Potentials,
// with their steep cores, need `SmoothCurve` instead.

namespace threebody::numerics {

/// The not-a-knot cubic spline, in linear time. Through three points it is their parabola.
/// Boost.Math finds the slopes of a cubic spline only for even spacing.
class CubicSpline {
public:
    static constexpr std::size_t least_points = 3;

    /// The x must ascend.
    CubicSpline(const std::vector<double>& x, const std::vector<double>& y)
        : pieces_(std::vector(x), std::vector(y), slopes_through(x, y)) {}

    /// Throws std::domain_error outside the data.
    [[nodiscard]] double operator()(double x) const { return pieces_(x); }

private:
    [[nodiscard]] static std::vector<double> slopes_through(const std::vector<double>& x,
                                                            const std::vector<double>& y) {
        require(x.size() >= least_points && y.size() == x.size(),
                "CubicSpline: it needs three points");
        return x.size() == least_points ? parabola_slopes(x, y) : not_a_knot_slopes(x, y);
    }

    [[nodiscard]] static std::vector<double> parabola_slopes(const std::vector<double>& x,
                                                             const std::vector<double>& y) {
        const double left = (y[1] - y[0]) / (x[1] - x[0]);
        const double right = (y[2] - y[1]) / (x[2] - x[1]);
        const double middle = std::lerp(left, right, (x[1] - x[0]) / (x[2] - x[0]));
        return {2 * left - middle, middle, 2 * right - middle};
    }

    [[nodiscard]] static std::vector<double> not_a_knot_slopes(const std::vector<double>& x,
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

    boost::math::interpolators::cubic_hermite<std::vector<double>> pieces_;
};

template <class Points>
using SplineMatrix =
    Eigen::Matrix<typename Points::Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The B-splines of a degree on [0, 1] with the given inner knots: a row for each point and a
/// column for each function.
template <class Points, class Knots>
[[nodiscard]] SplineMatrix<Points> spline_basis(const Eigen::ArrayBase<Points>& points,
                                                Eigen::Index degree,
                                                const Eigen::ArrayBase<Knots>& inner_knots) {
    using Real = typename Points::Scalar;
    using Spline = Eigen::Spline<Real, 1>;
    using KnotVector = typename Spline::KnotVectorType;
    KnotVector knots(inner_knots.size() + 2 * (degree + 1));
    knots << KnotVector::Zero(degree + 1), inner_knots.transpose().eval(),
        KnotVector::Ones(degree + 1);
    const Eigen::ArrayX<Real> x = points.max(0).min(1);
    SplineMatrix<Points> basis =
        SplineMatrix<Points>::Zero(x.size(), inner_knots.size() + degree + 1);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        basis.row(i).segment(Spline::Span(x[i], degree, knots) - degree, degree + 1) =
            Spline::BasisFunctions(x[i], degree, knots);
    }
    return basis;
}

/// The matrix that takes values at `count` evenly spaced nodes of [0, 1] to their quadratic spline
/// at the points. The knots lie midway between the inner nodes, as in SciPy; two nodes give a line.
template <class Points>
[[nodiscard]] SplineMatrix<Points> quadratic_interpolation(Eigen::Index count,
                                                           const Eigen::ArrayBase<Points>& points) {
    using Real = typename Points::Scalar;
    require(count >= 2, "quadratic_interpolation: it needs two nodes");
    const Eigen::Index degree = std::min<Eigen::Index>(2, count - 1);
    const Eigen::ArrayX<Real> nodes = Eigen::ArrayX<Real>::LinSpaced(count, 0, 1);
    const Eigen::ArrayX<Real> knots =
        nodes.segment(1, count - degree - 1) + 1 / static_cast<Real>(2 * (count - 1));
    return spline_basis(points, degree, knots)
        .lazyProduct(Eigen::MatrixX<Real>(spline_basis(nodes, degree, knots).inverse()));
}

}  // namespace threebody::numerics
