#pragma once

#include <cmath>
#include <span>
#include <stdexcept>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/numerics/checks.hpp>

namespace threebody::faddeev {

/// A result needs the threshold of a potential, and its table does not give it.
struct UnknownThreshold : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// For a calculation that needs the potential at all radii. Throws UnknownThreshold if its table
/// ends too early for that.
inline void require_threshold(const PairPotential& potential) {
    if (potential.threshold_known()) return;
    throw UnknownThreshold(numerics::text(
        "the potential does not go to zero, so its threshold is not known: its table ends at ",
        *potential.last_value + potential.offset));
}

/// A table's share of the error of a quantity, from its shifts under the potential's `variants`.
[[nodiscard]] inline double table_error(std::span<const double> shifts) {
    // The variants are off by about as much as the curve itself; this covers nine cases in ten.
    constexpr double coverage = 1.5;
    double error = 0;
    for (const double shift : shifts) error = std::hypot(error, shift);
    return coverage * error;
}

namespace detail {

/// A level counts as below the end of a table if it is so by this many times its table error.
inline constexpr double end_margin = 5;

}  // namespace detail

/// Whether a dimer is bound however the potential goes on beyond its table. Its energy is that in
/// `v`, without the offset, and its `table_error` must be set.
[[nodiscard]] inline bool is_determined(const PairPotential& potential, const Level& dimer) {
    return !potential.last_value ||
           dimer.energy + detail::end_margin * dimer.table_error < *potential.last_value;
}

/// The same for a trimer, which must not lose a particle: that leaves the lowest dimer, and two
/// pairs at the table's last value. `dimer_energy` is without the offset too, and 0 if there is no
/// dimer.
[[nodiscard]] inline bool is_determined(const PairPotential& potential, const Level& trimer,
                                        double dimer_energy) {
    return !potential.last_value ||
           trimer.energy + detail::end_margin * trimer.table_error <
               std::fmin(dimer_energy, *potential.last_value) + 2 * *potential.last_value;
}

}  // namespace threebody::faddeev
