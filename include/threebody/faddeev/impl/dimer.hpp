#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include <threebody/faddeev/detail/pair/solver.hpp>
#include <threebody/faddeev/detail/pair/table_errors.hpp>
#include <threebody/faddeev/detail/pair/waves.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/numerics/bisect.hpp>

namespace threebody::faddeev {

THREEBODY_HEAVY Dimers dimers(const PairPotential& potential, const DimerOptions& options,
                              const Progress& progress) {
    using namespace detail;
    require(options.tolerance >= 1e-13 && options.tolerance <= 0.1,
            "dimers: the tolerance must lie in [1e-13, 0.1]");
    const Progress working = unknown_stage_of(progress);
    const AnalyzedPotential analyzed(potential, pair_opacity);
    auto [result, equation] = refine_pair(analyzed, options, potential.last_value, working);
    require(equation.has_value(), "dimers: the potential needs too fine a mesh");

    if (!potential.variants.empty())
        add_table_errors(result, potential, analyzed, *equation, working);
    const auto undetermined = std::ranges::find_if(
        result.levels, [&](const Level& level) { return !is_determined(potential, level); });
    result.levels.erase(undetermined, result.levels.end());
    if (potential.last_value && result.levels.empty() && options.states > 0) {
        throw UnknownThreshold(text("the potential does not go to zero: its table ends at ",
                                    *potential.last_value + potential.offset,
                                    ", and no level lies safely below that. Continue the table"));
    }
    if (options.waves)
        result.waves = dimer_waves(*equation, result.levels, potential.hbar2_over_m, working);
    for (Level& level : result.levels) level.energy += potential.offset;
    report(progress, 1);
    return std::move(result);
}

THREEBODY_HEAVY double range(const PairPotential& potential) {
    return detail::AnalyzedPotential(potential, detail::pair_opacity).range();
}

THREEBODY_HEAVY double unitary_strength(const PairPotential& potential, std::size_t level,
                                        const Progress& progress) {
    using namespace detail;
    constexpr int max_attempts = 40;
    constexpr int max_halvings = 7;  // of the elements
    constexpr double max_step = 16;  // of the factor, as far as one mesh suits the potential
    constexpr double near = 0.1;     // a step below which the mesh is refined
    constexpr double settled = 1e-10;
    require_threshold(potential);
    double factor = 1;
    for (int attempt = 0, halvings = 0; attempt < max_attempts && halvings < max_halvings;
         ++attempt) {
        report(progress);
        const PairPotential trial = scaled(potential, factor);
        const AnalyzedPotential analyzed(trial, pair_opacity);
        require(analyzed.falls_faster_than(3),
                "unitary_strength: the potential must fall faster than 1/r^3");
        require(analyzed.bottom().u < 0, "unitary_strength: the potential is nowhere attractive");
        Edges edges = pair_mesh(analyzed, analyzed.panels().back());
        for (int i = 0; i < halvings; ++i) edges = halved(edges);
        const PairEquation equation(analyzed, edges);
        const auto binds = [&](double step) {
            return std::cmp_greater(equation.count_bound(step), level);
        };
        const double step = bisect(binds, {1 / max_step, max_step}).high;
        if (halvings > 1 && std::abs(step - 1) < settled) {
            report(progress, 1);
            return factor * equation.critical_factor(step);
        }
        factor *= step;
        if (std::abs(step - 1) < near) ++halvings;
    }
    throw NotConverged("unitary_strength: the strength did not converge");
}

}  // namespace threebody::faddeev
