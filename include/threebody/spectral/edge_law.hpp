#pragma once

#include <cmath>
#include <cstddef>

#include <threebody/numerics/ieee.hpp>

namespace threebody::spectral {

/// The largest eigenvalue of white noise of unit variance is centre + width s, where s follows the
/// law of Tracy and Widom.
struct EdgeLaw {
    static constexpr double mean = -1.2065335746;  ///< of s
    static constexpr double deviation = 1.2679830577;

    double centre;
    double width;

    EdgeLaw(std::size_t degrees, std::size_t variables) {
        const auto n = static_cast<double>(degrees);
        const double a = std::sqrt(n - 0.5);
        const double b = std::sqrt(static_cast<double>(variables) - 0.5);
        centre = (a + b) * (a + b) / n;
        width = (a + b) * std::cbrt(1 / a + 1 / b) / n;
    }
};

}  // namespace threebody::spectral
