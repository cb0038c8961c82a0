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
};

[[nodiscard]] std::string contents(const std::string& path);

/// Runs programs in a folder of their own, with their own cache.
class Workspace {
public:
    [[nodiscard]] std::string operator/(const std::string& name) const { return folder_ / name; }

    /// The command may begin with NAME=VALUE words. `meanwhile` is given the running process.
    Outcome execute(const Words& command, const std::string& input = "",
                    const std::function<void(pid_t)>& meanwhile = {}) const;

    /// Runs the threebody command.
    Outcome run(const Words& arguments, const std::string& input = "") const;

    /// Runs it with --json, and requires success.
    nlohmann::json json(const Words& arguments, const std::string& input = "") const;

    /// The files in the cache whose names start like this.
    [[nodiscard]] Words kept(const std::string& prefix) const;

    /// Starts the command, and sends it a signal as soon as it has kept such a file.
    Outcome interrupt(const Words& arguments, const std::string& prefix, int signal) const;

private:
    support::Folder folder_;
};

}  // namespace test
