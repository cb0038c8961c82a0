#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <threebody/numerics/checks.hpp>

#include "cli/files.hpp"
#include "cli/numbers.hpp"
#include "cli/reading.hpp"
#include "support/outputs.hpp"
#include "support/plot.hpp"

// What the subcommands share: their options, and the way in which they report.

namespace cli {

namespace numerics = threebody::numerics;

struct Report {
    nlohmann::json settings;
    nlohmann::json results;
    std::string summary{};  ///< for a person
    std::string failure{};  ///< if set, the command reports it after the results and exits with 1
    std::optional<support::Plot> plot{};   ///< needed only if a picture was asked for
    std::function<void()> delivered{};     ///< is called once the user has all the results
    std::vector<support::Output> files{};  ///< they are written together, by one rank
    std::optional<threebody::io::Reading> reading{};  ///< of the input file, if there is one

    /// Adds a CSV file, unless the user has given it no name.
    void add_table(const std::string& name, std::vector<support::Column> columns);
};

/// The options of every subcommand.
struct Common {
    bool json = false;
    int threads = 0;
    std::string plot;
};

/// Who works, under mpirun.
enum class Ranks : unsigned char { first, all };

/// Adds a subcommand with the common options. `run` is called when the user has chosen it.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& example, std::function<Report(const Common&)> run,
                      Ranks ranks = Ranks::first);

void add_seed_option(CLI::App& command, std::uint64_t& seed, const std::string& name = "--seed");

/// A number, or null.
[[nodiscard]] nlohmann::json or_null(const std::optional<double>& value);

void add_coupling(CLI::App& app);
void add_generate(CLI::App& app);
void add_loss(CLI::App& app);
void add_train(CLI::App& app);
void add_search(CLI::App& app);
void add_dimer(CLI::App& app);
void add_trimer(CLI::App& app);
void add_adiabatic(CLI::App& app);
void add_oscillator(CLI::App& app);
void add_extrapolate(CLI::App& app);
void add_flow(CLI::App& app);
void add_detect(CLI::App& app);

}  // namespace cli
