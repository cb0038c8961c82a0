#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/basis/jacobi_grid.hpp>
#include <threebody/faddeev/detail/system/problem.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::faddeev::detail {

/// Each Efimov state is this many times the size of the last, rounded up.
inline constexpr double efimov_factor = 23;

/// The ratio of the sizes of two levels that are so many steps apart in an Efimov tower. The first
/// grid allows for only a few steps.
[[nodiscard]] inline double efimov_growth(std::size_t steps) {
    constexpr std::size_t planned_steps = 5;
    return std::pow(efimov_factor, static_cast<double>(std::min(steps, planned_steps)));
}

/// Throws NotConverged if the grid is too large.
[[nodiscard]] inline JacobiGrid checked(JacobiGrid grid) {
    constexpr Index max_unknowns = 1'500'000;  // they take under 2 GB
    constexpr Index max_nodes = 1500;          // an axis is diagonalised as a dense matrix
    if (grid.size() > max_unknowns || std::max(grid.x.size(), grid.y.size()) > max_nodes)
        throw NotConverged("the grid has reached its limit");
    return grid;
}

/// Chooses the first grid, and how far each grid extends. Energies are in units of hbar^2/m.
class GridPlanner {
public:
    /// `scattering_length` is infinite for a potential of long range. `dimer` is the lowest
    /// two-body energy, or 0. The problem must outlive it. Throws if no mesh can follow its
    /// three-body force.
    GridPlanner(const Problem& problem, double scattering_length, double dimer, std::size_t states)
        : pair_(problem.pair),
          force_(problem.analyzed_three_body),
          range_(std::max(pair_->range(), force_ ? force_->range() : 0)),
          scale_(std::clamp(dimer < 0 ? 1 / std::sqrt(-dimer) : std::abs(scattering_length), range_,
                            max_ranges * range_)),
          dimer_(dimer),
          count_length_(lowest_level_ranges * range_ * efimov_growth(states)),
          limit_(std::min(widest_level * scale_, max_ranges * range_)),
          long_range_(!pair_->falls_faster_than(3)),
          length_(std::min(detailed_scales * scale_, count_length_)),
          force_mesh_(force_ ? force_mesh(length_) : Edges{}) {}

    /// The number of waves to start with: the S-wave alone, unless stiff bonds hold the three in a
    /// triangle, whose levels few waves would get quite wrong.
    [[nodiscard]] Index first_waves() const {
        constexpr double deep_dimer = 0.1;  // of the depth of the well
        constexpr double waves_per_stiffness = 2.5;
        constexpr double most = 50;
        const auto [bond, bottom] = pair_->bottom();
        // The length of a bond over its zero-point spread.
        const double stiffness =
            dimer_ < deep_dimer * bottom ? bond * std::sqrt(std::abs(dimer_ - bottom)) : 0;
        return 1 + static_cast<Index>(std::min(waves_per_stiffness * stiffness, most));
    }

    /// A particle within the range of a small dimer feels it through waves up to about the ratio of
    /// their sizes. With fewer, the highest levels may be missing.
    [[nodiscard]] Index waves_for_tails() const {
        return static_cast<Index>(std::sqrt(-dimer_) * pair_->range() / 2);
    }

    /// A coarse grid on which to count the levels.
    [[nodiscard]] JacobiGrid first(Index most_waves) const {
        Edges x = pair_->mesh(AnalyzedPotential::Coordinate::pair, length_, first_ratio, pair_phase,
                              dimer_);
        Edges y = pair_->mesh(AnalyzedPotential::Coordinate::spectator, length_, first_ratio,
                              spectator_phase, dimer_);
        if (force_) {
            x = finer_of(x, force_mesh_, pair_->jumps());
            y = finer_of(y, force_mesh_, {});
        }
        return for_counting(
            {Axis(std::move(x)), Axis(std::move(y)), std::min(most_waves, first_waves())});
    }

    /// The grid with a fifth more elements.
    [[nodiscard]] JacobiGrid finer(const JacobiGrid& grid, Index waves) const {
        constexpr double factor = 1.2;
        const auto refine = [&](const Axis& axis, const Edges& fixed) {
            return Axis(
                distribute(axis.edges(), std::vector(axis.edges().size() - 1, factor), fixed));
        };
        return {refine(grid.x, pair_->jumps()), refine(grid.y, {}), waves};
    }

    /// The grid, continued far enough to count the levels up to the threshold.
    [[nodiscard]] JacobiGrid for_counting(const JacobiGrid& grid) const {
        constexpr double dimer_decay = 16;  // e-folds of its wave
        // Elements grow by these ratios. Far from a dimer, a spectator's wave is a straight line.
        constexpr double ratio = 4;
        constexpr double straight_ratio = 8;
        const double y = std::min(count_length_, limit_);
        const double x =
            dimer_ < 0 && !long_range_
                ? std::min(y, std::max(range_, extent(dimer_) + dimer_decay / std::sqrt(-dimer_)))
                : y;
        const auto continued = [](const Axis& axis, double length, double growth) {
            return Axis(resized(axis.edges(), std::max(length, axis.length()), growth));
        };
        return {continued(grid.x, x, ratio),
                continued(grid.y, y, dimer_ < 0 ? straight_ratio : ratio), grid.waves};
    }

    /// Lets `for_counting` reach further out. Returns false if it is at its limit.
    [[nodiscard]] bool widen() {
        constexpr double factor = 1e3;
        if (count_length_ >= limit_) return false;
        count_length_ *= factor;
        return true;
    }

    /// The grid, cut or continued to where it moves a level at this energy by much less than the
    /// tolerance.
    [[nodiscard]] JacobiGrid for_level(const JacobiGrid& grid, double energy, double threshold,
                                       double tolerance) const {
        constexpr double ratio = 3;
        constexpr double spare_decay = 7;    // e-folds
        constexpr double tail_share = 0.01;  // of the tolerance
        const double decay = spare_decay - std::log(tolerance) / 2;
        // The wave numbers with which the level falls off towards break-up, and towards a dimer.
        const double breakup = std::sqrt(-energy);
        const double escape = std::sqrt(threshold - energy);
        // A spectator at y sees the other components at x = 0.87 y. So both decays damp the end of
        // x, and it must also reach as far as the spectator feels the tail of U.
        const double y = extent(energy - threshold) + decay / escape;
        const double tail =
            long_range_ ? y : std::min(y, pair_->reach(-tail_share * tolerance * energy, 0));
        const double x = std::max(extent(energy) + 2 * decay / (breakup + escape), tail);
        return {Axis(resized(grid.x.edges(), x, ratio)),
                Axis(resized(grid.y.edges(), std::max(x, y), ratio)), grid.waves};
    }

private:
    static constexpr double lowest_level_ranges = 30;  ///< the length that the lowest level needs
    static constexpr double widest_level = 1e4;        ///< in units of `scale_`
    static constexpr double detailed_scales = 3;       ///< the same, for the first mesh
    // The first elements grow by this ratio, and span these phases.
    static constexpr double first_ratio = 3.5;
    static constexpr double pair_phase = 4;
    static constexpr double spectator_phase = 2.5;

    /// Beyond it, the potentials are small against this energy.
    [[nodiscard]] double extent(double energy) const {
        constexpr double small = 0.1;
        return 2 * std::max(pair_->reach(-small * energy, 0),
                            force_ ? force_->reach(-small * energy, 0) : 0);
    }

    /// Elements that follow W. It is constant on circles of the grid and is sampled at the nodes,
    /// so its detail at one radius needs small elements at all lesser x and y.
    [[nodiscard]] Edges force_mesh(double length) const {
        constexpr std::size_t panels_per_element = 2;
        constexpr double negligible = 1e-6;  // in radians squared
        constexpr double max_elements = 40;
        const Edges& panels = force_->panels();
        const double end = std::min(length, force_->reach(negligible));
        Edges background(panels.begin(), std::ranges::lower_bound(panels, end));
        background.push_back(end);
        std::vector<double> counts(background.size() - 1);
        double size = std::numeric_limits<double>::infinity();
        for (std::size_t i = counts.size(); i-- > 0;) {
            if (i + panels_per_element < panels.size())
                size = std::min(size, panels[i + panels_per_element] - panels[i]);
            counts[i] = (background[i + 1] - background[i]) / std::min(size, length);
        }
        require(std::reduce(counts.begin(), counts.end()) < max_elements,
                "trimers: the three-body force has a jump, or a feature that is too narrow for its "
                "distance from R = 0");
        return finer_of(
            force_->mesh(AnalyzedPotential::Coordinate::spectator, length, first_ratio, pair_phase),
            distribute(background, counts), {});
    }

    /// A mesh that is everywhere as fine as both, and as long as the first.
    [[nodiscard]] static Edges finer_of(const Edges& a, const Edges& b, const Edges& fixed) {
        Edges background;
        std::ranges::set_union(a, b, std::back_inserter(background));
        std::erase_if(background, [&](double edge) { return edge > a.back(); });
        const auto share = [](const Edges& mesh, double low, double high) {
            const auto above = std::ranges::lower_bound(mesh, high);
            if (above == mesh.end()) return 0.0;
            return above[-1] == 0 ? (high - low) / *above
                                  : std::log(high / low) / std::log(*above / above[-1]);
        };
        std::vector<double> counts;
        for (std::size_t i = 1; i < background.size(); ++i)
            counts.push_back(std::max(share(a, background[i - 1], background[i]),
                                      share(b, background[i - 1], background[i])));
        return distribute(background, counts, fixed);
    }

    const AnalyzedPotential* pair_;
    const AnalyzedPotential* force_;  ///< the three-body force, if there is one
    double range_;                    ///< of both
    double scale_;                    ///< the size of the dimer, or else the scattering length
    double dimer_;                    ///< its energy, or 0
    double count_length_;             ///< how far the count looks for levels
    double limit_;                    ///< of that
    bool long_range_;                 ///< whether a distant spectator still feels the pair
    double length_;                   ///< of the first mesh, before it is continued
    Edges force_mesh_;
};

}  // namespace threebody::faddeev::detail
