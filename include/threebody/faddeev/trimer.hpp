#pragma once

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

/// The bound levels of three identical bosons with L = 0. It chooses its own method, box, grids and
/// waves, and counts the levels to check that none is missed or found twice. A degenerate level is
/// listed as often as it occurs. One that is more than 1e4 times as large as the dimer, or as the
/// scattering length without one, is not resolved.
[[nodiscard]] THREEBODY_HEAVY Trimers trimers(const PairPotential& potential,
                                              const TrimerOptions& options = {},
                                              const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/trimer.hpp>
#endif
