#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

namespace threebody::extrapolate {

/// The training of the recommender and of the TUDa networks.
struct TrainingOptions {
    std::size_t interactions = 2100;  ///< of the training family
    std::size_t tuda_networks = 1000;
    /// Examples that each TUDa network sees. Those of the recommender see five times as many.
    std::ptrdiff_t draws = 200'000;
    std::uint64_t seed = 0;
    std::vector<SolvedTable> own_tables{};  ///< for TUDa to learn from, in place of the family

    /// Enough for a quick check, and no more.
    [[nodiscard]] static TrainingOptions reduced() {
        return {.interactions = 48, .tuda_networks = 10, .draws = 10'000};
    }
};

}  // namespace threebody::extrapolate
