#pragma once

#include <cmath>
#include <limits>

#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::faddeev::detail::oscillator {

/// Turns the unit vector `x` into the ground state of a symmetric operator, and returns its energy.
/// Conjugate gradients on the Rayleigh quotient converge like Lanczos's method, but store no basis.
/// The residual ends below 1e-11 of |E| + `scale`, or at the rounding error of an operator whose
/// norm is `norm`; otherwise this throws.
template <class Apply>
[[nodiscard]] double descend(Apply apply, double scale, double norm, Eigen::VectorXd& x) {
    constexpr int rounds = 20;
    const Eigen::Index steps = 50 + 4 * x.size();
    const double rounding = 8 * std::numeric_limits<double>::epsilon() * norm;
    // Within a round H x is only updated, so the test that counts is the one at its start.
    for (int round = 0; round < rounds; ++round) {
        x.normalize();
        Eigen::VectorXd image = apply(x);
        Eigen::VectorXd direction = Eigen::VectorXd::Zero(x.size());
        Eigen::VectorXd residual = direction;
        double previous = 1;
        for (Eigen::Index step = 0; step < steps; ++step) {
            const double energy = x.dot(image);
            const double overlap = (image - energy * x).dot(residual);
            residual = image - energy * x;
            const double square = residual.squaredNorm();
            const double tolerance = 1e-11 * (std::abs(energy) + scale) + rounding;
            if (step == 0 && std::sqrt(square) <= tolerance) return energy;
            if (std::sqrt(square) <= tolerance / 2) break;

            direction = std::max(0.0, (square - overlap) / previous) * direction - residual;
            direction -= x.dot(direction) * x;
            previous = square;
            const double length = direction.norm();
            const Eigen::VectorXd turned = apply(direction);
            const double angle = std::atan2(-2 * residual.dot(direction) / length,
                                            direction.dot(turned) / (length * length) - energy) /
                                 2;
            x = std::cos(angle) * x + std::sin(angle) / length * direction;
            image = std::cos(angle) * image + std::sin(angle) / length * turned;
        }
    }
    throw NotConverged(
        "oscillator: the ground state does not converge; the core of the potential is too hard "
        "for this frequency");
}

}  // namespace threebody::faddeev::detail::oscillator
