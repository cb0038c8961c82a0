#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <threebody/numerics/dense.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/scalar.hpp>

// The lowest eigenpairs of a symmetric operator, by the locally optimal block preconditioned
// conjugate gradient method: Knyazev, SIAM J. Sci. Comput. 23, 517 (2001). The basis is kept
// orthonormal, as Hetmaniuk and Lehoucq advise, so that it converges to rounding. The bits of the
// results do not depend on the thread count.

namespace threebody::numerics {

namespace lobpcg_detail {

using Eigen::Index;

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

/// The inner products of the first `first + count` columns of a with the `count` columns of b from
/// `first` on.
[[nodiscard]] inline Eigen::MatrixXd overlaps(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b,
                                              Index first, Index count) {
    std::vector<Eigen::MatrixXd> parts(block_count(static_cast<std::size_t>(a.rows()), tall_block));
    for_row_blocks(a.rows(), [&](Index row, Index rows) {
        parts[static_cast<std::size_t>(row) / tall_block] =
            inner_products(a.block(row, 0, rows, first + count), b.block(row, first, rows, count));
    });
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(first + count, count);
    for (const Eigen::MatrixXd& part : parts) sum += part;
    return sum;
}

/// Overwrites the columns from `target` on with combinations of the leading columns.
inline void combine_columns(Eigen::MatrixXd& columns, const Eigen::MatrixXd& mix,
                            Index target = 0) {
    for_row_blocks(columns.rows(), [&](Index row, Index rows) {
        columns.block(row, target, rows, mix.cols()) =
            matrix_product(std::as_const(columns).block(row, 0, rows, mix.rows()), mix);
    });
}

/// Makes `count` columns, from `first` on, orthonormal to each other and to the orthonormal ones
/// before them, by the eigenvectors of their Gram matrix. Returns how many are independent.
[[nodiscard]] inline Index orthonormalize(Eigen::MatrixXd& columns, Index first, Index count) {
    // Eigenvalues of the Gram matrix: a smaller one is rounding, and a larger one needs no second
    // pass.
    constexpr double dependent = 1e-13;
    constexpr double safe = 1e-3;
    for (double smallest = 0; smallest < safe && count > 0;) {
        const Eigen::MatrixXd products = overlaps(columns, columns, first, count);
        // The new columns at unit length and without their parts along the old, in terms of all.
        Eigen::MatrixXd rests = Eigen::MatrixXd::Zero(first + count, count);
        for (Index j = 0; j < count; ++j) {
            const double scale =
                1 / std::sqrt(products(first + j, j) + std::numeric_limits<double>::min());
            for (Index i = 0; i < first; ++i) rests(i, j) = -scale * products(i, j);
            rests(first + j, j) = scale;
        }
        Eigen::MatrixXd gram = inner_products(rests, products);
        for (Index j = 0; j < count; ++j) gram.col(j) *= rests(first + j, j);

        auto [squares, directions] = eigensystem(gram);
        Index kept = 0;
        for (Index j = count - 1; j >= 0 && squares[j] > dependent; --j, ++kept)
            directions.col(j) *= 1 / std::sqrt(squares[j]);
        combine_columns(columns, matrix_product(rests, directions.rightCols(kept)), first);
        smallest = kept > 0 ? squares[count - kept] : 1;
        count = kept;
    }
    return count;
}

}  // namespace lobpcg_detail

/// The iteration for as many pairs as `start` has columns.
///
/// It calls matrix(vector), and precondition(residual, vector, value), which approximates the
/// inverse of the matrix minus the value and is positive. Both are called from several threads.
template <class Operator, class Preconditioner>
class Lobpcg {
public:
    using Index = Eigen::Index;

    /// The two operators must outlive it. Throws NotConverged if the columns are not independent.
    Lobpcg(const Operator& matrix, const Preconditioner& precondition, const Eigen::MatrixXd& start)
        : operator_(&matrix),
          preconditioner_(&precondition),
          block_(start.cols()),
          basis_(start.rows(), 3 * block_),
          images_(start.rows(), 3 * block_),
          gains_(Eigen::VectorXd::Constant(block_, std::numeric_limits<double>::infinity())) {
        std::copy_n(start.data(), start.size(), basis_.data());
        extend(block_);
        if (size_ < block_) throw NotConverged("the space is too small for so many eigenvectors");
        rayleigh_ritz({});
    }

    /// Iterates until none of the first `wanted` values is likely to fall by more than
    /// accuracy(index, value, vector). The others are guard vectors, which only speed that up.
    /// Throws NotConverged if it takes too many steps.
    template <class Accuracy>
    [[nodiscard]] Eigensystem solve(Index wanted, Accuracy accuracy) && {
        constexpr int max_steps = 600;
        for (int step = 0; step < max_steps; ++step) {
            Eigen::VectorXd values(block_);
            std::vector<Index> active;
            for (Index i = 0; i < block_; ++i) {
                values[i] = projected_(i, i);
                if (gains_[i] > accuracy(i, values[i], basis_.col(i))) active.push_back(i);
            }
            if (active.empty() || active.front() >= wanted)
                return {values, basis_.leftCols(block_)};
            add_corrections(active);
            rayleigh_ritz(active);
            // A poor preconditioner underrates the fall, and a new eigenvalue renumbers the others.
            for (Index i = 0; i < block_; ++i)
                gains_[i] =
                    std::max(gains_[i], slow_steps * (values[i] - projected_(i, i) - rounding_));
        }
        throw NotConverged("the eigenvalue iteration did not settle");
    }

private:
    /// In a slow iteration, a value has about this many times its last fall still to go.
    static constexpr double slow_steps = 5;

    /// Adds the preconditioned residuals to the basis.
    void add_corrections(const std::vector<Index>& active) {
        parallel_for(active.size(), [&](std::size_t k) {
            const Index i = active[k];
            const Eigen::VectorXd residual = images_.col(i) - projected_(i, i) * basis_.col(i);
            const Eigen::VectorXd correction =
                (*preconditioner_)(residual, basis_.col(i), projected_(i, i));
            basis_.col(size_ + static_cast<Index>(k)) = correction;
            gains_[i] = residual.dot(correction);
        });
        if (!std::isfinite(gains_.sum())) throw NotConverged("the eigenvalue iteration broke down");
        extend(std::ssize(active));
    }

    /// Takes in the columns that follow the basis.
    void extend(Index count) {
        count = lobpcg_detail::orthonormalize(basis_, size_, count);
        parallel_for(static_cast<std::size_t>(count), [&](std::size_t k) {
            const Index i = size_ + static_cast<Index>(k);
            images_.col(i) = (*operator_)(basis_.col(i));
        });
        const Eigen::MatrixXd added = lobpcg_detail::overlaps(basis_, images_, size_, count);
        Eigen::MatrixXd grown(size_ + count, size_ + count);
        for (Index j = 0; j < grown.cols(); ++j) {
            for (Index i = 0; i <= j; ++i)
                grown(i, j) = grown(j, i) = j < size_ ? projected_(j, i) : added(i, j - size_);
        }
        projected_ = std::move(grown);
        size_ += count;
    }

    /// Cuts the basis down to the lowest Ritz vectors, and the last steps of the active ones.
    void rayleigh_ritz(const std::vector<Index>& active) {
        constexpr double roundings = 64;  // of the largest value, in the error of any
        const auto [values, vectors] = eigensystem(projected_);
        rounding_ = roundings * epsilon<double> * std::max(-values[0], values[size_ - 1]);
        Eigen::MatrixXd mix = Eigen::MatrixXd::Zero(size_, block_ + std::ssize(active));
        std::copy_n(vectors.data(), size_ * block_, mix.data());
        for (Index k = block_; const Index i : active) {
            // The part of the former Ritz vector i that is at right angles to the new ones.
            for (Index j = block_; j < size_; ++j) mix.col(k) += vectors(i, j) * vectors.col(j);
            ++k;
        }
        size_ = block_ + lobpcg_detail::orthonormalize(mix, block_, std::ssize(active));
        const Eigen::MatrixXd kept = mix.leftCols(size_);
        projected_ = inner_products(kept, matrix_product(projected_, kept));
        lobpcg_detail::combine_columns(basis_, kept);
        lobpcg_detail::combine_columns(images_, kept);
    }

    const Operator* operator_;
    const Preconditioner* preconditioner_;
    Index block_;
    Index size_ = 0;             ///< of the basis
    Eigen::MatrixXd basis_;      ///< the Ritz vectors, their last steps, and room for corrections
    Eigen::MatrixXd images_;     ///< the operator times the basis
    Eigen::MatrixXd projected_;  ///< the operator in the basis
    Eigen::VectorXd gains_;      ///< by how much each value may still fall
    double rounding_ = 0;        ///< of the values
};

}  // namespace threebody::numerics
