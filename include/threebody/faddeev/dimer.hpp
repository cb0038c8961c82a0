#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/pair_solver.hpp>
#include <threebody/faddeev/detail/variant_shifts.hpp>
#include <threebody/faddeev/dimer_types.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev {

/// The bound levels and the low-energy scattering of two particles. Near unitarity, rounding sets a
/// floor of 2e-13 a / range to a level's relative error; it is part of the stated error.
///
/// If the potential's threshold is unknown, it returns the levels that do not depend on it, and
/// throws UnknownThreshold if there are none.
[[nodiscard]] inline Dimers dimers(const PairPotential& potential,
                                   const DimerOptions& options = {}) {
    using namespace detail;
    require(options.tolerance >= 1e-13 && options.tolerance <= 0.1,
            "dimers: the tolerance must lie in [1e-13, 0.1]");
    const Survey survey(potential, pair_opacity);
    PairSolution solution = refine_pair(survey, options, potential.rim);
    require(solution.equation.has_value(), "dimers: the potential needs too fine a mesh");
    const PairEquation& equation = *solution.equation;
    Dimers result = std::move(solution.dimers);

    if (!potential.variants.empty()) add_table_errors(result, potential, survey, equation);
    const auto undetermined = std::ranges::find_if(
        result.levels, [&](const Level& level) { return !is_determined(potential, level); });
    result.levels.erase(undetermined, result.levels.end());
    if (potential.rim && result.levels.empty() && options.levels > 0) {
        throw UnknownThreshold(text("the potential does not go to zero: its table ends at ",
                                    *potential.rim + potential.offset,
                                    ", and no level lies safely below that. Continue the table"));
    }
    if (options.waves) {
        const auto axis = std::make_shared<const Axis>(equation.axis());
        for (const Level& level : result.levels)
            result.waves.emplace_back(axis, equation.wave(level.energy / potential.hbar2_over_m));
    }
    for (Level& level : result.levels) level.energy += potential.offset;
    return result;
}

/// The radius beyond which the potential hardly bends a wave of zero energy, to within a fifth.
[[nodiscard]] inline double range(const PairPotential& potential) {
    return detail::Survey(potential, detail::pair_opacity).range();
}

/// The factor on the potential that puts two-body level `level`, counted from 0, at the threshold,
/// so that the scattering length is infinite. Throws std::invalid_argument if there is none, and
/// std::runtime_error if it does not settle to 1e-10.
[[nodiscard]] inline double unitary_strength(const PairPotential& potential,
                                             std::size_t level = 0) {
    using namespace detail;
    if (!potential.threshold_known())
        throw UnknownThreshold(
            "unitary_strength: the table does not show the potential go to zero");
    double factor = 1;
    for (int attempt = 0, halvings = 0; attempt < 40 && halvings < 7; ++attempt) {
        const PairPotential trial = scaled(potential, factor);
        const Survey survey(trial, pair_opacity);
        require(survey.falls_faster_than(3),
                "unitary_strength: the potential must fall faster than 1/r^3");
        require(survey.bottom().u < 0, "unitary_strength: the potential is nowhere attractive");
        Edges edges = pair_mesh(survey, survey.panels().back());
        for (int i = 0; i < halvings; ++i) edges = halved(edges);
        const PairEquation equation(survey, edges);
        double low = 1.0 / 16;
        double high = 16;
        while (high > (1 + 1e-15) * low) {
            const double middle = std::midpoint(low, high);
            (std::cmp_greater(equation.count_bound(middle), level) ? high : low) = middle;
        }
        factor *= high;
        if (halvings > 1 && std::abs(high - 1) < 1e-10) return factor;
        if (std::abs(high - 1) < 0.1) ++halvings;
    }
    throw std::runtime_error("unitary_strength: the strength did not converge");
}

}  // namespace threebody::faddeev
