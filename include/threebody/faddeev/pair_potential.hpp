#pragma once

#include <functional>
#include <vector>

namespace threebody::faddeev {

/// A central force between two equal particles, in any consistent units of energy and length.
struct PairPotential {
    /// V(r) for r > 0. It is called from several threads. It must fall off at least like 1/r^2, and
    /// may have jumps, a 1/r singularity, or a repulsive core of any height.
    std::function<double(double)> v;
    double hbar2_over_m = 1;  ///< of one particle: a pair has the kinetic energy -hbar2_over_m u''
    /// Ascending radii at which the pieces of V meet, if it has pieces. They only save time, unless
    /// V has features narrower than a twentieth of their radius.
    std::vector<double> knots{};
};

/// The potential times a factor.
[[nodiscard]] inline PairPotential scaled(PairPotential potential, double factor) {
    potential.v = [factor, v = potential.v](double r) { return factor * v(r); };
    return potential;
}

/// A bound state of two or three particles.
struct Level {
    double energy;
    double error;       ///< an estimate of the largest plausible error of the energy
    double rms_radius;  ///< of one particle about the centre of mass
};

}  // namespace threebody::faddeev
