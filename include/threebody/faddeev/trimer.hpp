#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include <threebody/faddeev/detail/method_choice.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

namespace detail {

/// The options, with a tolerance no looser than the error estimates need.
[[nodiscard]] inline TrimerOptions validated(TrimerOptions options) {
    constexpr double loosest = 1e-3;
    require(options.tolerance >= 1e-10 && options.tolerance <= 0.1,
            "trimers: the tolerance must lie in [1e-10, 0.1]");
    require(options.states >= 1 && options.states <= TrimerOptions::max_states,
            "trimers: the number of states must lie between 1 and the limit of ",
            TrimerOptions::max_states);
    const int l_max = options.l_max.value_or(0);
    require(l_max >= 0 && l_max <= TrimerOptions::max_l && l_max % 2 == 0,
            "trimers: l_max must be even, from 0 to the limit of ", TrimerOptions::max_l);
    require(!options.l_max || options.method != Method::perimetric,
            "trimers: the perimetric mesh has all pair waves, so it takes no l_max");
    options.tolerance = std::min(options.tolerance, loosest);
    return options;
}

/// What the three-body solvers need to know of the pair.
struct PairOutline {
    double range;
    Dimers lowest;

    PairOutline(const PairPotential& potential, double tolerance) {
        constexpr double share = 1e-2;  // of the trimers' tolerance
        constexpr double tightest = 1e-11;
        const Survey survey(potential, pair_opacity);
        range = survey.range();
        lowest = converge_pair(survey,
                               {.tolerance = std::max(share * tolerance, tightest), .levels = 1});
    }

    [[nodiscard]] double threshold() const {
        return lowest.levels.empty() ? 0 : lowest.levels.front().energy;
    }
    [[nodiscard]] double scattering_length() const {
        return lowest.scattering_length.value_or(std::numeric_limits<double>::infinity());
    }
};

/// Leaves out the levels that hang on a threshold which a table does not give.
inline void keep_determined(const PairPotential& potential, double dimer, Trimers& result) {
    if (potential.threshold_known()) return;
    const auto count = std::ranges::find_if_not(result.levels,
                                                [&](const Level& level) {
                                                    return is_determined(potential, level, dimer);
                                                }) -
                       result.levels.begin();
    if (count == 0 && result.converged())
        throw UnknownThreshold(
            "the potential does not go to zero, and no trimer lies deep enough within its table");
    result.levels.resize(static_cast<std::size_t>(count));
    result.waves.erase(result.waves.begin() + count, result.waves.end());
    result.more_levels = true;
}

}  // namespace detail

/// The bound levels of three identical bosons with L = 0. It chooses its own method, box, grids and
/// waves, and counts the levels to check that none is missed or found twice. A degenerate level is
/// listed as often as it occurs. One that is more than 1e4 times as large as the dimer, or as the
/// scattering length without one, is not resolved.
[[nodiscard]] inline Trimers trimers(const PairPotential& potential,
                                     const TrimerOptions& given = {},
                                     const Progress& progress = {}) {
    using namespace detail;
    const TrimerOptions options = validated(given);
    const PairOutline pair(potential, options.tolerance);
    const ReducedSystem system(potential, pair.range, pair.scattering_length(), options, progress);
    Trimers result = MethodChoice(system, options, pair.threshold(), pair.scattering_length())
                         .solve(options.method);

    keep_determined(potential, pair.threshold(), result);
    for (Level& level : result.levels) level.energy += 3 * potential.offset;
    if (pair.lowest.levels.empty()) return result;
    const Level& dimer = pair.lowest.levels.front();
    const bool exact = potential.variants.empty() && potential.offset == 0;
    const Dimers stated = exact ? pair.lowest : dimers(potential, {.levels = 1});
    if (!stated.levels.empty()) result.dimer = stated.levels.front();
    if (!result.converged()) return result;
    if (!pair.lowest.converged && dimer.error > -options.tolerance * dimer.energy)
        result.failure = "the dimer did not reach the tolerance";
    if (!result.more_levels && !pair.lowest.scattering_length &&
        result.levels.size() < options.states)
        result.failure =
            "the tail is too long to tell whether more levels lie just below the dimer";
    return result;
}

}  // namespace threebody::faddeev
