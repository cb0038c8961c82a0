#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include <threebody/faddeev/detail/control/levels.hpp>
#include <threebody/faddeev/detail/perimetric/levels.hpp>
#include <threebody/faddeev/detail/system/options.hpp>
#include <threebody/faddeev/detail/system/pair_properties.hpp>
#include <threebody/faddeev/detail/system/reduced_system.hpp>
#include <threebody/faddeev/trimers_on_grid.hpp>

namespace threebody::faddeev {

namespace detail {

/// Energies in the solver's units, with their wave functions.
struct GridSolution {
    std::vector<double> energies;
    std::vector<std::shared_ptr<const Wave>> waves;
};

[[nodiscard]] inline GridSolution solve_on(const FaddeevGrid& grid, const ReducedSystem& system,
                                           const TrimerOptions& options) {
    // The quadrature of the exchange should not limit a study of the grid.
    constexpr double extra_arc_density = 1.5;
    for (const Edges* edges : {&grid.pair_edges, &grid.spectator_edges}) {
        require(edges->size() > 1 && edges->front() == 0 &&
                    all_finite(edges->data(), edges->size()) &&
                    std::ranges::adjacent_find(*edges, std::greater_equal{}) == edges->end(),
                "trimers_on: the edges of each axis must ascend from 0");
    }
    const JacobiGrid jacobi =
        checked({Axis(grid.pair_edges), Axis(grid.spectator_edges), grid.l_max / 2 + 1});
    LevelCounter counter(system.for_counting(), std::nullopt);
    JacobiLevels levels(system.problem(), counter, options.states);
    levels.locate(jacobi, jacobi.waves);
    try {
        levels.move_to(FaddeevEquation(system.problem(), jacobi,
                                       extra_arc_density * first_arc_density(system.problem())),
                       iteration_share * options.tolerance);
    } catch (const LevelsChanged&) {
        throw NotConverged("a level is too close to the threshold of this grid");
    }
    GridSolution solution{{}, levels.wave_functions()};
    for (const std::size_t i : levels.wanted())
        solution.energies.push_back(levels.states()[i].energy);
    return solution;
}

[[nodiscard]] inline GridSolution solve_on(const PerimetricGrid& grid, const ReducedSystem& system,
                                           const TrimerOptions& options, double threshold) {
    const std::size_t least = PerimetricLevels::least_points(options.states);
    require(grid.points >= least && grid.points <= PerimetricGrid::max_points,
            "trimers_on: these levels need from ", least, " points to the limit of ",
            PerimetricGrid::max_points);
    require(grid.inner >= 0 && grid.outer > grid.inner && grid.scale > 0 &&
                std::isfinite(grid.outer + grid.scale),
            "trimers_on: the grid needs 0 <= inner < outer, and a positive scale");
    PerimetricLevels levels(system.problem(), grid, threshold, static_cast<Index>(options.states));
    levels.solve(PerimetricLevels::coarse);
    levels.want_bound(levels.wanted());
    if (levels.wanted() == 0) return {};
    levels.solve(PerimetricLevels::for_radii(options.tolerance));
    const Vector energies = levels.energies();
    return {{energies.data(), energies.data() + levels.wanted()}, levels.wave_functions()};
}

}  // namespace detail

THREEBODY_HEAVY std::vector<GridLevel> trimers_on(const TrimerGrid& grid,
                                                  const PairPotential& potential,
                                                  TrimerOptions options, const Progress& progress) {
    using namespace detail;
    const auto* jacobi = std::get_if<FaddeevGrid>(&grid);
    options.method = jacobi ? Method::faddeev : Method::perimetric;
    if (jacobi && options.l_max)
        require(options.l_max == jacobi->l_max, "trimers_on: l_max differs from that of the grid");
    if (jacobi) options.l_max = jacobi->l_max;
    options = validated(options);
    const PairProperties pair(potential, options.tolerance);
    const ReducedSystem system(potential, pair.range, pair.scattering_length(), options, progress);
    const TrimerGrid reduced = rescaled(grid, 1 / system.length());
    const auto [energies, waves] = jacobi
                                       ? solve_on(std::get<FaddeevGrid>(reduced), system, options)
                                       : solve_on(std::get<PerimetricGrid>(reduced), system,
                                                  options, pair.threshold() / system.energy());
    std::vector<GridLevel> levels;
    for (std::size_t i = 0; i < energies.size(); ++i)
        levels.push_back({energies[i] * system.energy() + 3 * potential.offset,
                          TrimerWave(waves[i], system.length())});
    report(progress, 1);
    return levels;
}

}  // namespace threebody::faddeev
