#pragma once

#include <optional>
#include <string>
#include <vector>

#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/tabulated.hpp>
#include <threebody/io/radial_table.hpp>

#include "cli/command.hpp"

namespace cli {

/// A built-in model or a table, and its units.
class PairOptions {
public:
    std::string file;
    std::string model;
    std::optional<double> hbar2_over_m;
    double scale = 1;

    /// `rows` says what the rows of a table mean.
    void add_to(CLI::App& command,
                const std::string& rows = "The rows `r V` are samples of a smooth potential");

    /// The table, shifted, converted and scaled. Its rows are `samples` of a smooth potential, or
    /// else steps.
    [[nodiscard]] threebody::io::RadialTable table(bool samples) const;

    /// The model, or a smooth potential through the table, whose threshold may be unknown.
    [[nodiscard]] threebody::faddeev::PairPotential smooth() const;

    /// The same for a calculation that needs the potential at all radii.
    [[nodiscard]] threebody::faddeev::PairPotential smooth_to_threshold() const;

    /// What these calls have read of a table.
    [[nodiscard]] const std::optional<threebody::io::Reading>& reading() const { return reading_; }

    /// Refuses the table that `smooth` has read, with advice if there is any.
    [[noreturn]] void refuse(const threebody::faddeev::UnknownThreshold& fault) const;

    /// hbar^2/m as given, from the mass, or that of the model.
    [[nodiscard]] std::optional<double> mass_term() const;

    [[nodiscard]] std::string name() const { return model.empty() ? file : model; }

    /// Lines that name the potential and the constants used, and say what `smooth` made of a table.
    [[nodiscard]] std::string heading() const;

    /// gnuplot's commands for a title and the labels of a length and an energy.
    [[nodiscard]] std::string labels(const std::string& length, const std::string& energy) const;

    [[nodiscard]] nlohmann::json json() const;

private:
    struct Units {
        std::string length;
        std::string energy;
    };

    /// What `smooth` has found in a table.
    struct Findings {
        std::size_t placeholders = 0;
        std::optional<double> flat_tail;
        bool threshold_known = true;
    };

    void add_table_options(CLI::App& command);
    void add_model_options(CLI::App& command);
    void add_unit_options(CLI::App& command);

    /// The model, if it is one of the literature with fixed parameters.
    [[nodiscard]] const threebody::faddeev::Model* fixed_model() const;
    [[nodiscard]] threebody::faddeev::PairPotential fixed_potential() const;
    [[nodiscard]] threebody::faddeev::PairPotential model_potential(double mass_term) const;

    [[nodiscard]] threebody::io::RadialTable read(bool allow_origin) const;
    [[nodiscard]] threebody::faddeev::TableOptions table_options() const;
    [[nodiscard]] std::string advice() const;

    /// Those that were named, or else the model's. They are empty if there are none.
    [[nodiscard]] Units units() const;

    threebody::io::Dialect dialect_;
    std::vector<std::string> columns_;
    std::string shift_ = "0";
    double length_factor_ = 1;
    double energy_factor_ = 1;
    std::vector<double> dispersion_;
    std::optional<double> depth_;
    std::optional<double> sigma_;
    std::optional<double> minimum_;
    std::optional<double> steepness_;
    std::optional<double> mass_;
    Units units_;
    mutable Findings found_;
    mutable std::optional<threebody::io::Reading> reading_;
};

[[nodiscard]] nlohmann::json level_json(const threebody::faddeev::Level& level);

/// A table of levels for a person.
[[nodiscard]] std::string level_lines(const std::string& kind,
                                      const std::vector<threebody::faddeev::Level>& levels);

/// The columns level, energy, error, rms_radius and table_error.
[[nodiscard]] std::vector<support::Column> level_columns(
    const std::vector<threebody::faddeev::Level>& levels);

}  // namespace cli
