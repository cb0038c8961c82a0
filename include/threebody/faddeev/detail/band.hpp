#pragma once

#include <algorithm>
#include <limits>

#include <threebody/faddeev/detail/rules.hpp>

namespace threebody::faddeev::detail {

/// A symmetric matrix on the nodes of an axis: entry (d, j) stands for row j + d and column j.
using Band = Eigen::Matrix<double, order, Eigen::Dynamic>;

[[nodiscard]] inline Matrix dense(const Band& band) {
    const Index size = band.cols();
    Matrix full = Matrix::Zero(size, size);
    for (Index j = 0; j < size; ++j) {
        for (Index d = 0; d < std::min(order, size - j); ++d)
            full(j + d, j) = full(j, j + d) = band(d, j);
    }
    return full;
}

/// The product of each row with the band matrix.
[[nodiscard]] inline Matrix times_rows(const Matrix& rows, const Band& band) {
    Matrix result = rows * band.row(0).asDiagonal();
    for (Index d = 1; d < std::min(order, band.cols()); ++d) {
        const Index n = band.cols() - d;
        result.leftCols(n) += rows.rightCols(n) * band.row(d).head(n).asDiagonal();
        result.rightCols(n) += rows.leftCols(n) * band.row(d).head(n).asDiagonal();
    }
    return result;
}

[[nodiscard]] inline Vector times(const Band& band, const Vector& x) {
    return times_rows(x.transpose(), band).transpose();
}

/// L D L^T of a band matrix minus a shift. Eigen has no banded form of it. Without pivoting, small
/// eigenvalues keep their relative accuracy on a graded mesh.
class BandFactors {
public:
    BandFactors(const Band& band, double shift) : factors_(order, band.cols() + degree) {
        factors_ << band, Band::Zero(order, degree);
        factors_.row(0).array() -= shift;
        for (Index j = 0; j < size(); ++j) {
            double& pivot = factors_(0, j);
            if (pivot == 0) pivot = std::numeric_limits<double>::epsilon() * band(0, j);
            const Nodal column = factors_.col(j);
            factors_.col(j).tail<degree>() /= pivot;
            THREEBODY_UNROLL
            for (Index d = 1; d < order; ++d) {
                for (Index e = d; e < order; ++e)
                    factors_(e - d, j + d) -= column[e] * factors_(d, j);
            }
        }
    }

    /// The number of eigenvalues below the shift.
    [[nodiscard]] Index count() const { return (factors_.row(0).head(size()).array() < 0).count(); }

    [[nodiscard]] Vector solve(const Vector& right) const {
        Vector x = Vector::Zero(factors_.cols());
        x.head(size()) = right;
        for (Index j = 0; j < size(); ++j) {
            x.segment<degree>(j + 1) -= x[j] * factors_.col(j).tail<degree>();
            x[j] /= factors_(0, j);
        }
        x.tail<degree>().setZero();
        for (Index j = size(); j-- > 0;)
            x[j] -= factors_.col(j).tail<degree>().dot(x.segment<degree>(j + 1));
        return x.head(size());
    }

private:
    [[nodiscard]] Index size() const { return factors_.cols() - degree; }

    Band factors_;  ///< with spare columns, so that every step has the same length
};

}  // namespace threebody::faddeev::detail
