#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

// Numbers and lists in options. What CLI11 makes of 1,1 or 1_000 or 010 depends on its version, so
// they are parsed here, and CLI11 is handed a spelling that has only one reading.

namespace cli {

/// Give one of these to the `transform` of each option that takes a number.
[[nodiscard]] CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);
[[nodiscard]] CLI::Validator finite_number();
[[nodiscard]] CLI::Validator positive_number();

/// The items between the commas.
[[nodiscard]] std::vector<std::string> split_list(const std::string& text);

/// Adds an option whose values are separated by commas. It may be given more than once.
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& purpose);
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<double>& list,
                      const std::string& purpose, const CLI::Validator& number = finite_number());
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::size_t>& list,
                      const std::string& purpose, const CLI::Validator& number);

}  // namespace cli
