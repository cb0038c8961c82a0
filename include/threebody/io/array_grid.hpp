#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <threebody/io/file.hpp>

// An array of scaled potentials does not hold its radii, so a small file beside it gives them.

namespace threebody::io {

/// X.grid.json for X.npy.
[[nodiscard]] inline Path grid_file(Path array) {
    return array.replace_extension(".grid.json");
}

/// The contents of that file, for radii that run from exp(-log_range) to 1.
[[nodiscard]] inline std::string grid_text(std::size_t steps, double log_range) {
    return nlohmann::json{{"steps", steps}, {"log_range", log_range}}.dump() + '\n';
}

/// The range of ln r of an array with this many columns, or nothing if no grid lies beside it.
[[nodiscard]] inline std::optional<double> stored_log_range(const Path& array, std::size_t steps) {
    constexpr std::size_t max_bytes = 1U << 16U;
    const Path path = grid_file(array);
    if (!std::filesystem::exists(path)) return std::nullopt;
    auto grid = nlohmann::json::parse(read_file(path, max_bytes), nullptr, false);
    numerics::require(grid.is_object() && grid["steps"].is_number() &&
                          grid["log_range"].is_number() && grid["log_range"] > 0,
                      path.string(),
                      R"(: it must be JSON with "steps" and a positive "log_range")");
    numerics::require(grid["steps"] == steps, path.string(), ": it has ", grid["steps"],
                      " steps, but ", array.string(), " has ", steps, "; correct or delete it");
    return grid["log_range"].get<double>();
}

}  // namespace threebody::io
