#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/outcome.hpp>

namespace threebody::faddeev {

struct AdiabaticOptions {
    static constexpr std::size_t max_channels = 40;

    std::size_t channels = 3;
    double tolerance = 1e-7;  ///< of lambda, relative to |lambda| + 4; from 1e-10
};

/// The lowest eigenvalues lambda of [-d_alpha^2 + 2 R^2 (m/hbar^2) V (1 + K)] phi = (lambda + 4)
/// phi, the angular part of [KM] Eq. (10), at one hyperradius. The spurious lambda = 12 is left
/// out.
struct Channels : Outcome {
    double radius;
    std::vector<double> eigenvalues;
    double hbar2_over_m;
    double error;       ///< the largest of the eigenvalues', measured like the tolerance
    double offset = 0;  ///< that of the pair potential, which the eigenvalues leave out

    /// The potentials in which R moves, (hbar^2/m) (lambda + 15/4) / (2 R^2) + 3 offset.
    [[nodiscard]] std::vector<double> potentials() const {
        std::vector<double> values = eigenvalues;
        for (double& value : values)
            value = hbar2_over_m * (value + 3.75) / (2 * radius * radius) + 3 * offset;
        return values;
    }
};

namespace detail {

/// The hyperradii at which channels are shown by default, evenly spaced in their logarithm.
[[nodiscard]] inline std::vector<double> default_radii(double first, double last) {
    constexpr int steps = 60;
    std::vector<double> radii;
    for (int i = 0; i <= steps; ++i)
        radii.push_back(first * std::pow(last / first, 1.0 * i / steps));
    return radii;
}

}  // namespace detail

}  // namespace threebody::faddeev
