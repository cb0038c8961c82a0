#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/refinement.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

namespace detail {

/// Adds the levels with their wave functions and radii to the result, in these units.
inline void collect(const Refinement& refinement, double length, double energy, Trimers& result) {
    if (refinement.tracks().empty()) return;
    const auto plane = std::make_shared<const Plane>(refinement.plane());
    result.grid = {static_cast<int>(2 * (plane->waves - 1)),
                   static_cast<std::size_t>(plane->x.size()),
                   static_cast<std::size_t>(plane->y.size())};
    std::vector<Field<float>> fields;
    for (const Track& track : refinement.tracks()) {
        if (track.spurious) continue;
        const RoughMatrix coefficients = track.state.coefficients.cast<float>();
        fields.emplace_back(*plane, plane->wave(coefficients, 0).sum() < 0
                                        ? RoughMatrix(-coefficients)
                                        : coefficients);
        result.levels.push_back(
            {refinement.energy(track) * energy, refinement.error(track) * energy, 0});
    }
    std::vector<Profile> densities = profiles(*plane, fields, 1);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        result.waves.emplace_back(plane, std::move(fields[i]), std::move(densities[i]), length);
        result.levels[i].rms_radius = result.waves.back().rms_radius();
    }
}

}  // namespace detail

/// The bound levels of three identical bosons with L = 0. It chooses its own box, grids and waves,
/// and counts the levels to check that none is missed or found twice. A level that is more than
/// 1e4 times as large as the dimer, or as the scattering length without one, is not resolved.
[[nodiscard]] inline Trimers trimers(const PairPotential& potential,
                                     const TrimerOptions& options = {},
                                     const Progress& progress = {}) {
    using namespace detail;
    require(options.tolerance >= 1e-10 && options.tolerance <= 0.1,
            "trimers: the tolerance must lie in [1e-10, 0.1]");
    require(options.states >= 1 && options.states <= TrimerOptions::max_states,
            "trimers: the number of states must lie between 1 and the limit of ",
            TrimerOptions::max_states);
    const int l_max = options.l_max.value_or(0);
    require(l_max >= 0 && l_max <= TrimerOptions::max_l && l_max % 2 == 0,
            "trimers: l_max must be even, from 0 to the limit of ", TrimerOptions::max_l);
    const double tolerance = std::min(options.tolerance, 1e-3);

    Trimers result;
    const Survey outline(potential, pair_opacity);
    const Dimers pair =
        converge_pair(outline, {.tolerance = std::max(1e-2 * tolerance, 1e-11), .levels = 1});
    if (!pair.levels.empty()) result.dimer = pair.levels.front();

    // In units of the range, everything fits into single precision.
    const double length = std::exp2(std::round(std::log2(outline.range())));
    const double energy = potential.hbar2_over_m / (length * length);
    PairPotential reduced{[&](double r) { return potential.v(length * r) / energy; }, 1,
                          potential.knots};
    for (double& knot : reduced.knots) knot /= length;

    // A long scattering length magnifies any error of the potential, as far as the levels reach.
    const double scattering_length =
        pair.scattering_length.value_or(std::numeric_limits<double>::infinity()) / length;
    const double gain = std::clamp(
        std::abs(scattering_length) / 30, 1.0,
        std::pow(23.0, static_cast<double>(std::min<std::size_t>(options.states - 1, 5))));
    const double opacity = 1.5 - std::log(tolerance / gain) / 2;
    const Survey survey(reduced, opacity);
    double share = 0;
    Problem soft{&survey, {}, survey.reach(3e-4 * tolerance), [&] {
                     if (progress) progress(share);
                 }};
    if (options.three_body)
        soft.three_body = [&](double r) { return options.three_body(length * r) / energy; };
    // The energies need more of a core than the count does. Waves above l_max do not feel it, and
    // then the others fall in it only like a power.
    Problem problem = soft;
    std::optional<Survey> deeper;
    const double truncated = options.l_max ? std::cbrt(20 / tolerance) / (1 + l_max / 2.0) : 0;
    if (survey.has_core())
        problem.pair = &deeper.emplace(reduced, std::max(opacity + 3, truncated));
    const Planner planner(soft, scattering_length, result.dimer ? result.dimer->energy / energy : 0,
                          options.states);
    Refinement refinement(problem, soft, planner,
                          {tolerance, options.states,
                           options.l_max ? std::optional<Index>(l_max / 2 + 1) : std::nullopt});
    try {
        for (refinement.start(); refinement.step();) share += (1 - share) / 12;
    } catch (const Stalled& stalled) {
        result.failure = stalled.what();
    }
    collect(refinement, length, energy, result);
    result.more_levels = refinement.more_levels();
    if (result.converged() && !pair.converged && result.dimer &&
        result.dimer->error > -tolerance * result.dimer->energy)
        result.failure = "the dimer did not reach the tolerance";
    if (result.converged() && !result.more_levels && result.dimer && !pair.scattering_length &&
        result.levels.size() < options.states)
        result.failure =
            "the tail is too long to tell whether more levels lie just below the dimer";
    return result;
}

}  // namespace threebody::faddeev
