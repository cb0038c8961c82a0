#pragma once

#include <threebody/faddeev/detail/basis/axis.hpp>
#include <threebody/faddeev/trimer_grid.hpp>

// A Faddeev component is the sum over even l of phi_l(x, y) sqrt(2l + 1) P_l(u) / (x y). Here x is
// the distance of the pair, y that of the spectator from its centre times 2 / sqrt(3), and u the
// cosine between them. The kinetic energy is -(hbar^2/m) (d_x^2 + d_y^2), and x^2 + y^2 = 2 R^2.

namespace threebody::faddeev::detail {

/// The most partial waves.
inline constexpr Index max_waves = FaddeevGrid::max_l / 2 + 1;
static_assert(degree == FaddeevGrid::degree);

/// The grid of a component. Its coefficients are a matrix with a row for each node in y, and for
/// each wave a block with a column for each node in x.
struct JacobiGrid {
    Axis x;
    Axis y;
    Index waves;  ///< the number of partial waves: l = 0, 2, ..., 2 (waves - 1)

    [[nodiscard]] Index size() const { return x.size() * y.size() * waves; }

    /// The index of the rectangle that two elements span.
    [[nodiscard]] Index cell(Index x_element, Index y_element) const {
        return x_element * y.elements() + y_element;
    }

    /// The columns of one wave.
    template <class Coefficients>
    [[nodiscard]] auto wave(Coefficients& coefficients, Index w) const {
        return coefficients.middleCols(w * x.size(), x.size());
    }
};

}  // namespace threebody::faddeev::detail
