#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

#include <threebody/faddeev/adiabatic_types.hpp>
#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/root.hpp>

namespace threebody::faddeev {

namespace detail {

/// [nu cos(nu pi/2) - (8/sqrt(3)) sin(nu pi/6)] / sin(nu pi/2), as a function of nu^2. It falls
/// between its poles at nu = 2, 6, 8, 10, ...
[[nodiscard]] inline double zero_range_ratio(double square) {
    using std::numbers::pi, std::numbers::sqrt3;
    const double nu = std::max(std::sqrt(std::abs(square)), 1e-100);
    if (square < 0) {
        // In decaying exponentials, so that nothing overflows.
        return (nu * (1 + std::exp(-nu * pi)) +
                8 / sqrt3 * std::exp(-nu * pi / 3) * std::expm1(-nu * pi / 3)) /
               -std::expm1(-nu * pi);
    }
    if (std::abs(nu - 4) > 1)
        return (nu * std::cos(nu * pi / 2) - 8 / sqrt3 * std::sin(nu * pi / 6)) /
               std::sin(nu * pi / 2);
    // Both parts vanish at the spurious root nu = 4.
    const double e = nu == 4 ? 1e-100 : nu - 4;
    return (e * std::cos(e * pi / 2) +
            (4 / sqrt3 - 8 * std::sin(e * pi / 3)) * std::sin(e * pi / 6)) /
           std::sin(e * pi / 2);
}

}  // namespace detail

/// The adiabatic eigenvalue lambda = nu^2 - 4 of a channel, counted from 0, for a force of zero
/// range. It depends on the hyperradius only through R / a, where a is the scattering length. The
/// spurious root lambda = 12 is left out.
[[nodiscard]] inline double zero_range_eigenvalue(double radius_over_length,
                                                  std::size_t channel = 0) {
    numerics::require(std::abs(radius_over_length) <= 1e100 && channel <= 10'000,
                      "zero_range_eigenvalue: the limits are 1e100 for |R / a|, and channel 10000");
    const double target = std::numbers::sqrt2 * radius_over_length;
    const auto excess = [&](double square) { return detail::zero_range_ratio(square) - target; };
    const auto pole = [](std::size_t index) {
        return std::pow(index == 0 ? 2.0 : 4.0 + 2.0 * static_cast<double>(index), 2);
    };
    const double low = channel == 0 ? -std::pow(1.01 * std::max(target, 0.0) + 2, 2)
                                    : pole(channel - 1) * (1 + 1e-15);
    const double high = pole(channel) * (1 - 1e-15);
    // For a huge ratio, the root lies within rounding of a pole.
    if (excess(low) <= 0) return low - 4;
    return (excess(high) >= 0 ? high : numerics::root(excess, low, high)) - 4;
}

/// 61 hyperradii that show those channels for this 1/a: from |a| / 400 to 25 |a|, or from 1/20 to
/// 500 at unitarity.
[[nodiscard]] inline std::vector<double> zero_range_radii(double inverse_length) {
    const double scale = inverse_length == 0 ? 1 : 0.05 / std::abs(inverse_length);
    return detail::default_radii(scale / 20, 500 * scale);
}

/// The lowest of those channels at each radius, in the form of `adiabatic`. They are exact, so the
/// tolerance has no effect.
[[nodiscard]] inline std::vector<Channels> zero_range_channels(
    double inverse_length, double hbar2_over_m, std::span<const double> radii,
    const AdiabaticOptions& options = {}) {
    std::vector<Channels> result;
    for (const double radius : radii) {
        std::vector<double> eigenvalues(options.channels);
        for (std::size_t j = 0; j < eigenvalues.size(); ++j)
            eigenvalues[j] = zero_range_eigenvalue(radius * inverse_length, j);
        result.push_back({{}, radius, eigenvalues, hbar2_over_m, 0});
    }
    return result;
}

/// s0 = 1.00624: at unitarity, each trimer is exp(pi / s0) times the size of the last.
[[nodiscard]] inline double efimov_s0() {
    return std::sqrt(-4 - zero_range_eigenvalue(0));
}

}  // namespace threebody::faddeev
