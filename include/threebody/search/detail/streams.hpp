#pragma once

#include <cstdint>

#include <threebody/random.hpp>

namespace threebody::search::detail {

enum class Purpose : std::uint8_t { weights = 1, training_pairs, test_pairs };

/// The random stream of a training for one purpose. The potentials use those of the seed itself.
[[nodiscard]] inline Random stream(std::uint64_t seed, Purpose purpose) {
    return Random(~seed).stream(static_cast<std::uint64_t>(purpose));
}

}  // namespace threebody::search::detail
