#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <Eigen/Eigenvalues>

#include <threebody/faddeev/detail/krylov.hpp>
#include <threebody/numerics/parallel.hpp>

// The lowest eigenpairs of a symmetric operator, by the locally optimal block preconditioned
// conjugate gradient method: Knyazev, SIAM J. Sci. Comput. 23, 517 (2001). The basis is kept
// orthonormal, as Hetmaniuk and Lehoucq advise, so that it converges to rounding.

namespace threebody::faddeev::detail {

struct Eigenpairs {
    Vector values;   ///< ascending
    Matrix vectors;  ///< orthonormal columns
};

/// Products of tall matrices are shared among the threads in blocks of this many rows.
inline constexpr std::size_t tall_block = 2048;

/// Calls task(first, count) for the blocks of some rows.
template <class Task>
void for_row_blocks(Index rows, Task task) {
    parallel_blocks(
        static_cast<std::size_t>(rows), tall_block,
        [&](std::size_t begin, std::size_t end) {
            task(static_cast<Index>(begin), static_cast<Index>(end - begin));
        },
        Sharing::pinned);
}

/// a^T b, with the same bits on any number of threads.
[[nodiscard]] inline Matrix inner_products(const Eigen::Ref<const Matrix>& a,
                                           const Eigen::Ref<const Matrix>& b) {
    std::vector<Matrix> parts(block_count(static_cast<std::size_t>(a.rows()), tall_block));
    for_row_blocks(a.rows(), [&](Index first, Index count) {
        parts[static_cast<std::size_t>(first) / tall_block] =
            a.middleRows(first, count).transpose() * b.middleRows(first, count);
    });
    Matrix sum = Matrix::Zero(a.cols(), b.cols());
    for (const Matrix& part : parts) sum += part;
    return sum;
}

/// Overwrites the columns from `target` on with combinations of the leading columns.
inline void combine_columns(Matrix& columns, const Matrix& mix, Index target = 0) {
    for_row_blocks(columns.rows(), [&](Index first, Index count) {
        columns.block(first, target, count, mix.cols()) =
            columns.block(first, 0, count, mix.rows()) * mix;
    });
}

/// Makes `count` columns, from `first` on, orthonormal to each other and to the orthonormal ones
/// before them. Returns how many are independent.
[[nodiscard]] inline Index orthonormalize(Matrix& columns, Index first, Index count) {
    // Squared lengths: a shorter rest is rounding, and a longer one needs no second pass.
    constexpr double dependent = 1e-13;
    constexpr double safe = 1e-3;
    for (double shortest = 0; shortest < safe && count > 0;) {
        const Matrix products =
            inner_products(columns.leftCols(first + count), columns.middleCols(first, count));
        const Vector inverse_lengths =
            (products.bottomRows(count).diagonal().array() + std::numeric_limits<double>::min())
                .rsqrt();
        Matrix mix;
        serially([&] {
            const Matrix along = products.topRows(first) * inverse_lengths.asDiagonal();
            const Eigen::SelfAdjointEigenSolver<Matrix> rest(
                Matrix(inverse_lengths.asDiagonal() * products.bottomRows(count) *
                           inverse_lengths.asDiagonal() -
                       along.transpose() * along));
            const Index kept = (rest.eigenvalues().array() > dependent).count();
            const Matrix turn =
                rest.eigenvectors().rightCols(kept) *
                rest.eigenvalues().tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
            mix.resize(first + count, kept);
            mix << -along * turn, inverse_lengths.asDiagonal() * turn;
            shortest = kept > 0 ? rest.eigenvalues()[count - kept] : 1;
        });
        combine_columns(columns, mix, first);
        count = mix.cols();
    }
    return count;
}

/// The iteration for as many pairs as `start` has columns.
///
/// It calls matrix(vector), and precondition(residual, vector, value), which approximates the
/// inverse of the matrix minus the value and is positive.
template <class Operator, class Preconditioner>
class Lobpcg {
public:
    /// The two operators must outlive it.
    Lobpcg(const Operator& matrix, const Preconditioner& precondition, const Matrix& start)
        : operator_(&matrix),
          preconditioner_(&precondition),
          block_(start.cols()),
          basis_(start.rows(), 3 * block_),
          images_(start.rows(), 3 * block_),
          gains_(Vector::Constant(block_, std::numeric_limits<double>::infinity())) {
        basis_.leftCols(block_) = start;
        extend(block_);
        if (size_ < block_) throw NotConverged("the mesh has too few points for these levels");
        rayleigh_ritz({});
    }

    /// Iterates until none of the first `wanted` values is likely to fall by more than
    /// accuracy(index, value, vector). The others only speed that up.
    template <class Accuracy>
    [[nodiscard]] Eigenpairs solve(Index wanted, Accuracy accuracy) && {
        constexpr int max_steps = 600;
        for (int step = 0; step < max_steps; ++step) {
            std::vector<Index> active;
            for (Index i = 0; i < block_; ++i) {
                if (gains_[i] > accuracy(i, projected_(i, i), basis_.col(i))) active.push_back(i);
            }
            if (active.empty() || active.front() >= wanted)
                return {projected_.diagonal().head(block_), basis_.leftCols(block_)};
            const Vector before = projected_.diagonal().head(block_);
            add_corrections(active);
            rayleigh_ritz(active);
            // A poor preconditioner underrates the fall, and a new level renumbers the others.
            const Eigen::ArrayXd fall = before - projected_.diagonal().head(block_);
            gains_ = gains_.array().max(slow_steps * (fall - rounding_));
        }
        throw NotConverged("the eigenvalue iteration did not settle");
    }

private:
    /// A slow iteration has about this many times its last fall still before it.
    static constexpr double slow_steps = 5;

    /// Adds the preconditioned residuals to the basis.
    void add_corrections(const std::vector<Index>& active) {
        parallel_for(active.size(), [&](std::size_t k) {
            const Index i = active[k];
            const Vector residual = images_.col(i) - projected_(i, i) * basis_.col(i);
            auto correction = basis_.col(size_ + static_cast<Index>(k));
            correction = (*preconditioner_)(residual, basis_.col(i), projected_(i, i));
            gains_[i] = residual.dot(correction);
        });
        if (!gains_.allFinite()) throw NotConverged("the eigenvalue iteration broke down");
        extend(std::ssize(active));
    }

    /// Takes in the columns that follow the basis.
    void extend(Index count) {
        count = orthonormalize(basis_, size_, count);
        parallel_for(static_cast<std::size_t>(count), [&](std::size_t k) {
            const Index i = size_ + static_cast<Index>(k);
            images_.col(i) = (*operator_)(basis_.col(i));
        });
        const Matrix added =
            inner_products(basis_.leftCols(size_ + count), images_.middleCols(size_, count));
        size_ += count;
        projected_.conservativeResize(size_, size_);
        projected_.rightCols(count) = added;
        projected_.bottomRows(count) = added.transpose();
    }

    /// Cuts the basis down to the lowest Ritz vectors, and what the active ones were before.
    void rayleigh_ritz(const std::vector<Index>& active) {
        Matrix mix = Matrix::Zero(size_, block_ + std::ssize(active));
        serially([&] {
            const Eigen::SelfAdjointEigenSolver<Matrix> ritz(projected_);
            rounding_ = 64 * epsilon<double> * ritz.eigenvalues().cwiseAbs().maxCoeff();
            const auto unwanted = ritz.eigenvectors().rightCols(size_ - block_);
            mix.leftCols(block_) = ritz.eigenvectors().leftCols(block_);
            for (Index k = block_; const Index i : active)
                mix.col(k++) = unwanted * unwanted.row(i).transpose();
            size_ = block_ + orthonormalize(mix, block_, std::ssize(active));
            mix.conservativeResize(Eigen::NoChange, size_);
            projected_ = mix.transpose() * Matrix(projected_ * mix);
        });
        combine_columns(basis_, mix);
        combine_columns(images_, mix);
    }

    const Operator* operator_;
    const Preconditioner* preconditioner_;
    Index block_;
    Index size_ = 0;       ///< of the basis
    Matrix basis_;         ///< the Ritz vectors, then their last steps, then room for corrections
    Matrix images_;        ///< the operator times the basis
    Matrix projected_;     ///< the operator in the basis
    Vector gains_;         ///< by how much each value may still fall
    double rounding_ = 0;  ///< of the values
};

}  // namespace threebody::faddeev::detail
