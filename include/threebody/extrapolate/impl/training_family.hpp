#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <vector>

#include <threebody/extrapolate/detail/random_system.hpp>
#include <threebody/extrapolate/training_family.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/spacing.hpp>

namespace threebody::extrapolate {

namespace detail {

[[nodiscard]] inline double value_of(const faddeev::OscillatorLevel& level, Observable observable) {
    return observable == Observable::energy ? level.energy : level.rms_radius;
}

/// Evenly spaced frequencies around the optimal one, the same for each Nmax.
[[nodiscard]] inline Levels common_mesh(const RandomSystem& system, double optimum, int nmax,
                                        Random& random) {
    const double low = optimum * random.uniform(0.35, 0.85);
    const double high = optimum * log_uniform(random, 1.25, 3);
    return system.levels(numerics::spaced(low, high, 6 + random.index(10)), 2, nmax);
}

/// Evenly spaced ultraviolet cutoffs, as for an infrared study. A cutoff goes as the root of
/// (Nmax + offset) hw, so hw falls with Nmax, and may lie above the variational minimum at first.
[[nodiscard]] inline Levels moving_mesh(const RandomSystem& system, double optimum, int nmax,
                                        Random& random) {
    constexpr double least_hw = 2;
    const double offset = random.uniform(3, 9);
    const double least_square_cutoff = optimum * log_uniform(random, 0.5, 1.2) * (12 + offset);
    const std::size_t count = 9 + random.index(5);
    const std::vector<double> cutoff_ratios = numerics::spaced(1, random.uniform(1.5, 2), count);
    Levels table;
    for (int n = 4; n <= nmax; n += 2) {
        std::vector<double> mesh = cutoff_ratios;
        for (double& x : mesh) x = x * x * std::max(least_hw, least_square_cutoff / (n + offset));
        std::ranges::copy(system.levels(mesh, n, n), std::back_inserter(table));
    }
    return table;
}

/// One observable of the levels, rounded to three to six decimals as a published table is. The
/// change from `near_limit` to `limit` stands for the error of the limit.
[[nodiscard]] inline std::optional<SolvedTable> rounded_table(
    const Levels& levels, Observable observable, const faddeev::OscillatorLevel& near_limit,
    const faddeev::OscillatorLevel& limit, Random& random) {
    using Level = faddeev::OscillatorLevel;
    constexpr double error_margin = 30;
    const double exact = value_of(limit, observable);
    const double least_distance = error_margin * std::abs(value_of(near_limit, observable) - exact);
    const double scale = std::pow(10.0, static_cast<double>(3 + random.index(4)));
    std::vector<Point> points;
    for (auto first = levels.begin(); first != levels.end();) {
        const auto end = std::ranges::upper_bound(levels, first->nmax, {}, &Level::nmax);
        const Level best = *std::ranges::min_element(first, end, {}, &Level::energy);
        // An error of the limit that the rounding hides does no harm.
        if (std::abs(value_of(best, observable) - exact) + 3 / scale < least_distance) break;
        for (; first != end; ++first)
            points.push_back({first->nmax, first->hbar_omega,
                              std::round(value_of(*first, observable) * scale) / scale});
        // Beyond this, the table would only repeat its last digit.
        if (best.energy - limit.energy < 0.3 / scale) break;
    }
    if (points.empty() || points.back().nmax < points.front().nmax + 4) return std::nullopt;
    return SolvedTable{{points, observable}, exact};
}

[[nodiscard]] inline Interaction random_interaction(Random random) {
    const std::optional<RandomSystem> system = RandomSystem::draw(random);
    if (!system) return {};
    const double optimum = best_frequency(*system, 12, 8, 60);
    const faddeev::OscillatorLevel near_limit = system->converged_level(0.8);
    const faddeev::OscillatorLevel limit = system->converged_level();
    // In published tables, only two bodies reach a large Nmax.
    int nmax = 22;
    if (system->is_dimer) nmax = random.uniform() < 0.5 ? 30 : 64;
    Interaction result{{}, {}, system->clusters.size() > 1};
    for (const auto mesh : {common_mesh, moving_mesh}) {
        const Levels levels = mesh(*system, optimum, nmax, random);
        if (const auto table = rounded_table(levels, Observable::energy, near_limit, limit, random))
            result.energies.push_back(*table);
        if (const auto table = rounded_table(levels, Observable::radius, near_limit, limit, random))
            result.radii.push_back(*table);
    }
    return result;
}

}  // namespace detail

THREEBODY_HEAVY std::vector<Interaction> training_family(std::size_t first, std::size_t count,
                                                         const Progress& progress) {
    std::vector<Interaction> family(count);
    numerics::parallel_for(
        count,
        [&](std::size_t i) { family[i] = detail::random_interaction(Random(0).stream(first + i)); },
        progress);
    return family;
}

THREEBODY_HEAVY SolvedTable baker_table(Observable observable) {
    const auto levels = [](const std::vector<double>& frequencies, int least_nmax, int nmax) {
        const auto force = [](double r) { return -51.5 * std::exp(-r * r / (1.6 * 1.6)); };
        return faddeev::oscillator_levels(force, detail::nucleon_hbar2_over_m, frequencies,
                                          {.nmax = nmax, .least_nmax = least_nmax});
    };
    std::vector<Point> points;
    for (const faddeev::OscillatorLevel& level : levels(numerics::spaced(10, 30, 9), 2, 18))
        points.push_back({level.nmax, level.hbar_omega, detail::value_of(level, observable)});
    return {{points, observable}, detail::value_of(levels({20}, 80, 80).front(), observable)};
}

}  // namespace threebody::extrapolate
