#pragma once

#include <algorithm>
#include <limits>

#include <threebody/numerics/eigen.hpp>

// Symmetric band matrices, which Eigen does not have.

namespace threebody::numerics {

/// The main diagonal and the `Diagonals - 1` below it: entry (d, j) stands for row j + d and column
/// j. The entries past the last row must be 0.
template <int Diagonals>
using BandMatrix = Eigen::Matrix<double, Diagonals, Eigen::Dynamic>;

/// Calls take(i, j, entry) for each entry in the band, on both sides of the diagonal.
template <int Diagonals, class Take>
void for_band_entries(const BandMatrix<Diagonals>& band, Take take) {
    for (Eigen::Index j = 0; j < band.cols(); ++j) {
        take(j, j, band(0, j));
        for (Eigen::Index d = 1; d < std::min<Eigen::Index>(Diagonals, band.cols() - j); ++d) {
            take(j + d, j, band(d, j));
            take(j, j + d, band(d, j));
        }
    }
}

template <int Diagonals>
[[nodiscard]] Eigen::MatrixXd to_dense(const BandMatrix<Diagonals>& band) {
    Eigen::MatrixXd full = Eigen::MatrixXd::Zero(band.cols(), band.cols());
    for_band_entries(band,
                     [&](Eigen::Index i, Eigen::Index j, double entry) { full(i, j) = entry; });
    return full;
}

/// The band matrix times a vector.
template <int Diagonals>
[[nodiscard]] Eigen::VectorXd band_times(const BandMatrix<Diagonals>& band,
                                         const Eigen::VectorXd& x) {
    Eigen::VectorXd result = Eigen::VectorXd::Zero(x.size());
    for_band_entries(
        band, [&](Eigen::Index i, Eigen::Index j, double entry) { result[i] += entry * x[j]; });
    return result;
}

/// A dense matrix times the band matrix.
template <int Diagonals>
[[nodiscard]] Eigen::MatrixXd times_band(const Eigen::MatrixXd& left,
                                         const BandMatrix<Diagonals>& band) {
    Eigen::MatrixXd result = Eigen::MatrixXd::Zero(left.rows(), left.cols());
    for_band_entries(band, [&](Eigen::Index i, Eigen::Index j, double entry) {
        result.col(j) += entry * left.col(i);
    });
    return result;
}

/// L D L^T of a band matrix minus a shift. Without pivoting, small eigenvalues keep their relative
/// accuracy on a graded mesh.
template <int Diagonals>
class BandLdlt {
public:
    BandLdlt(const BandMatrix<Diagonals>& band, double shift)
        : size_(band.cols()), factors_(Diagonals, size_ + width) {
        std::fill_n(std::copy_n(band.data(), band.size(), factors_.data()), Diagonals * width, 0.0);
        for (Eigen::Index j = 0; j < size_; ++j) factors_(0, j) -= shift;
        for (Eigen::Index j = 0; j < size_; ++j) {
            if (factors_(0, j) == 0)
                factors_(0, j) = std::numeric_limits<double>::epsilon() * band(0, j);
            const Eigen::Matrix<double, Diagonals, 1> column = factors_.col(j);
            THREEBODY_UNROLL
            for (Eigen::Index d = 1; d < Diagonals; ++d) {
                const double multiplier = factors_(d, j) = column[d] / column[0];
                for (Eigen::Index e = d; e < Diagonals; ++e)
                    factors_(e - d, j + d) -= column[e] * multiplier;
            }
        }
    }

    /// The number of eigenvalues below the shift, by Sylvester's law of inertia.
    [[nodiscard]] Eigen::Index count() const {
        Eigen::Index negative = 0;
        for (Eigen::Index j = 0; j < size_; ++j) negative += factors_(0, j) < 0 ? 1 : 0;
        return negative;
    }

    [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& right) const {
        Eigen::VectorXd x = Eigen::VectorXd::Zero(size_ + width);
        std::copy_n(right.data(), size_, x.data());
        for (Eigen::Index j = 0; j < size_; ++j) {
            const double known = x[j];
            THREEBODY_UNROLL
            for (Eigen::Index d = 1; d < Diagonals; ++d) x[j + d] -= known * factors_(d, j);
            x[j] = known / factors_(0, j);
        }
        std::fill_n(x.data() + size_, width, 0.0);
        for (Eigen::Index j = size_; j-- > 0;) {
            double sum = 0;
            THREEBODY_UNROLL
            for (Eigen::Index d = width; d > 0; --d) sum += factors_(d, j) * x[j + d];
            x[j] -= sum;
        }
        return x.head(size_);
    }

private:
    static constexpr Eigen::Index width = Diagonals - 1;

    Eigen::Index size_;
    BandMatrix<Diagonals> factors_;  ///< with spare columns, so that every step has the same length
};

}  // namespace threebody::numerics
