#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/tridiagonal.hpp>

// All eigenvalues of a symmetric matrix whose entries are of order 1. Eigen's reduction passes over
// the matrix twice for each reflection, and its QR iteration uses neither SIMD lanes nor threads.

namespace threebody::numerics {

namespace householder {

/// Two successive reflections, from some row down.
struct Reflections {
    const double* v;  ///< the earlier one changes the matrix by -(v w^T + w v^T)
    const double* w;
    const double* next;  ///< the normal of the later one
    double* product;     ///< the changed matrix times `next`
};

/// Subtracts v w^T + w v^T from `Count` columns, from their diagonal down, and adds their part of
/// the product of the new matrix with `next` to `product`. Doing both at once halves the traffic.
template <std::size_t Count>
THREEBODY_KERNEL void update_columns(double* corner, std::size_t pitch, std::size_t first_row,
                                     std::size_t rows, Reflections vectors) {
    const double* const v = vectors.v;
    const double* const w = vectors.w;
    const double* const next = vectors.next;
    double* const product = vectors.product;
    using V = Lanes<double, 1>;
    std::array<V, Count> sums;
    sums.fill(V(0.0));
    // Lanes take the rows from `begin` to `end`, which are aligned if the columns are.
    constexpr std::size_t lanes = lane_count<V>;
    const std::size_t begin =
        std::min(block_count(first_row + Count, lanes) * lanes - first_row, rows);
    const std::size_t end = rows - (rows - begin) % lanes;
    for (std::size_t i = begin; i < end; i += lanes) {
        const V minus_v = -load<V>(v + i);
        const V minus_w = -load<V>(w + i);
        const V factor = load<V>(next + i);
        V sum = load<V>(product + i);
        THREEBODY_UNROLL
        for (std::size_t j = 0; j < Count; ++j) {
            double* const place = corner + j * pitch + i;
            const V entry = mad(minus_v, V(w[j]), mad(minus_w, V(v[j]), load<V>(place)));
            store(place, entry);
            sum = mad(entry, V(next[j]), sum);
            sums[j] = mad(entry, factor, sums[j]);
        }
        store(product + i, sum);
    }
    for (std::size_t j = 0; j < Count; ++j) {
        double sum = total(sums[j]);
        const auto update_entry = [&](std::size_t i) {
            const double entry = corner[j * pitch + i] -= v[j] * w[i] + w[j] * v[i];
            if (i > j) product[i] += entry * next[j];
            sum += entry * next[i];
        };
        for (std::size_t i = j; i < begin; ++i) update_entry(i);
        for (std::size_t i = end; i < rows; ++i) update_entry(i);
        product[j] += sum;
    }
}

}  // namespace householder

/// Householder's reduction. It reads and overwrites the lower triangle.
[[nodiscard]] inline Tridiagonal tridiagonalise(Eigen::Ref<Eigen::MatrixXd> matrix,
                                                const Progress& progress = {}) {
    constexpr Eigen::Index group = 4;  // columns that share one pass over the vectors
    constexpr double negligible = 1e-100;
    const Eigen::Index n = matrix.rows();
    Tridiagonal result;
    // The change by each reflection is applied during the next.
    Eigen::VectorXd v = Eigen::VectorXd::Zero(n);
    Eigen::VectorXd w = v;
    Eigen::VectorXd next(n);
    Eigen::VectorXd product(n);
    double norm = 0;  // of the column below the diagonal, with the sign of its first entry
    for (Eigen::Index k = 0; k < n; ++k) {
        const Eigen::Index rest = n - k - 1;
        const double left = static_cast<double>(rest) / static_cast<double>(n);
        report(progress, 1 - left * left * left);
        result.add_row(-norm, matrix(k, k) - 2 * v[k] * w[k]);
        if (rest == 0) break;
        next.tail(rest) = matrix.col(k).tail(rest) - v[k] * w.tail(rest) - w[k] * v.tail(rest);
        norm = std::copysign(next.tail(rest).norm(), next[k + 1]);
        next[k + 1] += norm;
        next.tail(rest) *= std::abs(norm) > negligible ? 1 / std::sqrt(norm * next[k + 1]) : 0;
        product.setZero();
        for (Eigen::Index j = k + 1; j < n;) {
            const bool grouped = n - j >= group;
            const auto update =
                grouped ? householder::update_columns<group> : householder::update_columns<1>;
            update(&matrix(j, j), matrix.outerStride(), j, n - j,
                   {&v[j], &w[j], &next[j], &product[j]});
            j += grouped ? group : 1;
        }
        v.swap(next);
        w.tail(rest) = product.tail(rest) - v.tail(rest).dot(product.tail(rest)) / 2 * v.tail(rest);
    }
    return result;
}

/// So many bisections give an eigenvalue to rounding.
inline constexpr int all_bits = 54;

/// The eigenvalues in descending order, to 2^-bits of `norm_bound`, by bisection with Sturm
/// sequences. Each lane bisects for one of them.
[[nodiscard]] inline std::vector<double> tridiagonal_eigenvalues(const Tridiagonal& matrix,
                                                                 int bits = all_bits,
                                                                 const Progress& progress = {}) {
    using V = Lanes<double, 4>;
    constexpr std::size_t least_for_threads = 200;
    const std::size_t n = matrix.size();
    const double bound = matrix.norm_bound();
    std::vector<double> values(n);
    std::iota(values.begin(), values.end(), 0.5);  // the ranks, until their values replace them
    const auto bisect = [&](std::size_t begin, std::size_t end) {
        const V zero(0.0);
        const V rank = load_some<V>(&values[begin], end - begin);
        V middle = zero;
        for (int bit = 1; bit <= bits; ++bit) {
            // As many pivots of matrix - middle are positive as eigenvalues lie above middle.
            V above = zero;
            V pivot(1.0);
            for (std::size_t i = 0; i < n; ++i) {
                // A pivot of 0 makes the next one infinite, which is harmless; 0 / 0 would not be.
                const V square(matrix.subdiagonal[i] * matrix.subdiagonal[i] + 1e-300);
                pivot = V(matrix.diagonal[i]) - middle - square / pivot;
                above = above + if_less(pivot, zero, zero, V(1.0));
            }
            const V step(std::ldexp(bound, -bit));
            middle = middle + if_less(rank, above, step, V(-step));
        }
        store_some(&values[begin], end - begin, middle);
    };
    const auto task = [&](std::size_t begin, std::size_t end) {
        flattened([&] { bisect(begin, end); });
    };
    if (n < least_for_threads) {
        parallel_blocks(n, lane_count<V>, task, Sharing::serial);
        report(progress, 1);
    } else {
        parallel_blocks(n, lane_count<V>, task, progress);
    }
    return values;
}

/// The multiply-adds or divisions that the two stages take for a matrix of this size.
struct EigenvalueWork {
    double reduction;
    double bisection;

    explicit EigenvalueWork(Eigen::Index size)
        : reduction(2 * std::pow(static_cast<double>(size), 3) / 3),
          bisection(all_bits * std::pow(static_cast<double>(size), 2)) {}

    [[nodiscard]] double total() const { return reduction + bisection; }
};

/// The eigenvalues in descending order, each to about 1e-15 of the largest. It reads and overwrites
/// the lower triangle.
[[nodiscard]] inline std::vector<double> symmetric_eigenvalues(Eigen::Ref<Eigen::MatrixXd> matrix,
                                                               const Progress& progress = {}) {
    const EigenvalueWork work(matrix.rows());
    const double reduced = work.reduction / work.total();
    return tridiagonal_eigenvalues(tridiagonalise(matrix, stage_of(progress, 0, reduced)), all_bits,
                                   stage_of(progress, reduced, 1));
}

}  // namespace threebody::numerics
