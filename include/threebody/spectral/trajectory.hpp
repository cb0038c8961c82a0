#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <threebody/numerics/outcome.hpp>
#include <threebody/spectral/model.hpp>

namespace threebody::spectral {

struct Point {
    double scale;
    Couplings couplings;  ///< dimensionful
    double z = 1;
    double eta = 0;
};

/// It has `converged()` unless its status is `undefined` or `unconverged`.
struct Trajectory : Outcome {
    Status status;
    std::vector<Point> points;  ///< the start and every step; empty if the status is `undefined`
};

/// The end of a trajectory, without its points.
struct Ending : Outcome {
    Status status;
    double leading;  ///< the dimensionful u2 or kappa if the end was reached, otherwise NaN
    double error;    ///< a generous estimate for `leading`; 0 if it is as exact as from `flow`
};

[[nodiscard]] inline Ending ending(const Trajectory& trajectory) {
    const bool arrived = trajectory.status == Status::reached_end;
    return {{trajectory.failure},
            trajectory.status,
            arrived ? trajectory.points.back().couplings.leading : NAN,
            0};
}

enum class Phase : std::uint8_t { symmetric, broken };

/// Symmetric if u2 ends positive or kappa is restored to 0. Nothing for a flow that is singular,
/// has failed, or ends at u2 = 0.
[[nodiscard]] inline std::optional<Phase> phase(Scheme scheme, const Ending& last) {
    if (last.status == Status::restored) return Phase::symmetric;
    if (last.status != Status::reached_end || last.leading == 0) return std::nullopt;
    return scheme == Scheme::symmetric && last.leading > 0 ? Phase::symmetric : Phase::broken;
}

}  // namespace threebody::spectral
