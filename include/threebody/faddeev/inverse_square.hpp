#pragma once

#include <cmath>
#include <optional>

#include <threebody/numerics/compiled.hpp>

// [KM] Eq. (10) for V = -(hbar^2/m) g / r^2. It separates into
//
//     -phi'' - g (phi + K phi) / sin^2(alpha) = nu^2 phi,
//
// and has a limit cycle if nu^2 = -s0^2 is negative. No grid in alpha can follow the singularity.

namespace threebody::faddeev {

/// The lowest nu^2 for a strength 0 <= g <= 1/4, with S-waves.
[[nodiscard]] THREEBODY_HEAVY double inverse_square_eigenvalue(double g);

/// s0 of the limit cycle, whose length factor is exp(pi / s0); none below the critical strength.
/// Throws above g = 1/4.
[[nodiscard]] inline std::optional<double> inverse_square_s0(double g) {
    const double square = inverse_square_eigenvalue(g);
    return square < 0 ? std::optional(std::sqrt(-square)) : std::nullopt;
}

/// The g at which the limit cycle sets in, 0.24753.
[[nodiscard]] THREEBODY_HEAVY double critical_inverse_square();

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/inverse_square.hpp>
#endif
