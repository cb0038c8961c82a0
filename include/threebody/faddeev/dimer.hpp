#pragma once

#include <cstddef>

#include <threebody/faddeev/dimer_types.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

/// The bound levels and the low-energy scattering of two particles. Near unitarity, rounding sets a
/// floor of 2e-13 a / range to a level's relative error; it is part of the stated error.
///
/// If the potential's threshold is unknown, it returns the levels that do not depend on it, and
/// throws UnknownThreshold if there are none.
[[nodiscard]] THREEBODY_HEAVY Dimers dimers(const PairPotential& potential,
                                            const DimerOptions& options = {},
                                            const Progress& progress = {});

/// The radius beyond which the potential hardly bends a wave of zero energy, to within a fifth.
[[nodiscard]] THREEBODY_HEAVY double range(const PairPotential& potential);

/// The factor on the potential that puts two-body level `level`, counted from 0, at the threshold,
/// so that the scattering length is infinite. Throws std::invalid_argument if there is none, and
/// NotConverged if it does not settle to 1e-10.
[[nodiscard]] THREEBODY_HEAVY double unitary_strength(const PairPotential& potential,
                                                      std::size_t level = 0,
                                                      const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/dimer.hpp>
#endif
