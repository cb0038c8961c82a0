#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/spectral/spectrum.hpp>

// The eigenvalues of a symmetric matrix whose entries are of order 1. Eigen's solver takes several
// times as long, both to compile and to run.

namespace threebody::spectral::detail {

struct Tridiagonal {
    std::vector<double> diagonal;
    std::vector<double> coupling;  ///< entry i joins the rows i - 1 and i; the first is 0

    /// No eigenvalue is larger in size.
    [[nodiscard]] double bound() const {
        double most = 0;
        for (std::size_t i = 0; i < diagonal.size(); ++i) {
            const double next = i + 1 < diagonal.size() ? coupling[i + 1] : 0;
            most = std::max(most, std::abs(diagonal[i]) + std::abs(coupling[i]) + std::abs(next));
        }
        return most;
    }
};

/// The vectors of one step of the reduction, from some row down.
struct Sweep {
    const double* v;
    const double* w;
    const double* next;
    double* product;
};

/// Subtracts v w^T + w v^T from `Count` columns, from their diagonal down, and adds their part of
/// the product of the new matrix with `next` to `product`. Doing both at once halves the traffic.
template <std::size_t Count>
THREEBODY_KERNEL void sweep_columns(double* corner, std::size_t pitch, std::size_t rows,
                                    Sweep vectors) {
    const auto [v, w, next, product] = vectors;
    using V = Lanes<double, 1>;
    std::array<V, Count> sums;
    sums.fill(V(0.0));
    const std::size_t head = Count + (rows - Count) % lane_count<V>;
    for (std::size_t i = head; i < rows; i += lane_count<V>) {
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
        for (std::size_t i = j; i < head; ++i) {
            const double entry = corner[j * pitch + i] -= v[j] * w[i] + w[j] * v[i];
            if (i > j) product[i] += entry * next[j];
            sum += entry * next[i];
        }
        product[j] += sum;
    }
}

/// Householder's reduction. It reads and overwrites the lower triangle.
[[nodiscard]] inline Tridiagonal tridiagonalise(Eigen::MatrixXd& matrix) {
    const Eigen::Index n = matrix.rows();
    Tridiagonal result{{}, {0.0}};
    // The update of the last reflection, which is applied during the next.
    Eigen::VectorXd v = Eigen::VectorXd::Zero(n);
    Eigen::VectorXd w = v;
    Eigen::VectorXd next(n);
    Eigen::VectorXd product(n);
    for (Eigen::Index k = 0;; ++k) {
        const Eigen::Index rest = n - k - 1;
        result.diagonal.push_back(matrix(k, k) - 2 * v[k] * w[k]);
        if (rest == 0) return result;
        next.tail(rest) = matrix.col(k).tail(rest) - v[k] * w.tail(rest) - w[k] * v.tail(rest);
        const double norm = std::copysign(next.tail(rest).norm(), next[k + 1]);
        result.coupling.push_back(-norm);
        next[k + 1] += norm;
        next.tail(rest) *= std::abs(norm) > 1e-100 ? 1 / std::sqrt(norm * next[k + 1]) : 0;
        product.setZero();
        for (Eigen::Index j = k + 1; j < n; j += n - j >= 4 ? 4 : 1) {
            (n - j >= 4 ? sweep_columns<4>
                        : sweep_columns<1>)(&matrix(j, j), n, n - j,
                                            {&v[j], &w[j], &next[j], &product[j]});
        }
        v.swap(next);
        w.tail(rest) = product.tail(rest) - v.tail(rest).dot(product.tail(rest)) / 2 * v.tail(rest);
    }
}

/// The eigenvalues in descending order, to 2^-bits of `bound`. Each lane bisects for one of them.
[[nodiscard]] inline std::vector<double> eigenvalues(const Tridiagonal& matrix, int bits = 54) {
    using V = Lanes<double, 4>;
    const std::size_t n = matrix.diagonal.size();
    const double bound = matrix.bound();
    std::vector<double> values(n);
    std::iota(values.begin(), values.end(), 0.5);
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
                const V square(matrix.coupling[i] * matrix.coupling[i] + 1e-300);
                pivot = V(matrix.diagonal[i]) - middle - square / pivot;
                above = above + if_less(pivot, zero, zero, V(1.0));
            }
            const V step(std::ldexp(bound, -bit));
            middle = middle + if_less(rank, above, step, V(-step));
        }
        store_some(&values[begin], end - begin, middle);
    };
    parallel_blocks(
        n, lane_count<V>,
        [&](std::size_t begin, std::size_t end) { flattened([&] { bisect(begin, end); }); },
        n < 200 ? Sharing::serial : Sharing::balanced);
    return values;
}

}  // namespace threebody::spectral::detail
