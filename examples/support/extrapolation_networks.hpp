#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/extrapolate/recommender.hpp>

// The networks that learn from tables with known limits. They are trained on first use, with a
// progress bar, and kept. Under MPI, only the root may ask for them.

namespace support {

struct NetworkSettings {
    std::size_t interactions = 2100;  ///< of our family; every sixth is for the calibration
    std::size_t tuda_networks = 1000;
    std::size_t draws =
        200'000;  ///< examples for a TUDa network; the recommender's get five times more
    std::uint64_t seed = 0;
    std::vector<threebody::extrapolate::SolvedTable> own_tables{};  ///< for TUDa, in place of ours

    /// Enough for a quick check, and no more.
    [[nodiscard]] static NetworkSettings reduced() { return {48, 10, 10'000}; }

    [[nodiscard]] nlohmann::json json() const;
};

[[nodiscard]] std::vector<threebody::ml::Network<>> kept_tuda(
    threebody::extrapolate::Observable observable, const NetworkSettings& settings);

/// For a nucleus that is known to lie in the s shell, it learns from single clusters alone.
[[nodiscard]] threebody::extrapolate::Recommender kept_recommender(
    threebody::extrapolate::Observable observable, bool s_shell, const NetworkSettings& settings);

}  // namespace support
