#pragma once

#include <string>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <threebody/io/dialect.hpp>

// The options that say how to read a file, and the account of what was read.

namespace cli {

/// Adds --header, --lines, --delimiter and --decimal, for the table FILE.
void add_dialect_options(CLI::App& command, threebody::io::Dialect& dialect);

/// Declares the grid file beside the array that an option names.
CLI::Option* reads_grid(CLI::Option* array);

/// Reads the size of an array of potentials, and sets `log_range` from the grid beside it. The user
/// may have `given` the same. A note says where the range came from.
[[nodiscard]] threebody::io::Reading settle_grid(const std::string& array, double& log_range,
                                                 bool given);

[[nodiscard]] nlohmann::json reading_json(const threebody::io::Reading& reading);
[[nodiscard]] std::string reading_summary(const threebody::io::Reading& reading);

}  // namespace cli
