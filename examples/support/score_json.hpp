#pragma once

#include <nlohmann/json.hpp>

#include <threebody/score.hpp>

namespace support {

/// The options as they appear in a report's settings and in the keys of the cache.
[[nodiscard]] inline nlohmann::json score_json(const threebody::ScoreOptions<>& options) {
    return {{"node", options.channel.node()},
            {"order", options.channel.order()},
            {"weight", options.channel.weight()},
            {"alpha", options.alpha},
            {"poles", options.poles}};
}

}  // namespace support
