#pragma once

#include <optional>
#include <string>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/io/radial_table.hpp>

#include "command.hpp"

namespace cli {

/// A built-in model or a table, and its units.
struct PairOptions {
    std::string file;
    std::string model;
    std::vector<std::string> columns;
    std::optional<double> hbar2_over_m;
    double length_factor = 1;
    double energy_factor = 1;
    std::string shift = "0";
    double scale = 1;

    /// `rows` says what the rows of a table mean.
    void add_to(CLI::App& command,
                const std::string& rows = "The rows `r V` are samples of a smooth potential");

    /// The table, shifted, converted and scaled.
    [[nodiscard]] threebody::io::RadialTable table(bool allow_origin) const;

    /// The model, or a smooth potential through the table.
    [[nodiscard]] threebody::faddeev::PairPotential smooth() const;

    /// hbar^2/m as given, or that of the model.
    [[nodiscard]] std::optional<double> mass_term() const;

    [[nodiscard]] std::string name() const { return model.empty() ? file : model; }

    /// A line that names the potential and the constants used.
    [[nodiscard]] std::string heading() const;

    /// gnuplot's commands for a title and the labels of a length and an energy.
    [[nodiscard]] std::string labels(const std::string& length, const std::string& energy) const;

    [[nodiscard]] nlohmann::json json() const;
};

[[nodiscard]] nlohmann::json level_json(const threebody::faddeev::Level& level);

/// A table of levels for a person.
[[nodiscard]] std::string level_lines(const std::string& kind,
                                      const std::vector<threebody::faddeev::Level>& levels);

/// The columns level, energy, error and rms_radius.
[[nodiscard]] std::vector<support::Column> level_columns(
    const std::vector<threebody::faddeev::Level>& levels);

}  // namespace cli
