#pragma once

#include <vector>

#include <threebody/faddeev/trimer.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::faddeev {

/// A level of one grid. It has no error: that is what a series of grids is to show.
struct GridLevel {
    double energy;
    TrimerWave wave;
};

/// The lowest bound levels of one grid, for a study of convergence. `Trimers::grid` and `refined`
/// give grids to start from. The grid sets the method and l_max, and the tolerance is that of the
/// iteration alone. Throws NotConverged if that does not settle.
[[nodiscard]] THREEBODY_HEAVY std::vector<GridLevel> trimers_on(const TrimerGrid& grid,
                                                                const PairPotential& potential,
                                                                TrimerOptions options = {},
                                                                const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/trimers_on_grid.hpp>
#endif
