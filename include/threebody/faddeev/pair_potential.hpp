#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <threebody/numerics/ieee.hpp>

namespace threebody::faddeev {

/// A central force between two equal particles, in any consistent units of energy and length.
struct PairPotential {
    /// V(r) for r > 0. It is called from several threads. It must fall off at least like 1/r^2, and
    /// may have jumps, a 1/r singularity, or a repulsive core of any height.
    std::function<double(double)> v;
    double hbar2_over_m = 1;  ///< of one particle: a pair has the kinetic energy -hbar2_over_m u''
    /// Ascending radii at which the pieces of V meet, if it has pieces. They only save time, unless
    /// V has features narrower than 1/500 of their radius.
    std::vector<double> knots{};
    /// A few other potentials that the source of `v`, such as a table, allows as well. Their shifts
    /// of a level give its `table_error`.
    std::vector<std::function<double(double)>> variants{};
    /// The whole potential is v + offset. The solvers add it to their energies once for each pair.
    double offset = 0;
    /// Set if the source does not give the threshold: the last value of `v` that it does give.
    /// Beyond that, `v` is a guess, and only levels that pass `is_determined` are returned.
    std::optional<double> last_value{};

    [[nodiscard]] bool threshold_known() const { return !last_value; }
};

/// The potential times a factor.
[[nodiscard]] inline PairPotential scaled(PairPotential potential, double factor) {
    const auto scale = [factor](std::function<double(double)>& function) {
        function = [factor, v = function](double r) { return factor * v(r); };
    };
    scale(potential.v);
    for (auto& variant : potential.variants) scale(variant);
    potential.offset *= factor;
    if (potential.last_value) *potential.last_value *= factor;
    return potential;
}

/// A bound state of two or three particles.
struct Level {
    double energy;
    double error;            ///< an estimate of the largest plausible error of the energy
    double rms_radius;       ///< of one particle about the centre of mass
    double table_error = 0;  ///< the part of `error` that is due to a table, not to the solver
};

}  // namespace threebody::faddeev
