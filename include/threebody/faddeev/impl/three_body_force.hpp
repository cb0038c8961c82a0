#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>

#include <threebody/faddeev/three_body_force.hpp>
#include <threebody/numerics/checks.hpp>

namespace threebody::faddeev {

namespace detail {

/// The trimers with the three-body force of the options times a strength.
[[nodiscard]] inline TunedForce trimers_at_strength(const PairPotential& potential,
                                                    TrimerOptions options, double strength,
                                                    const Progress& progress) {
    options.three_body = [strength, force = options.three_body](double radius) {
        return strength * force(radius);
    };
    return {trimers(potential, options, numerics::unknown_stage_of(progress)), strength};
}

/// Keeps the trial strengths inside a bracket or, until there is one, within a growing stride.
class StrengthBracket {
public:
    explicit StrengthBracket(double first_stride) : stride_(first_stride) {}

    /// A level that lies too high has too much of the repulsive force.
    void narrow(double strength, bool too_high) { (too_high ? high_ : low_) = strength; }

    [[nodiscard]] bool is_closed() const { return std::isfinite(high_ - low_); }

    /// The strength to try after `last`, as near to the proposal as is safe.
    [[nodiscard]] double next(double last, double proposal) {
        if (is_closed())
            return proposal > low_ && proposal < high_ ? proposal : std::midpoint(low_, high_);
        constexpr double growth = 3;
        const double stride = std::exchange(stride_, growth * stride_);
        return std::clamp(proposal, last - stride, last + stride);
    }

private:
    double stride_;
    double low_ = -std::numeric_limits<double>::infinity();
    double high_ = std::numeric_limits<double>::infinity();
};

/// Newton's method for the strength, safeguarded by a bracket. The slope is that of Hellmann and
/// Feynman, and the first solves are coarse. The potential must be exact and go to 0; `threshold`
/// is its lowest dimer, or 0.
[[nodiscard]] inline TunedForce tune(const PairPotential& potential, const TrimerOptions& options,
                                     double threshold, double energy, std::size_t level,
                                     const Progress& progress) {
    constexpr int max_steps = 60;
    constexpr int max_open_steps = 12;  // before there is a bracket
    constexpr double coarse_tolerance = 1e-3;
    constexpr double near = 0.02;  // of the wanted depth; from there on, the full tolerance
    const double stride =
        potential.hbar2_over_m / std::pow(range(potential) / 4, 2) / options.three_body(0);
    numerics::require(stride > 0 && std::isfinite(stride),
                      "tune_three_body: the force must be positive at R = 0");
    StrengthBracket bracket(stride);
    double strength = 0;
    TunedForce found;
    TrimerOptions trial = options;
    trial.tolerance = std::max(options.tolerance, coarse_tolerance);
    for (int step = 0; step < max_steps; ++step) {
        found = trimers_at_strength(potential, trial, strength, progress);
        if (!found.converged()) return found;
        const bool bound = level < found.levels.size();
        const double excess = (bound ? found.levels[level].energy : threshold) - energy;
        const bool close = bound && std::abs(excess) < -0.5 * trial.tolerance * energy;
        if (close && trial.tolerance == options.tolerance) return found;
        if (close || (bound && std::abs(excess) < near * (threshold - energy)))
            trial.tolerance = options.tolerance;
        if (!bound || std::abs(excess) > found.levels[level].error)
            bracket.narrow(strength, excess > 0);
        if (!bracket.is_closed() && step > max_open_steps) break;

        // The wave number of the level is more nearly linear in the strength than its energy is.
        double proposal = -std::numeric_limits<double>::infinity();
        if (bound) {
            const double depth = threshold - found.levels[level].energy;
            proposal = strength + 2 * (depth - std::sqrt(depth * (threshold - energy))) /
                                      found.waves[level].mean(options.three_body);
        }
        strength = bracket.next(strength, proposal);
    }
    found.failure = "no strength of the three-body force gives this energy";
    return found;
}

}  // namespace detail

THREEBODY_HEAVY TunedForce tune_three_body(const PairPotential& potential,
                                           const TrimerOptions& options, double energy,
                                           std::size_t level, const Progress& progress) {
    using numerics::require;
    require(options.three_body && level < options.states,
            "tune_three_body: it needs a force, and a level among the states");
    const PairPotential bare{potential.v, potential.hbar2_over_m, potential.knots};
    const Dimers pair = dimers(bare, {.states = 1});
    const double threshold = pair.levels.empty() ? 0 : pair.levels.front().energy;
    const double offset = 3 * potential.offset;
    require(energy < threshold + offset && std::isfinite(energy),
            "tune_three_body: the energy must lie below the threshold, ", threshold + offset);
    TunedForce result = detail::tune(bare, options, threshold, energy - offset, level, progress);

    // Only the last solve needs a table's zero and errors.
    if (!potential.variants.empty() || offset != 0 || !potential.threshold_known()) {
        const Outcome tuning{result.failure};
        result = detail::trimers_at_strength(potential, options, result.strength, progress);
        if (!tuning.converged()) result.failure = tuning.failure;
    }
    numerics::report(progress, 1);
    return result;
}

}  // namespace threebody::faddeev
