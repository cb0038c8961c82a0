#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <threebody/faddeev/detail/control/deflation.hpp>
#include <threebody/faddeev/detail/control/planner.hpp>
#include <threebody/faddeev/detail/control/state.hpp>

// As the energy rises, an eigenvalue of the kernel passes 1 at each level, so the eigenvalues above
// 1 count the levels below. The count is independent of the search for the levels.
//
// Inside a high repulsive core, the equation only asks the three components to cancel, which many
// functions do. They give the kernel a dense cluster of eigenvalues just below 1, the core modes,
// among which a rising eigenvalue is hard to see.

namespace threebody::faddeev::detail {

/// The kernel's eigenvalues above 1 at an energy: all of them, or at least `enough`.
[[nodiscard]] inline LeadingModes<float> modes_above_one(const FaddeevEquation& equation,
                                                         double energy, std::size_t enough,
                                                         const Random& random) {
    const Amplitudes scales = equation.scales(energy);
    return Deflation<float>([&](const Amplitudes& x) { return equation.kernel(x, scales); },
                            equation.grid().size(), krylov_limit(equation))
        .run(enough, random);
}

struct LevelCount {
    std::size_t levels;
    double margin;  ///< how far below 1 the next eigenvalue lies; 0 if there may be more levels
};

/// Counts levels on grids that it makes wide enough, each time from new random vectors.
class LevelCounter {
public:
    /// The problem must outlive it. Its core should be capped as low as possible, which keeps the
    /// core modes away from 1. Without a planner, grids stay as given.
    LevelCounter(const Problem& problem, const std::optional<GridPlanner>& planner)
        : problem_(&problem), planner_(planner) {}

    /// The levels up to the threshold, on a grid like this one: all, or at least `enough`.
    [[nodiscard]] LevelCount below_threshold(const JacobiGrid& near, std::size_t enough) {
        for (;;) {
            equation_.reset();
            equation_.emplace(*problem_, checked(planner_ ? planner_->for_counting(near) : near),
                              1);
            const LevelCount count = below(equation_->threshold(), enough);
            if (count.levels >= enough || !planner_ || !planner_->widen()) return count;
        }
    }

    /// The same up to an energy, on the last of those grids.
    [[nodiscard]] LevelCount below(double energy, std::size_t enough) {
        const LeadingModes<float> modes =
            modes_above_one(*equation_, energy, enough, Random(seed).stream(counts_++));
        const std::size_t levels = modes.above_one();
        return {levels, levels < modes.values.size() ? 1 - modes.values[levels] : 0};
    }

    /// Repeats a count on finer grids with more waves, until it holds. That is the only check where
    /// no level is being converged. Throws NotConverged if it keeps changing.
    [[nodiscard]] LevelCount confirmed(LevelCount count, std::size_t enough, Index most_waves) {
        constexpr int max_grids = 4;
        constexpr double safety = 1.5;   // the margin must be so many times its last decrease
        constexpr Index max_added = 12;  // waves, from one grid to the next
        // Within this margin, the core modes may hide an eigenvalue that more waves would lift
        // above 1, unless there are plenty of waves already.
        constexpr double core_margin = 0.1;
        constexpr Index plenty = 18;
        if (!planner_) return count;
        for (int step = 0; step < max_grids; ++step) {
            const Index waves = equation_->grid().waves;
            const JacobiGrid next =
                finer(std::min(waves + std::min(waves + 2, max_added), most_waves));
            const LevelCount before = std::exchange(count, below_threshold(next, enough));
            if (std::min(count.levels, before.levels) >= enough) return count;
            const bool visible =
                count.margin > core_margin || next.waves >= std::min(plenty, most_waves);
            if (visible && count.levels == before.levels &&
                count.margin >= safety * (before.margin - count.margin))
                return count;
        }
        throw NotConverged("a level is too close to the threshold to tell whether it is bound");
    }

    /// The equation of the last count.
    [[nodiscard]] const FaddeevEquation& equation() const { return *equation_; }
    [[nodiscard]] const GridPlanner& planner() const { return planner_.value(); }

    /// A grid to try after that of the last count.
    [[nodiscard]] JacobiGrid finer(Index waves) const {
        return planner_ ? planner_->finer(equation_->grid(), waves) : equation_->grid();
    }

private:
    static constexpr std::uint64_t seed = 2;  ///< it differs from that of the search

    const Problem* problem_;
    std::optional<GridPlanner> planner_;
    std::optional<FaddeevEquation> equation_;
    std::uint64_t counts_ = 0;
};

}  // namespace threebody::faddeev::detail
