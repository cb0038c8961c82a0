#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/equation.hpp>

namespace threebody::faddeev::detail {

/// A level on one plane.
struct State {
    double energy;
    Matrix coefficients;  ///< of its component, on the nodes
};

/// Whether two states on one plane are one and the same.
[[nodiscard]] inline bool is_same(const State& a, const State& b) {
    constexpr double parallel = 0.99;  // the cosine between them
    return std::abs(a.coefficients.cwiseProduct(b.coefficients).sum()) >
           parallel * a.coefficients.norm() * b.coefficients.norm();
}

/// A state interpolated to a plane with at least as many waves.
[[nodiscard]] inline State transferred(const State& state, const Plane& from, const Plane& to) {
    const Matrix across = from.x.transfer_to(to.x).transpose();
    const Matrix along = from.y.transfer_to(to.y);
    State result{state.energy, Matrix::Zero(to.y.size(), to.waves * to.x.size())};
    parallel_for(static_cast<std::size_t>(from.waves), [&](std::size_t wave) {
        const auto w = static_cast<Index>(wave);
        to.wave(result.coefficients, w) = along * Matrix(from.wave(state.coefficients, w) * across);
    });
    return result;
}

/// Of the arcs of the exchange. They cross the jumps of U, where a component is less smooth.
[[nodiscard]] inline double first_fineness(const Problem& problem) {
    constexpr double across_jumps = 3;
    return problem.pair->pins().empty() ? 1 : across_jumps;
}

/// The most vectors in a Krylov space.
[[nodiscard]] inline Index krylov_limit(const Equation& equation) {
    constexpr Index most = 300;
    constexpr Index bytes = 600'000'000;
    return std::min(most, bytes / Index{sizeof(float)} / equation.plane().size());
}

/// A state shallower than this below the threshold has left through it.
[[nodiscard]] inline double least_depth(const Equation& equation) {
    constexpr double of_lowest_mode = 1e-3;
    return of_lowest_mode * equation.resolution();
}

}  // namespace threebody::faddeev::detail
