#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/equation.hpp>

namespace threebody::faddeev::detail {

/// Each Efimov state is this many times the size of the last, rounded up.
inline constexpr double efimov_factor = 23;

/// How many times the size of the lowest level a later one may be, as far as the plan allows for.
[[nodiscard]] inline double efimov_growth(std::size_t steps) {
    constexpr std::size_t planned_steps = 5;
    return std::pow(efimov_factor, static_cast<double>(std::min(steps, planned_steps)));
}

/// Throws NotConverged if the plane is too large.
[[nodiscard]] inline Plane checked(Plane plane) {
    constexpr Index max_unknowns = 1'500'000;  // they take under 2 GB
    constexpr Index max_nodes = 1500;          // an axis is diagonalised as a dense matrix
    if (plane.size() > max_unknowns || std::max(plane.x.size(), plane.y.size()) > max_nodes)
        throw NotConverged("the grid has reached its limit");
    return plane;
}

/// Chooses the first plane, and how far each plane extends. Energies are in units of hbar^2/m.
class Planner {
public:
    /// `scattering_length` is infinite for a potential of long range. `dimer` is the lowest
    /// two-body energy, or 0. The problem must outlive it. Throws if no mesh can follow its
    /// three-body force.
    Planner(const Problem& problem, double scattering_length, double dimer, std::size_t states)
        : pair_(problem.pair),
          force_(problem.three_body_shape),
          range_(std::max(pair_->range(), force_ ? force_->range() : 0)),
          scale_(std::clamp(dimer < 0 ? 1 / std::sqrt(-dimer) : std::abs(scattering_length), range_,
                            horizon * range_)),
          dimer_(dimer),
          view_(first_view * range_ * efimov_growth(states)),
          limit_(std::min(widest_level * scale_, horizon * range_)),
          long_range_(!pair_->falls_faster_than(3)),
          length_(std::min(detailed_scales * scale_, view_)),
          force_mesh_(force_ ? force_mesh(length_) : Edges{}) {}

    /// S-waves alone, unless stiff bonds hold the three in a triangle: then few waves would give
    /// quite other levels.
    [[nodiscard]] Index first_waves() const {
        constexpr double deep_dimer = 0.1;  // of the well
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

    /// A coarse plane on which to count the levels.
    [[nodiscard]] Plane first(Index most_waves) const {
        Edges x = pair_->mesh(Survey::Coordinate::pair, length_, first_ratio, pair_phase, dimer_);
        Edges y = pair_->mesh(Survey::Coordinate::spectator, length_, first_ratio, spectator_phase,
                              dimer_);
        if (force_) {
            x = finer_of(x, force_mesh_, pair_->pins());
            y = finer_of(y, force_mesh_, {});
        }
        return for_counting(
            {Axis(std::move(x)), Axis(std::move(y)), std::min(most_waves, first_waves())});
    }

    /// The plane with a fifth more elements.
    [[nodiscard]] Plane finer(const Plane& plane, Index waves) const {
        constexpr double factor = 1.2;
        const auto refine = [&](const Axis& axis, const Edges& pins) {
            return Axis(
                distribute(axis.edges(), std::vector(axis.edges().size() - 1, factor), pins));
        };
        return {refine(plane.x, pair_->pins()), refine(plane.y, {}), waves};
    }

    /// The plane, continued far enough to count the levels up to the threshold.
    [[nodiscard]] Plane for_counting(const Plane& plane) const {
        constexpr double dimer_decay = 16;
        // Elements grow by these ratios. Far from a dimer, a spectator's wave is a straight line.
        constexpr double ratio = 4;
        constexpr double straight_ratio = 8;
        const double y = std::min(view_, limit_);
        const double x =
            dimer_ < 0 && !long_range_
                ? std::min(y, std::max(range_, extent(dimer_) + dimer_decay / std::sqrt(-dimer_)))
                : y;
        const auto continued = [](const Axis& axis, double length, double growth) {
            return Axis(resized(axis.edges(), std::max(length, axis.length()), growth));
        };
        return {continued(plane.x, x, ratio),
                continued(plane.y, y, dimer_ < 0 ? straight_ratio : ratio), plane.waves};
    }

    /// Looks further out, if there is any room left.
    [[nodiscard]] bool widen() {
        constexpr double factor = 1e3;
        if (view_ >= limit_) return false;
        view_ *= factor;
        return true;
    }

    /// The plane, cut or continued to where it moves a level at this energy by much less than the
    /// tolerance.
    [[nodiscard]] Plane for_level(const Plane& plane, double energy, double threshold,
                                  double tolerance) const {
        constexpr double ratio = 3;
        constexpr double spare_decay = 7;
        constexpr double tail_share = 0.01;  // of the tolerance
        const double decay = spare_decay - std::log(tolerance) / 2;
        const double across = std::sqrt(-energy);
        const double along = std::sqrt(threshold - energy);
        // A spectator at y sees the other components at x = 0.87 y. So both decays guard the end of
        // x, and it must also reach as far as the spectator feels the tail of U.
        const double y = extent(energy - threshold) + decay / along;
        const double tail =
            long_range_ ? y : std::min(y, pair_->reach(-tail_share * tolerance * energy, 0));
        const double x = std::max(extent(energy) + 2 * decay / (across + along), tail);
        return {Axis(resized(plane.x.edges(), x, ratio)),
                Axis(resized(plane.y.edges(), std::max(x, y), ratio)), plane.waves};
    }

private:
    static constexpr double first_view = 30;     ///< ranges, for the lowest level
    static constexpr double widest_level = 1e4;  ///< in units of `scale_`
    static constexpr double detailed_scales = 3;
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

    /// Elements that follow W. It is constant on circles of the plane and is sampled at the nodes,
    /// so its detail at one radius needs small elements at all lesser x and y.
    [[nodiscard]] Edges force_mesh(double length) const {
        constexpr std::size_t panels_per_element = 2;
        constexpr double negligible = 1e-6;  // in radians squared
        constexpr double max_elements = 40;
        const Edges& panels = force_->panels();
        const double end = std::min(length, force_->reach(negligible));
        Edges guide(panels.begin(), std::ranges::lower_bound(panels, end));
        guide.push_back(end);
        std::vector<double> counts(guide.size() - 1);
        double size = std::numeric_limits<double>::infinity();
        for (std::size_t i = counts.size(); i-- > 0;) {
            if (i + panels_per_element < panels.size())
                size = std::min(size, panels[i + panels_per_element] - panels[i]);
            counts[i] = (guide[i + 1] - guide[i]) / std::min(size, length);
        }
        require(std::reduce(counts.begin(), counts.end()) < max_elements,
                "trimers: the three-body force has a jump, or a feature that is too narrow for its "
                "distance from R = 0");
        return finer_of(
            force_->mesh(Survey::Coordinate::spectator, length, first_ratio, pair_phase),
            distribute(guide, counts), {});
    }

    /// A mesh that is everywhere as fine as both, and as long as the first.
    [[nodiscard]] static Edges finer_of(const Edges& a, const Edges& b, const Edges& pins) {
        Edges guide;
        std::ranges::set_union(a, b, std::back_inserter(guide));
        std::erase_if(guide, [&](double edge) { return edge > a.back(); });
        const auto share = [](const Edges& mesh, double low, double high) {
            const auto above = std::ranges::lower_bound(mesh, high);
            if (above == mesh.end()) return 0.0;
            return above[-1] == 0 ? (high - low) / *above
                                  : std::log(high / low) / std::log(*above / above[-1]);
        };
        std::vector<double> counts;
        for (std::size_t i = 1; i < guide.size(); ++i)
            counts.push_back(
                std::max(share(a, guide[i - 1], guide[i]), share(b, guide[i - 1], guide[i])));
        return distribute(guide, counts, pins);
    }

    const Survey* pair_;
    const Survey* force_;  ///< of the three-body force, if there is one
    double range_;         ///< of both
    double scale_;         ///< the size of the dimer, or else the scattering length
    double dimer_;
    double view_;
    double limit_;
    bool long_range_;  ///< whether a distant spectator still feels the pair
    double length_;    ///< of the first mesh, before it is continued
    Edges force_mesh_;
};

}  // namespace threebody::faddeev::detail
