#pragma once

#include <algorithm>
#include <cstddef>

#include <threebody/numerics/checks.hpp>

/// Input past these limits is refused with std::invalid_argument.
namespace threebody::spectral::limits {

/// Numbers in a data matrix.
inline constexpr std::size_t entries = 500'000'000;

/// The shorter side of a data matrix. The work grows with its cube.
inline constexpr std::size_t side = 20'000;

inline constexpr std::size_t permutations = 10'000'000;

/// Cells of a box of couplings.
inline constexpr std::size_t cells = 50'000'000;

/// Refuses a matrix that is empty or past these limits.
inline void check_shape(std::size_t rows, std::size_t columns) {
    using numerics::require;
    require(rows > 0 && columns > 0, "the matrix is empty");
    require(rows <= entries / columns, "the matrix has more than the limit of ", entries,
            " entries");
    require(std::min(rows, columns) <= side, "the matrix has more than the limit of ", side,
            " in both directions");
}

}  // namespace threebody::spectral::limits
