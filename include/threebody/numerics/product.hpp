#pragma once

#include <array>

#include <threebody/numerics/lanes.hpp>

// Matrix products for batches of a few dozen samples. A general GEMM first packs both factors,
// which here costs as much as multiplying them. These read the factors in place, and hand each
// finished register to a callback, so that an optimiser can use a gradient that never reaches
// memory.

namespace threebody::numerics {

using Eigen::Index;

/// Columns of a tile, the part of a product whose sums stay in registers.
template <class Real>
inline constexpr Index tile_width = lane_count<Lanes<Real>>;

/// Rows of a tile: its sums fill three quarters of the registers.
template <class Real>
inline constexpr int tile_height = packet_size<Real> * sizeof(Real) >= 64 ? 12 : 6;

/// A matrix whose entry (i, k) is data[i row_stride + k column_stride].
template <class Real>
struct Strided {
    const Real* data;
    Index row_stride;
    Index column_stride = 1;

    [[nodiscard]] const Real* at(Index i, Index k) const {
        return data + i * row_stride + k * column_stride;
    }
};

/// `Height` rows of `multiply`.
template <int Height, class Real, class Start, class Finish>
THREEBODY_INLINE void multiply_rows(Strided<Real> a, Strided<Real> b, Index row, Index depth,
                                    Index columns, Start start, Finish finish) {
    using V = Lanes<Real>;
    for (Index column = 0; column < columns; column += tile_width<Real>) {
        std::array<V, Height> sum;
        THREEBODY_UNROLL
        for (int i = 0; i < Height; ++i) sum[i] = start(row + i, column);
        const Real* left = a.at(row, 0);
        const Real* right = b.data + column;
        for (Index k = 0; k < depth; ++k, left += a.column_stride, right += b.row_stride) {
            const V factor = load<V>(right);
            THREEBODY_UNROLL
            for (int i = 0; i < Height; ++i)
                sum[i] = mad(V(left[i * a.row_stride]), factor, sum[i]);
        }
        THREEBODY_UNROLL
        for (int i = 0; i < Height; ++i) finish(row + i, column, sum[i]);
    }
}

/// Calls finish(i, j, start(i, j) + sum_k a(i, k) b(k, j...)) for the rows from `row` to `end - 1`.
/// The rows of b are contiguous, and `columns` is a multiple of `tile_width`.
template <class Real, class Start, class Finish>
THREEBODY_KERNEL void multiply(Strided<Real> a, Strided<Real> b, Index row, Index end, Index depth,
                               Index columns, Start start, Finish finish) {
    const auto take = [&]<int Height>() {
        for (; end - row >= Height; row += Height)
            multiply_rows<Height>(a, b, row, depth, columns, start, finish);
    };
    take.template operator()<tile_height<Real>>();
    take.template operator()<4>();
    take.template operator()<3>();
    take.template operator()<1>();
}

/// `count` pairs of matrices with rows of `width` contiguous numbers, which must be a multiple of
/// `tile_width`. A step is the distance from one matrix to the next.
template <class Real>
struct MatrixPairs {
    const Real* left;
    const Real* right;
    Index left_step;
    Index right_step;
    Index count;
    Index width;
};

/// `Height` x `Width` entries of `dot_rows`, from (i, j) on.
template <int Height, int Width, class Real>
THREEBODY_INLINE void dot_tile(const MatrixPairs<Real>& pairs, Index i, Index j, Real* out,
                               Index stride) {
    using V = Lanes<Real, 1>;
    std::array<std::array<V, Width>, Height> sum;
    THREEBODY_UNROLL
    for (int n = 0; n < Height * Width; ++n) sum[n / Width][n % Width] = V(Real(0));
    for (Index pair = 0; pair < pairs.count; ++pair) {
        const Real* left = pairs.left + pair * pairs.left_step + i * pairs.width;
        const Real* right = pairs.right + pair * pairs.right_step + j * pairs.width;
        for (Index k = 0; k < pairs.width; k += lane_count<V>) {
            THREEBODY_UNROLL
            for (int n = 0; n < Height * Width; ++n) {
                V& entry = sum[n / Width][n % Width];
                entry = mad(load<V>(left + n / Width * pairs.width + k),
                            load<V>(right + n % Width * pairs.width + k), entry);
            }
        }
    }
    THREEBODY_UNROLL
    for (int n = 0; n < Height * Width; ++n) {
        out[(i + n / Width) * stride + j + n % Width] = total(sum[n / Width][n % Width]);
    }
}

/// out(i, j) = the sum over the pairs of (row i of left) . (row j of right), for i from `row` to
/// `end - 1` and j below `columns`.
template <class Real>
THREEBODY_KERNEL void dot_rows(const MatrixPairs<Real>& pairs, Index row, Index end, Index columns,
                               Real* out, Index stride) {
    const auto take = [&]<int Height>() {
        for (; end - row >= Height; row += Height) {
            Index j = 0;
            for (; j + 3 <= columns; j += 3) dot_tile<Height, 3>(pairs, row, j, out, stride);
            for (; j < columns; ++j) dot_tile<Height, 1>(pairs, row, j, out, stride);
        }
    };
    take.template operator()<4>();
    take.template operator()<3>();
    take.template operator()<1>();
}

}  // namespace threebody::numerics
