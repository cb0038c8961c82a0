#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include <threebody/score.hpp>
#include <threebody/search/grid_shape.hpp>

namespace threebody::search {

/// Numbers that vanish for the wanted potential, from its score and its three or more poles. They
/// should be smooth in both, and their count may vary. It is called from several threads.
using PoleResiduals =
    std::function<std::vector<double>(const Score<>&, std::span<const double> log_poles)>;

/// What a search looks for; by default a limit cycle.
struct Objective {
    PoleResiduals residuals{};          ///< if set, their norm is the loss, in place of LCLoss
    std::optional<double> tolerance{};  ///< of the loss; by default `loss_tolerance`

    /// Infinite under three poles, or if a residual is not finite.
    [[nodiscard]] double loss(const Score<>& score, std::span<const double> log_poles) const {
        if (!score.lc_loss) return INFINITY;
        if (!residuals) return *score.lc_loss;
        double squares = 0;
        for (const double residual : residuals(score, log_poles)) squares += residual * residual;
        return std::isnan(squares) ? INFINITY : std::sqrt(squares);
    }
};

/// The LCLoss below which a potential counts as a limit cycle: 1e-6, unless the grid is too coarse
/// for that. Steps of width h and phase phi displace each pole by a ripple of order h phi^3 gaps,
/// which cancels between poles that are a whole number of steps apart.
[[nodiscard]] inline double loss_tolerance(const GridShape& shape, const ScoreOptions<>& options) {
    using std::numbers::pi;
    const auto steps = static_cast<double>(shape.steps - 1);
    const double h = shape.log_range / steps;
    const double phase =
        std::hypot(pi * options.poles, options.channel.order() * shape.log_range) / steps;
    const double ripple =
        h * phase * phase * phase * std::abs(std::sin(pi * steps / options.poles)) / 20;
    return std::clamp(ripple, 1e-6, 1e-2);
}

}  // namespace threebody::search
