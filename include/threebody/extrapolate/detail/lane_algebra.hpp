#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include <threebody/numerics/lanes.hpp>

// Small dense algebra with another problem on each SIMD lane, which Eigen does not offer. Sizes are
// multiples of three, and each loop keeps a tile of 3 x 3 sums in registers.

namespace threebody::extrapolate::detail {

using namespace numerics;

template <class V, std::size_t N>
using LaneMatrix = std::array<std::array<V, N>, N>;

/// The nine products a(i, k) b(j, k), summed over k < depth.
template <class V, class Left, class Right>
[[nodiscard]] THREEBODY_INLINE LaneMatrix<V, 3> tile_sums(std::size_t depth, Left a, Right b) {
    LaneMatrix<V, 3> sums;
    THREEBODY_UNROLL
    for (std::size_t n = 0; n < 9; ++n) sums[n / 3][n % 3] = V(0.0);
    for (std::size_t k = 0; k < depth; ++k) {
        THREEBODY_UNROLL
        for (std::size_t n = 0; n < 9; ++n)
            sums[n / 3][n % 3] = mad(a(n / 3, k), b(n % 3, k), sums[n / 3][n % 3]);
    }
    return sums;
}

/// The lower triangle of J^T J, from the rows of J.
template <class V, std::size_t N>
THREEBODY_KERNEL void gram(std::span<const std::array<V, N>> rows, LaneMatrix<V, N>& product) {
    for (std::size_t i = 0; i < N; i += 3) {
        for (std::size_t j = 0; j <= i; j += 3) {
            const LaneMatrix<V, 3> sums = tile_sums<V>(
                rows.size(), [&](std::size_t r, std::size_t k) { return rows[k][i + r]; },
                [&](std::size_t c, std::size_t k) { return rows[k][j + c]; });
            THREEBODY_UNROLL
            for (std::size_t n = 0; n < 9; ++n) product[i + n / 3][j + n % 3] = sums[n / 3][n % 3];
        }
    }
}

/// L L^T = A + shift. A lane whose matrix is not positive definite gets NaN, and harms no other.
template <class V, std::size_t N>
class LaneCholesky {
public:
    static_assert(N % 3 == 0);

    THREEBODY_KERNEL void factor(const LaneMatrix<V, N>& a, const V& shift) {
        using std::sqrt;
        for (std::size_t j = 0; j < N; j += 3) {
            for (std::size_t i = j; i < N; i += 3) {
                const LaneMatrix<V, 3> sums = tile_sums<V>(
                    j, [&](std::size_t r, std::size_t k) { return l_[i + r][k]; },
                    [&](std::size_t c, std::size_t k) { return l_[j + c][k]; });
                THREEBODY_UNROLL
                for (std::size_t n = 0; n < 9; ++n) {
                    const std::size_t row = i + n % 3;
                    const std::size_t column = j + n / 3;
                    if (row < column) continue;
                    V rest = a[row][column] - sums[n % 3][n / 3];
                    for (std::size_t k = 0; k < n / 3; ++k)
                        rest = rest - l_[row][j + k] * l_[column][j + k];
                    l_[row][column] =
                        row == column ? V(1.0) / sqrt(rest + shift) : rest * l_[column][column];
                }
            }
        }
    }

    /// Replaces x by (A + shift)^-1 x.
    THREEBODY_KERNEL void solve(std::array<V, N>& x) const {
        substitute(x, 0);
        for (std::size_t i = N; i-- > 0;) {
            const V known = x[i] = x[i] * l_[i][i];
            for (std::size_t k = 0; k < i; ++k) x[k] = x[k] - l_[i][k] * known;
        }
    }

    /// The trace of (A + shift)^-1.
    [[nodiscard]] THREEBODY_KERNEL V inverse_trace() const {
        V trace(0.0);
        for (std::size_t j = 0; j < N; ++j) {
            std::array<V, N> column;
            column.fill(V(0.0));
            column[j] = V(1.0);
            substitute(column, j);
            for (std::size_t i = j; i < N; ++i) trace = mad(column[i], column[i], trace);
        }
        return trace;
    }

private:
    /// Replaces x, which is zero before `first`, by L^-1 x.
    void substitute(std::array<V, N>& x, std::size_t first) const {
        for (std::size_t i = first; i < N; ++i) {
            const V known = x[i] = x[i] * l_[i][i];
            for (std::size_t k = i + 1; k < N; ++k) x[k] = x[k] - l_[k][i] * known;
        }
    }

    LaneMatrix<V, N> l_;  ///< with the inverses on its diagonal
};

}  // namespace threebody::extrapolate::detail
