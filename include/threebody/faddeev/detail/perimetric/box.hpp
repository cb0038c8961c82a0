#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>

#include <threebody/faddeev/detail/perimetric/lagrange_mesh.hpp>
#include <threebody/faddeev/detail/problem.hpp>

namespace threebody::faddeev::detail {

/// Chooses a perimetric grid from the forces alone, so that it has room for every shape that the
/// trimer can take at an energy, whether or not a level has been seen there.
class PerimetricBox {
public:
    struct Plan {
        double depth;            ///< of the shallowest level
        double decay;            ///< the box ends where that has fallen by exp(-decay)
        double least_outer = 0;  ///< if set, the box is for a state at the threshold too
    };

    /// `dimer` is the lowest two-body energy, or 0.
    PerimetricBox(const Problem& problem, double dimer)
        : dimer_(dimer), free_channel_(dimer < 0 && problem.pair->falls_faster_than(3)) {
        const Survey& pair = *problem.pair;
        const double binding = std::max(-dimer, 4 / (pair.range() * pair.range()));
        depth_ = std::clamp(-pair.bottom().u, 0.0, deepest_well * binding);
        scale_ = scale_per_radius * (depth_ > 0 ? pair.reach(depth_ / 2, 0) : pair.range());
        range_ = std::max(pair.range(), scale_);
        narrowest_ = pair.narrowest();
        double end = std::max(pair.reach(negligible * binding, 0), scale_);
        if (const Survey* force = problem.three_body_shape) {
            scale_ = std::min(scale_, scale_per_radius * force->range());
            range_ = std::max(range_, force->range());
            free_channel_ = free_channel_ && force->falls_faster_than(3);
            end = std::max(end, force->range());
        }
        x_ = scale_ * Eigen::ArrayXd::LinSpaced(samples, 0, std::asinh(2 * end / scale_)).sinh();
        find_floor(problem);
    }

    /// Of all the forces.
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
        const Eigen::ArrayXd excess = floor_ - (dimer_ - depth);
        const Eigen::ArrayXd rate = (excess.max(0) / free_metric).sqrt();
        const Eigen::Array<bool, Eigen::Dynamic, 1> allowed =
            excess <= std::max(0.0, excess.minCoeff());
        Index low = 0;
        Index high = samples - 1;
        while (!allowed[low]) ++low;
        while (!allowed[high]) --high;
        for (double left = decay; low > 0 && left > 0; --low)
            left -= (x_[low] - x_[low - 1]) * (rate[low] + rate[low - 1]) / 2;
        double left = decay;
        for (; high + 1 < samples && left > 0; ++high)
            left -= (x_[high + 1] - x_[high]) * (rate[high] + rate[high + 1]) / 2;
        PerimetricGrid result{
            .inner = x_[low],
            .outer = x_[high] + std::max(left, 0.0) * std::sqrt(free_metric / depth),
            .scale = scale_};

        if (least_outer > 0)
            result = {.outer = std::max(result.outer, least_outer), .scale = scale_};

        // Two points for each wavelength where the motion is fastest, and more for a long tail.
        const double kinetic = std::max(0.0, 3 * (dimer_ + depth_) - excess.minCoeff());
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
    /// In units of the binding energy: a singular tip of U counts only so far, and its tail to
    /// there.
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
        Eigen::ArrayXXd pairs(samples, samples);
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
    double narrowest_;  ///< feature of U
    Eigen::ArrayXd x_;
    Eigen::ArrayXd floor_;
};

}  // namespace threebody::faddeev::detail
