#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/product.hpp>

namespace threebody::numerics {

/// The smaller of X^T X and X X^T, which have the same positive eigenvalues. X is given column by
/// column, and stored at once in the panels that the product reads; Eigen's rank update would copy
/// it a second time. The bits do not depend on the number of threads.
template <class T>
class Gram {
public:
    Gram(Index rows, Index columns)
        : wide_(columns >= rows),
          size_(std::min(rows, columns)),
          depth_(std::max(rows, columns)),
          pitch_(std::min(panel_width, size_)),
          panels_(static_cast<std::size_t>(panel_count() * depth_ * pitch_ + tile_width<T>)),
          product_((size_ + tile_width<T> - 1) / tile_width<T> * tile_width<T>, size_) {
        for (Index column = 0; column < size_; column += panel_width) {
            for (Index row = column; row < size_; row += panel_width)
                blocks_.push_back({row, column});
        }
    }

    /// Whether the product is X X^T.
    [[nodiscard]] bool is_wide() const { return wide_; }

    void set_column(Index column, const T* values) {
        if (wide_) {
            for (Index i = 0; i < size_; i += panel_width)
                std::copy_n(values + i, std::min(panel_width, size_ - i), factor(i, column));
        } else {
            T* const target = factor(column, 0);
            for (Index k = 0; k < depth_; ++k) target[k * pitch_] = values[k];
        }
    }

    /// Computes `product` from the columns that were set.
    void update(const Progress& progress = {}) {
        parallel_for(blocks_.size(), [&](std::size_t i) { update_block(blocks_[i]); }, progress);
    }

    /// Only its lower triangle is set.
    [[nodiscard]] Eigen::Ref<Eigen::MatrixX<T>> product() { return product_.topRows(size_); }
    [[nodiscard]] Eigen::Ref<const Eigen::MatrixX<T>> product() const {
        return product_.topRows(size_);
    }

private:
    using V = Lanes<T>;
    /// A panel holds the factors of so many rows of the product: whole tiles in both directions.
    static constexpr Index panel_width = 3 * tile_width<T>;
    /// Terms are summed in runs, which stay in the first cache and keep the rounding error small.
    static constexpr Index run_length = 128;

    /// The corner of the product of two panels.
    struct Block {
        Index row;
        Index column;
    };

    [[nodiscard]] Index panel_count() const { return (size_ + panel_width - 1) / panel_width; }

    /// The k-th factor of row i of the product.
    [[nodiscard]] T* factor(Index i, Index k) {
        return panels_.data() + (i / panel_width * depth_ + k) * pitch_ + i % panel_width;
    }

    /// It leaves out the tiles above the diagonal.
    void update_block(const Block& block) {
        const Index column = block.column;
        const Index end_row = std::min(block.row + panel_width, size_);
        const Index stride = product_.rows();
        for (Index k = 0; k < depth_; k += run_length) {
            for (Index row = block.row; row < end_row; row += tile_width<T>) {
                const Index columns =
                    std::min({column + panel_width, row + tile_width<T>, size_}) - column;
                T* const corner = &product_(row, column);
                multiply<T>(
                    {factor(column, k), 1, pitch_}, {factor(row, k), pitch_}, 0, columns,
                    std::min(run_length, depth_ - k), tile_width<T>,
                    [](Index, Index) { return V(T(0)); },
                    [=](Index j, Index, const V& sum) {
                        T* const place = corner + j * stride;
                        store(place, k == 0 ? sum : sum + load<V>(place));
                    });
            }
        }
    }

    bool wide_;
    Index size_;
    Index depth_;
    /// Below `panel_width` for a small product, whose spare lanes then read on and are not used.
    Index pitch_;
    std::vector<T, Eigen::aligned_allocator<T>> panels_;
    Eigen::MatrixX<T> product_;  ///< with spare rows up to a whole tile
    std::vector<Block> blocks_;  ///< on and below the diagonal
};

}  // namespace threebody::numerics
