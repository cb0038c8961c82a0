#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/spectral/spectrum.hpp>

namespace threebody::spectral::detail {

/// g++ would rather load a factor anew for each use, which costs a quarter of the speed.
template <class V>
THREEBODY_INLINE V in_registers(V value) {
#if defined(__GNUC__) && defined(__AVX__)
    if constexpr (!Single<V>) {
        THREEBODY_UNROLL
        for (auto& part : value.part) asm("" : "+v"(part));
    }
#endif
    return value;
}

/// The smaller of X^T X and X X^T, which have the same positive eigenvalues. The columns of X are
/// stored as the product reads them, so that shuffling a column also packs it.
template <class T>
class Gram {
public:
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

    Gram(std::size_t samples, std::size_t variables)
        : wide_(variables >= samples),
          size_(std::min(samples, variables)),
          depth_(std::max(samples, variables)),
          pitch_(std::min(width, size_)),
          panels_(block_count(size_, width) * depth_ * pitch_ + width + height),
          product_(size_, size_) {}

    /// Whether the product is X X^T.
    [[nodiscard]] bool is_wide() const { return wide_; }

    void set_column(std::size_t variable, const T* values) {
        if (wide_) {
            for (std::size_t i = 0; i < size_; i += width)
                std::copy_n(values + i, std::min(width, size_ - i), at(i, variable));
        } else {
            T* const target = at(variable, 0);
            for (std::size_t k = 0; k < depth_; ++k) target[k * pitch_] = values[k];
        }
    }

    /// Only the lower triangle of the result is set.
    Matrix& multiply(Sharing sharing) {
        parallel_for(
            block_count(size_, width),
            [&](std::size_t panel) {
                for (std::size_t row = panel * width; row < size_; row += width)
                    multiply_tile(row, panel * width);
            },
            sharing);
        return product_;
    }

private:
    using V = Lanes<T, 3>;
    static constexpr std::size_t width = lane_count<V>;
    /// Columns of the product whose sums stay in registers.
    static constexpr std::size_t height = width % 4 == 0 ? 4 : std::min<std::size_t>(width, 3);
    /// So many terms of two panels fit in the first cache.
    static constexpr std::size_t chunk = 12'288 / (width * sizeof(T));

    /// The k-th factor of row i of the product.
    [[nodiscard]] T* at(std::size_t i, std::size_t k) {
        return panels_.data() + (i / width * depth_ + k) * pitch_ + i % width;
    }

    THREEBODY_KERNEL void multiply_tile(std::size_t row, std::size_t column) {
        const std::size_t columns = std::min(width, size_ - column);
        const std::size_t pitch = pitch_;
        std::array<V, width> tile;
        tile.fill(V(T(0)));
        for (std::size_t first = 0; first < depth_; first += chunk) {
            const std::size_t count = std::min(chunk, depth_ - first);
            for (std::size_t j = 0; j < columns; j += height) {
                std::array<V, height> sum;
                THREEBODY_UNROLL
                for (V& part : sum) part = V(T(0));
                const T* left = at(row, first);
                const T* right = at(column + j, first);
                for (std::size_t k = 0; k < count; ++k, left += pitch, right += pitch) {
                    const V factor = in_registers(load<V>(left));
                    THREEBODY_UNROLL
                    for (std::size_t i = 0; i < height; ++i)
                        sum[i] = mad(V(right[i]), factor, sum[i]);
                }
                THREEBODY_UNROLL
                for (std::size_t i = 0; i < height; ++i) tile[j + i] = tile[j + i] + sum[i];
            }
        }
        for (std::size_t j = 0; j < columns; ++j)
            store_some(product_.data() + (column + j) * size_ + row, size_ - row, tile[j]);
    }

    bool wide_;
    std::size_t size_;
    std::size_t depth_;
    /// Below `width` for a small product, whose spare lanes then read on and are not used.
    std::size_t pitch_;
    std::vector<T, Eigen::aligned_allocator<T>> panels_;
    Matrix product_;
};

}  // namespace threebody::spectral::detail
