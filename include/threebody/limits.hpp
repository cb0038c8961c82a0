#pragma once

#include <cstddef>

#include <threebody/numerics/ieee.hpp>

/// Input past these limits is refused with std::invalid_argument.
namespace threebody::limits {

/// Steps of a potential.
inline constexpr std::size_t steps = 10'000'000;

/// Poles that are listed. Counting them has no such limit.
inline constexpr std::size_t poles = 10'000'000;

/// Bessel order, for propagation. With `float` it is 724.
inline constexpr double order = 2000;

/// Radians of oscillation in one step. With `float` it is 2e6, where no digit of the phase is left.
inline constexpr double phase = 1e10;

/// Cells into which wide and deep steps are cut.
inline constexpr std::size_t cells = 20'000'000;

}  // namespace threebody::limits
