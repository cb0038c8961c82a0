#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/numerics/bisect.hpp>

namespace threebody::faddeev::detail {

/// The number of waves that follows this one: l = 0, 2, 4, 8, 12, 16, 22, 28, 36, ...
[[nodiscard]] inline Index more_waves(Index waves) {
    return waves < 3 ? waves + 1 : waves + std::max<Index>(2, (waves + 3) / 4);
}

/// The partial-wave series of an energy, and the extrapolation of its rest.
class WaveSeries {
public:
    /// Records the change from `before` to `after` waves.
    void add(Index before, Index after, double change) {
        steps_.push_back({static_cast<double>(before), static_cast<double>(after), change});
        if (steps_.size() < 2) return;
        const double expected = rest_ - change;
        rest_ = power_law_rest(steps_[steps_.size() - 2], steps_.back());
        // A power law is right for a cusp, and overshoots for a smooth potential. How well the last
        // step bore out its prediction tells which this is.
        error_ = steps_.size() < 3
                     ? std::max(std::abs(rest_), std::abs(change))
                     : std::max(std::abs(rest_ - expected), least_uncertainty * std::abs(rest_));
    }

    /// What all further waves are predicted to add.
    [[nodiscard]] double rest() const { return rest_; }

    /// The error of the energy with that rest added.
    [[nodiscard]] double error() const { return error_; }

private:
    /// No prediction of the rest is trusted to better than this share of it.
    static constexpr double least_uncertainty = 0.25;

    struct Step {
        double from;
        double to;
        double change;
    };

    /// Fits c / waves^p to two steps, with p from that of a jump to one that leaves no rest.
    [[nodiscard]] static double power_law_rest(const Step& first, const Step& second) {
        const auto fall = [](const Step& step, double p) {
            return std::pow(step.from, -p) - std::pow(step.to, -p);
        };
        constexpr double slowest = 2;
        constexpr double fastest = 20;
        constexpr double precision = 1e-3;
        const auto is_too_fast = [&](double p) {
            return !(std::abs(second.change) * fall(first, p) <
                     std::abs(first.change) * fall(second, p));
        };
        const double power = bisect(is_too_fast, {slowest, fastest}, precision).low;
        return second.change * std::pow(second.to, -power) / fall(second, power);
    }

    std::vector<Step> steps_;
    double rest_ = 0;
    double error_ = std::numeric_limits<double>::infinity();
};

}  // namespace threebody::faddeev::detail
