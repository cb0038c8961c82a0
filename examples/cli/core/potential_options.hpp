#pragma once

#include <optional>
#include <string>

#include <threebody/potential.hpp>

#include "cli/channel_options.hpp"
#include "cli/faddeev/pair_options.hpp"

namespace cli {

/// Where a step potential comes from: a table of steps, a smooth table, a model, or a power law.
struct PotentialOptions {
    PairOptions pair;
    bool smooth = false;
    std::optional<double> r_max;
    std::optional<double> power;
    double displacement = 0;
    std::optional<double> strength;
    threebody::search::GridShape shape;

    void add_to(CLI::App& command);
    [[nodiscard]] threebody::Potential<double> potential() const;

    /// U = 2mV / hbar^2 for one unit of the user's energies.
    [[nodiscard]] double energy_unit() const { return 2 / pair.mass_term().value_or(2); }

    [[nodiscard]] std::string name() const;
    [[nodiscard]] nlohmann::json json() const;
};

}  // namespace cli
