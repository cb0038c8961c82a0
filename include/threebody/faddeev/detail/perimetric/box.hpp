#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>

#include <threebody/faddeev/detail/perimetric/lagrange_mesh.hpp>
#include <threebody/faddeev/detail/system/problem.hpp>

namespace threebody::faddeev::detail {

/// Chooses a perimetric grid from the forces alone, so that it has room for every shape that the
/// trimer can take at an energy, whether or not a level has been seen there.
class PerimetricBox {
public:
    struct Plan {
        double depth;  ///< of the shallowest level
        double decay;  ///< the box ends where that has fallen by exp(-decay)
                       /// If set, the box reaches from 0 to here, for a state at the threshold.
        double least_outer = 0;
    };

    /// `dimer` is the lowest two-body energy, or 0.
    PerimetricBox(const Problem& problem, double dimer)
        : dimer_(dimer), free_channel_(dimer < 0 && problem.pair->falls_faster_than(3)) {
        const AnalyzedPotential& pair = *problem.pair;
        const double binding = std::max(-dimer, 4 / (pair.range() * pair.range()));
        depth_ = std::clamp(-pair.bottom().u, 0.0, deepest_well * binding);
        scale_ = scale_per_radius * (depth_ > 0 ? pair.reach(depth_ / 2, 0) : pair.range());
        range_ = std::max(pair.range(), scale_);
        narrowest_ = pair.narrowest();
        double end = std::max(pair.reach(negligible * binding, 0), scale_);
        if (const AnalyzedPotential* force = problem.analyzed_three_body) {
            scale_ = std::min(scale_, scale_per_radius * force->range());
            range_ = std::max(range_, force->range());
            free_channel_ = free_channel_ && force->falls_faster_than(3);
            end = std::max(end, force->range());
        }
        const double step = std::asinh(2 * end / scale_) / (samples - 1);
        for (Index i = 0; i < samples; ++i)
            x_[i] = scale_ * std::sinh(step * static_cast<double>(i));
        find_floor(problem);
    }

    /// The range of all the forces.
    [[nodiscard]] double range() const { return range_; }

    /// A first guess at the depth of the highest of some levels below the threshold.
    [[nodiscard]] double likely_depth(std::size_t levels) const {
        // A quantum of vibration is twice the pair's zero-point energy, and there are three modes.
        const double deepest = dimer_ - floor_.minCoeff();
        const double excitation = 2 * (dimer_ + depth_) * std::cbrt(static_cast<double>(levels));
        return std::max({deepest - excitation, deepest / 4, 1 / (scale_ * scale_)});
    }

    /// Whether a distant particle and the dimer move freely.
    [[nodiscard]] bool has_free_channel() const { return free_channel_; }

    /// The length of a box that is mostly beyond the forces and the dimer.
    [[nodiscard]] double free_length() const {
        constexpr double sizes = 10;
        return sizes * std::max(range_, dimer_ < 0 ? 2 / std::sqrt(-dimer_) : 0);
    }

    /// The coarsest grid for a plan.
    [[nodiscard]] PerimetricGrid grid(const Plan& plan) const {
        const auto [depth, decay, least_outer] = plan;
        // The classically allowed values of x, and the WKB rate of decay outside them.
        const double energy = dimer_ - depth;
        const double least_excess = floor_.minCoeff() - energy;
        const auto is_allowed = [&](Index i) {
            return floor_[i] - energy <= std::max(0.0, least_excess);
        };
        const auto rate = [&](Index i) {
            return std::sqrt(std::max(floor_[i] - energy, 0.0) / free_metric);
        };
        Index low = 0;
        Index high = samples - 1;
        while (!is_allowed(low)) ++low;
        while (!is_allowed(high)) --high;
        for (double left = decay; low > 0 && left > 0; --low)
            left -= (x_[low] - x_[low - 1]) * (rate(low) + rate(low - 1)) / 2;
        double left = decay;
        for (; high + 1 < samples && left > 0; ++high)
            left -= (x_[high + 1] - x_[high]) * (rate(high) + rate(high + 1)) / 2;
        PerimetricGrid result{
            .inner = x_[low],
            .outer = x_[high] + std::max(left, 0.0) * std::sqrt(free_metric / depth),
            .scale = scale_};

        if (least_outer > 0)
            result = {.outer = std::max(result.outer, least_outer), .scale = scale_};

        // Two points for each wavelength where the motion is fastest, and more for a long tail.
        const double kinetic = std::max(0.0, 3 * (dimer_ + depth_) - least_excess);
        const double for_motion =
            spare_points + span(result) * (tail_points + scale_ * std::sqrt(kinetic / free_metric) /
                                                             std::numbers::pi);
        // A mesh that steps over the wall of a core or a well gives no idea of the levels.
        const double for_walls = span(result) * std::min(most_wall_points, scale_ / narrowest_);
        result.points = static_cast<std::size_t>(
            std::min(std::max(for_motion, for_walls), 2.0 * PerimetricGrid::max_points));
        return result;
    }

private:
    static constexpr Index samples = 128;
    /// In units of the dimer's energy: a singular tip of U counts only to this depth, and its tail
    /// only while it is above this size.
    static constexpr double deepest_well = 4;
    static constexpr double negligible = 1e-3;
    /// The mesh is even to about where U has lost half its depth.
    static constexpr double scale_per_radius = 1.2;
    static constexpr double spare_points = 5;
    static constexpr double tail_points = 3;        ///< for each factor e of the length
    static constexpr double most_wall_points = 12;  ///< the same

    /// The least energy at each x. A pair in its well counts with its zero-point energy, which
    /// makes this the threshold far out.
    void find_floor(const Problem& problem) {
        Matrix pairs(samples, samples);
        for (Index i = 0; i < samples; ++i) {
            for (Index j = 0; j <= i; ++j) {
                const double r = std::max((x_[i] + x_[j]) / 2, x_[1] / 4);
                pairs(i, j) = pairs(j, i) = std::max((*problem.pair)(r), dimer_);
            }
        }
        floor_.setConstant(samples, std::numeric_limits<double>::infinity());
        for (Index i = 0; i < samples; ++i) {
            for (Index j = 0; j < samples; ++j)
                floor_[i] = std::min(
                    floor_[i], pairs(i, j) + (pairs.col(i) + pairs.col(j)).head(j + 1).minCoeff());
        }
        // R is at least x / sqrt(6).
        double force = 0;
        for (Index i = samples; problem.three_body && i-- > 0;) {
            force = std::min(force, problem.three_body(x_[i] / std::sqrt(6.0)));
            floor_[i] += force;
        }
    }

    double dimer_;
    bool free_channel_;
    double depth_;  ///< of the pair's well
    double scale_;
    double range_;
    double narrowest_;            ///< the width of the narrowest feature of U
    Vector x_ = Vector(samples);  ///< samples of one coordinate
    Vector floor_;                ///< the least energy at each
};

}  // namespace threebody::faddeev::detail
