#pragma once

#include <span>
#include <vector>

#include <threebody/faddeev/adiabatic_types.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

/// 61 hyperradii that show the channels from the core to far outside: from 1/20 of the potential's
/// range, or from outside a hard wall, to 500 ranges.
[[nodiscard]] THREEBODY_HEAVY std::vector<double> adiabatic_radii(const PairPotential& potential);

/// The channels at each radius, on all threads. Throws for a radius at which the three cannot
/// leave a hard wall, and for a potential whose threshold is not known.
[[nodiscard]] THREEBODY_HEAVY std::vector<Channels> adiabatic(const PairPotential& potential,
                                                              std::span<const double> radii,
                                                              const AdiabaticOptions& options = {},
                                                              const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/adiabatic.hpp>
#endif
