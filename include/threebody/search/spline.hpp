#pragma once

#include <algorithm>

#include <Eigen/LU>
#include <unsupported/Eigen/Splines>

#include <threebody/ml/rows.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::search {

/// The B-splines of a degree on [0, 1] with the given inner knots: a row for each point and a
/// column for each function.
[[nodiscard]] inline ml::Rows<double> spline_basis(const Eigen::ArrayXd& points, ml::Index degree,
                                                   const Eigen::ArrayXd& inner_knots) {
    using Spline = Eigen::Spline<double, 1>;
    Spline::KnotVectorType knots(inner_knots.size() + 2 * (degree + 1));
    knots << Eigen::RowVectorXd::Zero(degree + 1), inner_knots.transpose(),
        Eigen::RowVectorXd::Ones(degree + 1);
    ml::Rows<double> basis = ml::Rows<double>::Zero(points.size(), inner_knots.size() + degree + 1);
    for (ml::Index i = 0; i < points.size(); ++i) {
        const double x = std::clamp(points[i], 0.0, 1.0);
        basis.row(i).segment(Spline::Span(x, degree, knots) - degree, degree + 1) =
            Spline::BasisFunctions(x, degree, knots);
    }
    return basis;
}

/// The matrix that takes values at `count` evenly spaced nodes of [0, 1] to their quadratic spline
/// at the points. The knots lie midway between the inner nodes, as in SciPy; two nodes give a line.
[[nodiscard]] inline ml::Rows<double> quadratic_interpolation(ml::Index count,
                                                              const Eigen::ArrayXd& points) {
    numerics::require(count >= 2, "quadratic_interpolation: it needs two nodes");
    const ml::Index degree = std::min<ml::Index>(2, count - 1);
    const Eigen::ArrayXd nodes = Eigen::ArrayXd::LinSpaced(count, 0, 1);
    const Eigen::ArrayXd knots =
        nodes.segment(1, count - degree - 1) + 0.5 / static_cast<double>(count - 1);
    return spline_basis(points, degree, knots)
        .lazyProduct(Eigen::MatrixXd(spline_basis(nodes, degree, knots).inverse()));
}

}  // namespace threebody::search
