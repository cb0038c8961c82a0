#pragma once

#include <cstddef>
#include <functional>

#include <threebody/faddeev/detail/survey.hpp>

namespace threebody::faddeev::detail {

/// The forces, which stay the same from one grid to the next. Energies are in units of hbar^2/m.
struct Problem {
    const Survey* pair;
    std::function<double(double)> three_body;  ///< W(R); it may be empty
    double reach;                              ///< beyond it, U does not couple the components
    std::function<void()> tick;                ///< is called often, and may throw
    const Survey* three_body_shape = nullptr;  ///< the scales of W, against sqrt(2) R
};

/// What a solver is asked for.
struct Goal {
    double tolerance;
    std::size_t states;
};

/// An energy and its error.
struct Estimate {
    double energy;
    double error;
};

/// The share of the tolerance that is set aside for what no change of grid shows: the iteration,
/// the cut tail and the levelled core.
inline constexpr double reserved_share = 0.2;
inline constexpr double iteration_share = 0.01;

}  // namespace threebody::faddeev::detail
