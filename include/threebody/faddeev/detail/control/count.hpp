#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <threebody/faddeev/detail/control/planner.hpp>
#include <threebody/faddeev/detail/control/state.hpp>
#include <threebody/faddeev/detail/deflation.hpp>

// As the energy rises, an eigenvalue of the kernel passes 1 at each level, so the eigenvalues above
// 1 count the levels below. The count takes nothing from the search for the levels.

namespace threebody::faddeev::detail {

/// The kernel's eigenvalues above 1 at an energy: all of them, or at least `enough`.
[[nodiscard]] inline LeadingModes<float> modes_above_one(const Equation& equation, double energy,
                                                         std::size_t enough, const Random& random) {
    const RoughMatrix scales = equation.scales(energy);
    return Deflation<float>([&](const Amplitudes& x) { return equation.kernel(x, scales); },
                            equation.plane().size(), krylov_limit(equation))
        .run(enough, random);
}

struct LevelCount {
    std::size_t levels;
    double margin;  ///< how far below 1 the next eigenvalue lies; 0 if there may be more levels
};

/// Counts levels on planes that it makes wide enough, each time from new random vectors.
class LevelCounter {
public:
    /// The problem must outlive it. Its core should be no higher than it must be: in a high core,
    /// the kernel has a crowd of eigenvalues just below 1. Without a planner, planes stay as given.
    LevelCounter(const Problem& problem, const std::optional<Planner>& planner)
        : problem_(&problem), planner_(planner) {}

    /// The levels up to the threshold, on a plane like this one: all, or at least `enough`.
    [[nodiscard]] LevelCount below_threshold(const Plane& near, std::size_t enough) {
        for (;;) {
            equation_.reset();
            equation_.emplace(*problem_, checked(planner_ ? planner_->for_counting(near) : near),
                              1);
            const LevelCount count = below(equation_->threshold(), enough);
            if (count.levels >= enough || !planner_ || !planner_->widen()) return count;
        }
    }

    /// The same up to an energy, on the last of those planes.
    [[nodiscard]] LevelCount below(double energy, std::size_t enough) {
        const LeadingModes<float> modes =
            modes_above_one(*equation_, energy, enough, Random(seed).stream(counts_++));
        const std::size_t levels = modes.above_one();
        return {levels, levels < modes.values.size() ? 1 - modes.values[levels] : 0};
    }

    /// Where no level is being followed, only finer planes with more waves can tell whether a count
    /// holds. Throws NotConverged if it keeps changing.
    [[nodiscard]] LevelCount confirmed(LevelCount count, std::size_t enough, Index most_waves) {
        constexpr int max_planes = 4;
        constexpr double safety = 1.5;  // the margin must be so many times its last fall
        constexpr Index max_added = 12;
        // Within this margin, a core's crowd may hide an eigenvalue that is on its way up, unless
        // there are plenty of waves.
        constexpr double crowd = 0.1;
        constexpr Index plenty = 18;
        if (!planner_) return count;
        for (int step = 0; step < max_planes; ++step) {
            const Index waves = equation_->plane().waves;
            const Plane next = finer(std::min(waves + std::min(waves + 2, max_added), most_waves));
            const LevelCount before = std::exchange(count, below_threshold(next, enough));
            if (std::min(count.levels, before.levels) >= enough) return count;
            const bool seen = count.margin > crowd || next.waves >= std::min(plenty, most_waves);
            if (seen && count.levels == before.levels &&
                count.margin >= safety * (before.margin - count.margin))
                return count;
        }
        throw NotConverged("a level is too close to the threshold to tell whether it is bound");
    }

    /// That of the last count.
    [[nodiscard]] const Equation& equation() const { return *equation_; }
    [[nodiscard]] const Planner& planner() const { return planner_.value(); }

    /// A plane to try after that one.
    [[nodiscard]] Plane finer(Index waves) const {
        return planner_ ? planner_->finer(equation_->plane(), waves) : equation_->plane();
    }

private:
    static constexpr std::uint64_t seed = 2;  ///< the search has another

    const Problem* problem_;
    std::optional<Planner> planner_;
    std::optional<Equation> equation_;
    std::uint64_t counts_ = 0;
};

}  // namespace threebody::faddeev::detail
