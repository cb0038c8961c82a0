#pragma once

#include <cstring>

#include <threebody/faddeev/detail/basis/jacobi_grid.hpp>

namespace threebody::faddeev::detail {

/// A component as its values at the nodes, laid out for interpolation: a tile holds those of one
/// cell and one partial wave, and the tiles of a cell lie side by side.
template <class T>
class TiledComponent {
public:
    /// The grid must outlive it. The values are undefined until each wave is set.
    explicit TiledComponent(const JacobiGrid& grid)
        : grid_(&grid), tiles_(order * order, grid.x.elements() * grid.y.elements() * grid.waves) {}

    TiledComponent(const JacobiGrid& grid, const MatrixOf<T>& coefficients) : TiledComponent(grid) {
        for (Index w = 0; w < grid.waves; ++w) set(w, grid.wave(coefficients, w));
    }

    /// From the coefficients of one partial wave.
    void set(Index wave, const MatrixOf<T>& coefficients) {
        const auto& [x, y, waves] = *grid_;
        const VectorOf<T> y_factors = y.roots().cwiseInverse().cast<T>();
        // With a border of zeros, where the function vanishes.
        MatrixOf<T> values = MatrixOf<T>::Zero(y.size() + 2, x.size() + 2);
        for (Index i = 0; i < x.size(); ++i) {
            Eigen::Map<VectorOf<T>>(&values(1, i + 1), y.size()) =
                y_factors.cwiseProduct(coefficients.col(i)) * static_cast<T>(1 / x.roots()[i]);
        }
        for (Index i = 0; i < x.elements(); ++i) {
            for (Index j = 0; j < y.elements(); ++j) {
                T* tile = &tiles_(0, grid_->cell(i, j) * waves + wave);
                for (Index k = 0; k < order; ++k)
                    std::memcpy(tile + k * order, &values(j * degree, i * degree + k),
                                order * sizeof(T));
            }
        }
    }

    /// The tiles of a cell, wave after wave, with y running fastest.
    [[nodiscard]] const T* tiles(Index cell) const {
        return tiles_.data() + cell * grid_->waves * order * order;
    }

    /// phi_l(x, y) for each partial wave; it is zero outside the grid.
    [[nodiscard]] Vector at(double x, double y) const {
        using Tile = Eigen::Array<T, order * order, 1>;
        Vector result = Vector::Zero(grid_->waves);
        if (x >= grid_->x.length() || y >= grid_->y.length()) return result;
        const Axis::Place in_x = grid_->x.place(x);
        const Axis::Place in_y = grid_->y.place(y);
        const Nodal of_x = element().values(in_x.at);
        const Nodal of_y = element().values(in_y.at);
        Tile weights;
        for (Index i = 0; i < order; ++i) {
            for (Index j = 0; j < order; ++j)
                weights[i * order + j] = static_cast<T>(of_x[i] * of_y[j]);
        }
        const T* tile = tiles(grid_->cell(in_x.element, in_y.element));
        for (Index w = 0; w < result.size(); ++w)
            result[w] = (Eigen::Map<const Tile>(tile + w * order * order) * weights).sum();
        return result;
    }

private:
    const JacobiGrid* grid_;
    MatrixOf<T> tiles_;
};

}  // namespace threebody::faddeev::detail
