#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <threebody/potential.hpp>

#include "command.hpp"

namespace cli {

/// Where a step potential comes from: a table of steps, a smooth table, or a power law.
struct PotentialOptions {
    std::string file;
    std::vector<std::string> columns;
    std::optional<double> hbar2_over_m;
    bool smooth = false;
    std::optional<double> power;
    double displacement = 0;
    std::optional<double> strength;
    threebody::search::GridShape shape;

    void add_to(CLI::App& command);
    [[nodiscard]] threebody::Potential<double> potential() const;

    /// U = 2mV / hbar^2 for one unit of the user's energies.
    [[nodiscard]] double energy_unit() const { return hbar2_over_m ? 2 / *hbar2_over_m : 1; }

    [[nodiscard]] std::string name() const;
    [[nodiscard]] nlohmann::json json() const;
};

}  // namespace cli
