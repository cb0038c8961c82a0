#pragma once

#include <optional>
#include <string>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <threebody/score.hpp>
#include <threebody/search/grid_shape.hpp>

// The channel and the grid, for the subcommands that compute the coupling or its poles.

namespace cli {

struct ChannelOptions {
    int node = 1;
    std::string convention = "faddeev";
    std::string alpha = "pi/2";
    std::optional<double> order;
    std::optional<double> weight;
    double poles = 100;

    void add_to(CLI::App& command);
    void add_poles_to(CLI::App& command);
    [[nodiscard]] threebody::ScoreOptions<> score() const;
    [[nodiscard]] nlohmann::json json() const;
};

void add_grid_options(CLI::App& command, threebody::search::GridShape& shape);

}  // namespace cli
