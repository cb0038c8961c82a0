#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include <threebody/faddeev/detail/axis.hpp>
#include <threebody/faddeev/trimer_grid.hpp>
#include <threebody/numerics/lanes.hpp>

// A Faddeev component is the sum over even l of phi_l(x, y) sqrt(2l + 1) P_l(u) / (x y). Here x is
// the distance of the pair, y that of the spectator from its centre times 2 / sqrt(3), and u the
// cosine between them. The kinetic energy is -(hbar^2/m) (d_x^2 + d_y^2), and x^2 + y^2 = 2 R^2.

namespace threebody::faddeev::detail {

inline constexpr Index max_waves = FaddeevGrid::max_l / 2 + 1;
static_assert(degree == FaddeevGrid::degree);

/// The grid of a component. Its coefficients are a matrix with a row for each node in y, and for
/// each wave a block with a column for each node in x.
struct Plane {
    Axis x;
    Axis y;
    Index waves;  ///< l = 0, 2, ..., 2 (waves - 1)

    [[nodiscard]] Index size() const { return x.size() * y.size() * waves; }

    /// The number of the product of two elements.
    [[nodiscard]] Index cell(Index across, Index along) const {
        return across * y.elements() + along;
    }

    /// The columns of one wave.
    template <class Coefficients>
    [[nodiscard]] auto wave(Coefficients& coefficients, Index w) const {
        return coefficients.middleCols(w * x.size(), x.size());
    }
};

/// Calls take(w, sqrt(2l + 1) P_l(u)) for l = 2w and w below `waves`.
template <class V, class Take>
THREEBODY_INLINE void for_harmonics(const V& u, Index waves, Take take) {
    // Two steps of the recurrence at once: u^2 p_l = a_(l+2) p_(l+2) + b_l p_l + a_l p_(l-2).
    struct Step {
        double scale, shift, lower;
    };
    static const std::array<Step, max_waves> steps = [] {
        const auto c = [](double l) { return l > 0 ? l / std::sqrt(4 * l * l - 1) : 0; };
        std::array<Step, max_waves> result{};
        for (double l = 0; Step & step : result) {
            const double scale = 1 / (c(l + 1) * c(l + 2));
            step = {scale, -scale * (c(l) * c(l) + c(l + 1) * c(l + 1)), -scale * c(l) * c(l - 1)};
            l += 2;
        }
        return result;
    }();
    const V square = u * u;
    V lower(0.0);
    V value(1.0);
    for (Index w = 0; w < waves; ++w) {
        take(w, value);
        const Step& step = steps[static_cast<std::size_t>(w)];
        const V next =
            mad(mad(V(step.scale), square, V(step.shift)), value, V(V(step.lower) * lower));
        lower = value;
        value = next;
    }
}

/// A component as nodal values, with all that one interpolation reads side by side.
template <class T>
class Field {
public:
    /// The plane must outlive it. The values are undefined until each wave is set.
    explicit Field(const Plane& plane)
        : plane_(&plane),
          tiles_(order * order, plane.x.elements() * plane.y.elements() * plane.waves) {}

    Field(const Plane& plane, const MatrixOf<T>& coefficients) : Field(plane) {
        for (Index w = 0; w < plane.waves; ++w) set(w, plane.wave(coefficients, w));
    }

    void set(Index wave, const Eigen::Ref<const MatrixOf<T>>& coefficients) {
        const auto& [x, y, waves] = *plane_;
        const auto inverse = [](const Axis& axis) {
            return VectorOf<T>(axis.roots().cwiseInverse().cast<T>());
        };
        MatrixOf<T> values = MatrixOf<T>::Zero(y.size() + 2, x.size() + 2);
        values.block(1, 1, y.size(), x.size()) =
            inverse(y).asDiagonal() * coefficients * inverse(x).asDiagonal();
        for (Index i = 0; i < x.elements(); ++i) {
            for (Index j = 0; j < y.elements(); ++j)
                Eigen::Map<Tile>(tiles_.col(plane_->cell(i, j) * waves + wave).data()) =
                    values.template block<order, order>(j * degree, i * degree);
        }
    }

    /// The nodal values in a cell, wave after wave, with y running fastest.
    [[nodiscard]] const T* tiles(Index cell) const {
        return tiles_.col(cell * plane_->waves).data();
    }

    /// Sets phi_l(x, y) for each wave; it is zero outside the plane.
    void get(double x, double y, Eigen::Ref<Vector> result) const {
        result.setZero();
        if (x >= plane_->x.length() || y >= plane_->y.length()) return;
        const Axis::Place across = plane_->x.place(x);
        const Axis::Place along = plane_->y.place(y);
        const Tile weights =
            (element().values(along.at) * element().values(across.at).transpose()).cast<T>();
        const T* tile = tiles(plane_->cell(across.element, along.element));
        for (Index w = 0; w < result.size(); ++w)
            result[w] =
                Eigen::Map<const Tile>(tile + w * order * order).cwiseProduct(weights).sum();
    }

private:
    using Tile = Eigen::Matrix<T, order, order>;

    const Plane* plane_;
    MatrixOf<T> tiles_;
};

}  // namespace threebody::faddeev::detail
