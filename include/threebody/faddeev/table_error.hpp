#pragma once

#include <cmath>
#include <span>
#include <stdexcept>

#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev {

/// A result needs the threshold of a potential, and its table does not give it.
struct UnknownThreshold : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// A table's share of the error of a quantity, from its shifts under the potential's `variants`.
[[nodiscard]] inline double table_error(std::span<const double> shifts) {
    // The variants are off by about as much as the curve itself; this covers nine cases in ten.
    constexpr double coverage = 1.5;
    double error = 0;
    for (const double shift : shifts) error = std::hypot(error, shift);
    return coverage * error;
}

namespace detail {

/// A level counts as below the rim if it is so by this many times its table error.
inline constexpr double rim_margin = 5;

}  // namespace detail

/// Whether a dimer is bound however the potential goes on beyond its rim. Its energy is that in
/// `v`, without the offset, and its `table_error` must be set.
[[nodiscard]] inline bool is_determined(const PairPotential& potential, const Level& dimer) {
    return !potential.rim || dimer.energy + detail::rim_margin * dimer.table_error < *potential.rim;
}

/// The same for a trimer, which must not lose a particle: that leaves the lowest dimer, and two
/// pairs at the rim. `dimer_energy` is without the offset too, and 0 if there is no dimer.
[[nodiscard]] inline bool is_determined(const PairPotential& potential, const Level& trimer,
                                        double dimer_energy) {
    return !potential.rim || trimer.energy + detail::rim_margin * trimer.table_error <
                                 std::fmin(dimer_energy, *potential.rim) + 2 * *potential.rim;
}

}  // namespace threebody::faddeev
