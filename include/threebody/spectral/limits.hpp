#pragma once

#include <cstddef>

#include <threebody/numerics/ieee.hpp>

/// Input past these limits is refused with std::invalid_argument.
namespace threebody::spectral::limits {

/// Numbers in a data matrix.
inline constexpr std::size_t entries = 500'000'000;

/// The shorter side of a data matrix. The work grows with its cube.
inline constexpr std::size_t side = 20'000;

inline constexpr std::size_t permutations = 10'000'000;

/// Cells of a box of couplings.
inline constexpr std::size_t cells = 50'000'000;

}  // namespace threebody::spectral::limits
