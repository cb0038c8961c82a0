#pragma once

#include <cmath>
#include <cstddef>
#include <functional>

#include <threebody/faddeev/detail/potential/analyzed_potential.hpp>
#include <threebody/numerics/progress.hpp>

namespace threebody::faddeev::detail {

/// The forces, which stay the same from one grid to the next. Energies are in units of hbar^2/m.
struct Problem {
    const AnalyzedPotential* pair;               ///< U(r)
    double reach;                                ///< beyond it, U does not couple the components
    std::function<double(double)> three_body{};  ///< W(R); it may be empty
    /// W against sqrt(2) R, for its scales.
    const AnalyzedPotential* analyzed_three_body = nullptr;
    Progress progress{};  ///< is called often, and may throw

    /// W(R), or 0 without one. Throws if it is not finite.
    [[nodiscard]] double finite_three_body(double radius) const {
        const double value = three_body ? three_body(radius) : 0;
        require(std::isfinite(value), "trimers: the three-body force is not finite");
        return value;
    }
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
/// the cut tail and the capped core.
inline constexpr double reserved_share = 0.2;
/// The share at which the iterations aim.
inline constexpr double iteration_share = 0.01;

}  // namespace threebody::faddeev::detail
