#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/equation.hpp>

namespace threebody::faddeev::detail {

/// Chooses how far a plane extends. Energies are in units of hbar^2/m.
class Planner {
public:
    /// `scattering_length` is infinite for a potential of long range. `dimer` is the lowest
    /// two-body energy, or 0. The problem must outlive it.
    Planner(const Problem& problem, double scattering_length, double dimer, std::size_t states)
        : problem_(&problem),
          survey_(problem.pair),
          scale_(dimer < 0 ? std::max(1 / std::sqrt(-dimer), survey_->range())
                           : std::clamp(std::abs(scattering_length), survey_->range(),
                                        horizon * survey_->range())),
          dimer_(dimer),
          // Each Efimov state is 22.7 times the size of the last.
          view_(30 * survey_->range() *
                std::pow(23.0, static_cast<double>(std::min<std::size_t>(states, 5)))),
          limit_(std::min(1e4 * scale_, horizon * survey_->range())),
          long_range_(!survey_->falls_faster_than(3)) {}

    /// A coarse plane on which to count the levels. It has S-waves alone, unless stiff bonds hold
    /// the three in a triangle: then few waves would give quite other levels.
    [[nodiscard]] Plane first(Index most_waves) const {
        const auto [bond, bottom] = survey_->bottom();
        const double stiffness =
            dimer_ < 0.1 * bottom ? bond * std::sqrt(std::abs(dimer_ - bottom)) : 0;
        const Index waves =
            std::min(most_waves, 1 + static_cast<Index>(std::min(2.5 * stiffness, 50.0)));
        const double length = std::min(3 * scale_, view_);
        return for_counting(
            {Axis(survey_->mesh(Survey::Coordinate::pair, length, 3.5, 4, dimer_)),
             Axis(survey_->mesh(Survey::Coordinate::spectator, length, 3.5, 2.5, dimer_)), waves});
    }

    /// The plane, continued far enough to count the levels up to the threshold.
    [[nodiscard]] Plane for_counting(const Plane& plane) const {
        const double y = std::min(view_, limit_);
        const double x =
            dimer_ < 0 && !long_range_ ? std::min(y, extent(dimer_) + 16 / std::sqrt(-dimer_)) : y;
        const auto continued = [](const Axis& axis, double length, double ratio) {
            return Axis(resized(axis.edges(), std::max(length, axis.length()), ratio));
        };
        return {continued(plane.x, x, 4), continued(plane.y, y, dimer_ < 0 ? 8 : 4), plane.waves};
    }

    /// Looks further out, if there is any room left.
    [[nodiscard]] bool widen() {
        if (view_ >= limit_) return false;
        view_ *= 1e3;
        return true;
    }

    /// The plane, cut or continued to where a level at this energy has fallen by exp(-decay).
    [[nodiscard]] Plane for_level(const Plane& plane, double energy, double threshold,
                                  double decay) const {
        const double across = std::sqrt(-energy);
        const double along = std::sqrt(threshold - energy);
        // A spectator at y sees the other components at x = 0.87 y, so both decays guard the end of
        // x.
        const double x = extent(energy) + 2 * decay / (across + along);
        const double y = extent(energy - threshold) + decay / along;
        return {Axis(resized(plane.x.edges(), long_range_ ? std::max(x, y) : x, 3)),
                Axis(resized(plane.y.edges(), std::max(x, y), 3)), plane.waves};
    }

private:
    /// Beyond it, the potentials are small against this energy.
    [[nodiscard]] double extent(double energy) const {
        double radius = survey_->reach(-energy / 10, 0);
        for (int step = -8; problem_->three_body && step < 60; ++step) {
            const double hyperradius = survey_->range() * std::exp2(step / 2.0);
            if (std::abs(problem_->three_body(hyperradius)) > -energy / 10)
                radius = std::max(radius, 1.5 * hyperradius);
        }
        return 2 * radius;
    }

    const Problem* problem_;
    const Survey* survey_;
    double scale_;  ///< the size of the dimer, or else the scattering length
    double dimer_;
    double view_;
    double limit_;
    bool long_range_;  ///< whether a distant spectator still feels the pair
};

}  // namespace threebody::faddeev::detail
