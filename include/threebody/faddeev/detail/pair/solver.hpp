#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>

#include <threebody/faddeev/detail/pair/equation.hpp>
#include <threebody/faddeev/dimer_types.hpp>
#include <threebody/numerics/parallel.hpp>

// The two-body equation on ever finer meshes, until its results settle.

namespace threebody::faddeev::detail {

/// A core is capped where a wave has fallen by this many e-folds, and its density to
/// rounding.
inline constexpr double pair_opacity = 20;

/// Rounding moves 1/a and a level's wave number by about this share of 1/range.
inline constexpr double pair_rounding = 1e-13;

[[nodiscard]] inline Edges pair_mesh(const AnalyzedPotential& analyzed, double length) {
    constexpr double growth = 2.5;  // from one element to the next, where the potential is weak
    constexpr double phase = 3;     // half a wave, which an element follows to about six digits
    return analyzed.mesh(AnalyzedPotential::Coordinate::pair, length, growth, phase);
}

/// The results on one mesh, without errors. With the `last_value` of a table, only the levels below
/// it are wanted. The levels of `coarse` serve as guesses.
[[nodiscard]] inline Dimers solve_pair(const AnalyzedPotential& analyzed,
                                       const PairEquation& equation, std::size_t most,
                                       std::optional<double> last_value, const Dimers& coarse,
                                       const Progress& progress) {
    constexpr double decay_lengths = 20;  // a level must die out over this many inside the mesh
    const double length = equation.axis().length();
    Dimers result;
    if (!last_value && analyzed.falls_faster_than(3)) {
        const auto [a, effective_range] = equation.scattering();
        result.scattering_length = std::abs(a) < max_ranges * analyzed.range()
                                       ? a
                                       : std::numeric_limits<double>::infinity();
        if (analyzed.falls_faster_than(5) && std::isfinite(effective_range))
            result.effective_range = effective_range;
    }
    const double ceiling = std::min(
        -std::pow(std::max(decay_lengths / length, 1 / (max_ranges * analyzed.range())), 2),
        last_value.value_or(0) / analyzed.hbar2_over_m());
    const auto count = static_cast<std::size_t>(equation.count_below(ceiling));
    result.levels.resize(std::min(count, most));
    // A tail below -1 / (4 r^2) binds infinitely many levels.
    const bool endless_tower =
        !result.scattering_length && analyzed(length) * length * length < -0.25;
    result.more_levels = count > most || endless_tower || last_value.has_value();
    parallel_for(
        result.levels.size(),
        [&](std::size_t i) {
            const double guess = i < coarse.levels.size()
                                     ? coarse.levels[i].energy / analyzed.hbar2_over_m()
                                     : -std::pow(analyzed.range(), -2);
            const auto [energy, distance] =
                equation.level(static_cast<Index>(i), ceiling, std::min(guess, ceiling));
            result.levels[i] = {energy * analyzed.hbar2_over_m(), 0, distance / 2};
        },
        progress);
    // Next to the threshold, rounding can make the count too high. The energies have far less of
    // it.
    std::erase_if(result.levels, [](const Level& level) { return level.energy >= 0; });
    return result;
}

/// The error of a scattering length a, given its error to first order. Far above the range, it is
/// 1/a that changes linearly, so a may pass through infinity.
[[nodiscard]] inline double widened_near_pole(double first_order, double length, double range) {
    const double to_pole = std::abs(length) + range * range / std::abs(length);
    return first_order < to_pole ? first_order / (1 - first_order / to_pole)
                                 : std::numeric_limits<double>::infinity();
}

/// Sets the errors of the finer result, and returns whether it has converged.
[[nodiscard]] inline bool compare_pairs(Dimers& fine, const Dimers& coarse,
                                        const AnalyzedPotential& analyzed, double tolerance) {
    const double range = analyzed.range();
    bool converged = fine.levels.size() == coarse.levels.size();
    for (std::size_t i = 0; i < fine.levels.size(); ++i) {
        Level& level = fine.levels[i];
        const double rounding =
            pair_rounding *
            (-level.energy + 2 * std::sqrt(-level.energy * analyzed.hbar2_over_m()) / range);
        const double change =
            std::abs(level.energy - (i < coarse.levels.size() ? coarse.levels[i].energy : 0));
        level.error = change + rounding;
        converged &= change <= -tolerance * level.energy + rounding;
    }
    if (!fine.scattering_length) return converged;
    // As an angle, the scattering length is regular at both zero and infinity.
    const auto angle = [&](const Dimers& pair) {
        return std::atan(pair.scattering_length.value_or(0) / range);
    };
    const double turn = std::abs(std::sin(angle(fine) - angle(coarse)));
    converged &= turn <= tolerance + 2 / max_ranges;
    const double a = *fine.scattering_length;
    fine.scattering_length_error =
        widened_near_pole((turn + pair_rounding) * (range + a * a / range), a, range);
    if (!fine.effective_range || !coarse.effective_range) return converged;
    constexpr double range_share = 1e-2;  // of the root of the tolerance, for the effective range
    return converged &&
           std::abs(*fine.effective_range - *coarse.effective_range) *
                   std::abs(std::sin(angle(fine))) <=
               std::sqrt(tolerance) * range_share * (range + std::abs(*fine.effective_range));
}

/// The results for `v` alone, without its offset and variants, and the last equation that gave
/// them.
struct PairSolution {
    Dimers dimers;
    std::optional<PairEquation> equation;
};

[[nodiscard]] inline PairSolution refine_pair(const AnalyzedPotential& analyzed,
                                              const DimerOptions& options,
                                              std::optional<double> last_value,
                                              const Progress& progress) {
    constexpr int most_meshes = 9;  // enough to resolve the rounding of every row of a table
    constexpr std::size_t most_elements = 200'000;
    constexpr double first_length = 1e3;  // ranges
    constexpr double halo_length = 100;   // scattering lengths: the size of the shallowest level
    constexpr double growth = 1.6;        // of the elements by which a mesh is continued
    double length = std::max(analyzed.panels().back(), first_length * analyzed.range());
    Edges edges = pair_mesh(analyzed, length);
    PairSolution solution;
    Dimers& result = solution.dimers;
    const auto needed_length = [&] {
        return halo_length *
               std::min(result.scattering_length.value_or(0), max_ranges * analyzed.range());
    };
    for (int step = 0; step < most_meshes && edges.size() < most_elements; ++step) {
        length = std::max(length, needed_length());
        edges = resized(step == 0 ? edges : halved(edges), length, growth);
        const PairEquation& equation = solution.equation.emplace(analyzed, edges);
        const Dimers coarse = std::exchange(
            result, solve_pair(analyzed, equation, options.states, last_value, result, progress));
        if (step > 0 && compare_pairs(result, coarse, analyzed, options.tolerance) &&
            edges.back() > needed_length() / 2)
            return solution;
    }
    result.failure = "the two-body results did not converge";
    return solution;
}

}  // namespace threebody::faddeev::detail
