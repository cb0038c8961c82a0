#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <threebody/score.hpp>

#include "support/models.hpp"
#include "support/plot.hpp"

// What the subcommands share: their options, and the way in which they report.

namespace cli {

struct Report {
    nlohmann::json settings;
    nlohmann::json results;
    std::string summary{};  ///< for a person
    std::string failure{};  ///< if set, the command reports it after the results and exits with 1
    std::optional<support::Plot> plot{};  ///< needed only if a picture was asked for
    std::function<void()> delivered{};    ///< is called once the user has all the results
};

/// The options of every subcommand.
struct Common {
    bool json = false;
    int threads = 0;
    std::string plot;
};

/// Adds a subcommand with the common options. `run` is called when the user has chosen it.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& example, std::function<Report(const Common&)> run);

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
void add_seed_option(CLI::App& command, std::uint64_t& seed, const std::string& name = "--seed");

/// Adds the options of training, except for its seed, as a group, which it returns.
CLI::App& add_training_options(CLI::App& command, support::TrainingSettings& settings);

/// Accepts a whole number in a range. CLI11 alone would wrap a negative one, and read 010 as octal.
[[nodiscard]] CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);

/// Accepts a finite number, or only a positive one.
[[nodiscard]] CLI::Validator finite_number();
[[nodiscard]] CLI::Validator positive_number();

/// Accepts a file that can be written, so that a long run does not fail at its end.
[[nodiscard]] CLI::Validator output_file();

/// Throws if one of the outputs would replace the input file.
void protect_input(const std::string& input, const std::vector<std::string>& outputs);

/// A number, or null.
[[nodiscard]] nlohmann::json or_null(const std::optional<double>& value);

void add_coupling(CLI::App& app);
void add_generate(CLI::App& app);
void add_loss(CLI::App& app);
void add_train(CLI::App& app);
void add_search(CLI::App& app);
void add_extrapolate(CLI::App& app);

}  // namespace cli
