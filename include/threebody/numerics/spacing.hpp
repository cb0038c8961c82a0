#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/ieee.hpp>

namespace threebody::numerics {

/// `count` evenly spaced numbers, both ends included.
[[nodiscard]] inline std::vector<double> spaced(double first, double last, std::size_t count) {
    std::vector<double> values(count, first);
    for (std::size_t i = 1; i < count; ++i)
        values[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
    return values;
}

/// The same, evenly spaced in their logarithm.
[[nodiscard]] inline std::vector<double> log_spaced(double first, double last, std::size_t count) {
    std::vector<double> values = spaced(0, 1, count);
    for (double& value : values) value = first * std::pow(last / first, value);
    return values;
}

}  // namespace threebody::numerics
