#pragma once

#include <functional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <threebody/io/destination.hpp>

#include "support/stop.hpp"

// The files of a subcommand. It declares them where it adds their options, and they are checked
// against each other before it runs.

namespace cli {

CLI::Option* add_input(CLI::App& command, const std::string& name, std::string& file,
                       const std::string& purpose);
CLI::Option* add_output(CLI::App& command, const std::string& name, std::string& file,
                        const std::string& purpose);

/// The names of some files, from the value of an option.
using FileNames = std::function<std::vector<std::string>(const std::string& value)>;

/// Declares more files that follow from an option, if it is given. An input need not exist.
CLI::Option* reads(CLI::Option* option, FileNames names);
CLI::Option* writes(CLI::Option* option, FileNames names);

/// Declares that an option names a folder for outputs, which is made if it is missing.
CLI::Option* makes_folder(CLI::Option* option);

/// Whether an output is "-", a device or a pipe, so that no other file can lie beside or in it.
[[nodiscard]] bool is_stream(const std::string& name);

/// The declared inputs that the user has named.
[[nodiscard]] std::vector<std::string> named_inputs();

/// The declared folders. Those that it has made are removed again if they stay empty.
class OutputFolders {
public:
    OutputFolders() = default;
    OutputFolders(const OutputFolders&) = delete;
    OutputFolders& operator=(const OutputFolders&) = delete;
    ~OutputFolders() { remove_empty(); }

    void make();

private:
    void make(const threebody::io::Path& folder);
    void remove_empty() const;

    std::vector<threebody::io::Path> made_;
    support::OnStop cleanup_{[this] { remove_empty(); }};
};

/// Throws std::invalid_argument if an output cannot be written, or would spoil an input, another
/// output or the file of a standard stream. Returns whether one goes to standard output.
[[nodiscard]] bool check_files(bool prints_json);

}  // namespace cli
