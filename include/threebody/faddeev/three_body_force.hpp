#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <string>

#include <threebody/faddeev/trimer.hpp>

namespace threebody::faddeev {

namespace detail {

/// For a potential that goes to 0 and is exact, with its lowest dimer, or 0, as `threshold`.
[[nodiscard]] inline TunedForce tune(const PairPotential& potential, const TrimerOptions& options,
                                     double threshold, double energy, std::size_t level,
                                     const Progress& progress) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    double low = -infinity;
    double high = infinity;
    double stride = 0;
    TunedForce result{};
    TrimerOptions trial = options;
    trial.tolerance = std::max(options.tolerance, 1e-3);
    trial.three_body = [&](double radius) { return result.strength * options.three_body(radius); };
    for (int step = 0; step < 60; ++step) {
        result.trimers = trimers(potential, trial, progress);
        const Trimers& found = result.trimers;
        if (!found.converged()) return result;
        const bool bound = level < found.levels.size();
        const double excess = (bound ? found.levels[level].energy : threshold) - energy;
        const bool close = bound && std::abs(excess) < -0.5 * trial.tolerance * energy;
        if (close && trial.tolerance == options.tolerance) return result;
        if (close || (bound && std::abs(excess) < 0.02 * (threshold - energy)))
            trial.tolerance = options.tolerance;
        if (!bound || std::abs(excess) > found.levels[level].error)
            (excess > 0 ? high : low) = result.strength;

        // Newton's method, with Hellmann and Feynman's slope. The wave number of the level is more
        // nearly linear in the strength than its energy is.
        double next = std::numeric_limits<double>::quiet_NaN();
        if (bound) {
            const double depth = threshold - found.levels[level].energy;
            next = result.strength + 2 * (depth - std::sqrt(depth * (threshold - energy))) /
                                         found.waves[level].mean(options.three_body);
        }
        if (stride == 0)
            stride =
                potential.hbar2_over_m / std::pow(range(potential) / 4, 2) / options.three_body(0);
        require(stride > 0 && std::isfinite(stride),
                "tune_three_body: the force must be positive at R = 0");
        if (std::isfinite(high - low)) {
            result.strength = next > low && next < high ? next : std::midpoint(low, high);
        } else {
            if (step > 12) break;
            result.strength = std::clamp(bound ? next : -infinity, result.strength - stride,
                                         result.strength + stride);
            stride *= 3;
        }
    }
    result.trimers.failure = "no strength of the three-body force gives this energy";
    return result;
}

}  // namespace detail

/// Finds the factor on `options.three_body` that puts a level, counted from 0, at this energy, to
/// within the tolerance. The given force must be nowhere negative.
[[nodiscard]] inline TunedForce tune_three_body(const PairPotential& potential,
                                                const TrimerOptions& options, double energy,
                                                std::size_t level = 0,
                                                const Progress& progress = {}) {
    using numerics::require;
    require(options.three_body && level < options.states,
            "tune_three_body: it needs a force, and a level among the states");
    const PairPotential bare{potential.v, potential.hbar2_over_m, potential.knots};
    const Dimers pair = dimers(bare, {.levels = 1});
    const double threshold = pair.levels.empty() ? 0 : pair.levels.front().energy;
    const double offset = 3 * potential.offset;
    require(energy < threshold + offset && std::isfinite(energy),
            "tune_three_body: the energy must lie below the threshold, ", threshold + offset);
    TunedForce result = detail::tune(bare, options, threshold, energy - offset, level, progress);
    if (potential.variants.empty() && offset == 0 && potential.threshold_known()) return result;

    // Only the last solve needs a table's zero and errors.
    TrimerOptions tuned = options;
    tuned.three_body = [&](double radius) { return result.strength * options.three_body(radius); };
    const std::string failure = result.trimers.failure;
    result.trimers = trimers(potential, tuned, progress);
    if (!failure.empty()) result.trimers.failure = failure;
    return result;
}

}  // namespace threebody::faddeev
