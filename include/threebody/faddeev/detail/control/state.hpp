#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/kernel/equation.hpp>

namespace threebody::faddeev::detail {

/// A level on one grid.
struct State {
    double energy;
    Matrix coefficients;  ///< of its component, on the nodes
};

/// Whether two states on one grid are one and the same.
[[nodiscard]] inline bool is_same(const State& a, const State& b) {
    constexpr double parallel = 0.99;  // the least cosine between them
    return std::abs(a.coefficients.cwiseProduct(b.coefficients).sum()) >
           parallel * a.coefficients.norm() * b.coefficients.norm();
}

/// A state interpolated to a grid with at least as many waves.
[[nodiscard]] inline State transferred(const State& state, const JacobiGrid& from,
                                       const JacobiGrid& to) {
    const Matrix in_x = from.x.transfer_to(to.x);
    const Matrix in_y = from.y.transfer_to(to.y);
    State result{state.energy, Matrix::Zero(to.y.size(), to.waves * to.x.size())};
    parallel_for(static_cast<std::size_t>(from.waves), [&](std::size_t wave) {
        const auto w = static_cast<Index>(wave);
        to.wave(result.coefficients, w) =
            inner_products(in_y, matrix_product(from.wave(state.coefficients, w), in_x));
    });
    return result;
}

/// The density of quadrature points with which the `Exchange` starts. Its arcs need more if they
/// cross a jump of U, where a component is less smooth.
[[nodiscard]] inline double first_arc_density(const Problem& problem) {
    constexpr double across_jumps = 3;
    return problem.pair->jumps().empty() ? 1 : across_jumps;
}

/// The most vectors in a Krylov space.
[[nodiscard]] inline Index krylov_limit(const FaddeevEquation& equation) {
    constexpr Index most = 300;
    constexpr Index bytes = 600'000'000;
    return std::min(most, bytes / Index{sizeof(float)} / equation.grid().size());
}

/// A state that is less than this below the threshold counts as unbound.
[[nodiscard]] inline double least_depth(const FaddeevEquation& equation) {
    constexpr double of_lowest_mode = 1e-3;
    return of_lowest_mode * equation.resolution();
}

}  // namespace threebody::faddeev::detail
