#pragma once

#include <algorithm>
#include <cstddef>

#include <threebody/faddeev/detail/system/method_choice.hpp>
#include <threebody/faddeev/detail/system/options.hpp>
#include <threebody/faddeev/detail/system/pair_properties.hpp>
#include <threebody/faddeev/trimer.hpp>

namespace threebody::faddeev {

namespace detail {

/// Leaves out the levels that depend on a threshold which a table does not give.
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

/// Why levels that have met the tolerance may still be wrong or incomplete, or nothing.
[[nodiscard]] inline const char* failure_from_pair(const Dimers& pair, const Trimers& found,
                                                   const TrimerOptions& options) {
    const Level& dimer = pair.levels.front();
    if (!found.more_levels && !pair.scattering_length && found.levels.size() < options.states)
        return "the tail is too long to tell whether more levels lie just below the dimer";
    if (!pair.converged() && dimer.error > -options.tolerance * dimer.energy)
        return "the dimer did not reach the tolerance";
    return "";
}

}  // namespace detail

THREEBODY_HEAVY Trimers trimers(const PairPotential& potential, const TrimerOptions& options,
                                const Progress& progress) {
    using namespace detail;
    const TrimerOptions used = validated(options);
    const PairProperties pair(potential, used.tolerance);
    const ReducedSystem system(potential, pair.range, pair.scattering_length(), used, progress);
    Trimers result =
        MethodChoice(system, used, pair.threshold(), pair.scattering_length()).solve(used.method);

    keep_determined(potential, pair.threshold(), result);
    for (Level& level : result.levels) level.energy += 3 * potential.offset;
    if (!pair.lowest.levels.empty()) {
        const bool exact = potential.variants.empty() && potential.offset == 0;
        const Dimers stated =
            exact ? pair.lowest : dimers(potential, {.states = 1}, unknown_stage_of(progress));
        if (!stated.levels.empty()) result.dimer = stated.levels.front();
        if (result.converged()) result.failure = failure_from_pair(pair.lowest, result, used);
    }
    report(progress, 1);
    return result;
}

}  // namespace threebody::faddeev
