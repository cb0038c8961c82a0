#pragma once

#include <functional>
#include <string>

#include <nlohmann/json.hpp>

#include "support/folder.hpp"
#include "support/process.hpp"

namespace test {

using support::Words;

struct Outcome {
    int status;
    std::string out;
    std::string error;
    int signal = 0;  ///< of which it died, if it did
};

[[nodiscard]] std::string contents(const std::string& path);

/// Waits for up to a minute, and says whether the condition came true.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

#ifdef THREEBODY_MPIEXEC
/// The start of a command line for mpirun.
[[nodiscard]] Words mpirun();
#endif

/// Runs programs in a folder of their own, with their own cache.
class Workspace {
public:
    [[nodiscard]] std::string operator/(const std::string& name) const { return folder_ / name; }

    /// The command may begin with NAME=VALUE words. `meanwhile` is given the running process.
    Outcome execute(const Words& command, const std::string& input = "",
                    const std::function<void(pid_t)>& meanwhile = {}) const;

    // NOLINTBEGIN(modernize-use-nodiscard): a test may run a command only for its files

    /// Runs the threebody command.
    Outcome run(const Words& arguments, const std::string& input = "") const;

    /// Runs a shell script, in which `threebody` is the command.
    Outcome shell(const std::string& script) const;

    /// Runs it with --json, and requires success.
    nlohmann::json json(const Words& arguments, const std::string& input = "") const;

    void write(const std::string& name, const std::string& text) const;

    /// The sorted names in the folder, hidden ones included, except for the cache.
    [[nodiscard]] Words files() const;

    /// Whether a temporary file in the folder has some data.
    [[nodiscard]] bool is_writing() const;

    /// The files in the cache whose names start like this.
    [[nodiscard]] Words kept(const std::string& prefix) const;

    /// Starts the command, and sends it a signal as soon as it has kept such a file.
    Outcome interrupt(const Words& arguments, const std::string& prefix, int signal) const;

    // NOLINTEND(modernize-use-nodiscard)

private:
    support::Folder folder_;
};

}  // namespace test
