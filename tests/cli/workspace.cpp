#include "workspace.hpp"

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "support/check.hpp"

namespace test {

using support::operator+;

std::string contents(const std::string& path) {
    return threebody::io::read_file(path, 1U << 28U);
}

Outcome Workspace::execute(const Words& command, const std::string& input,
                           const std::function<void(pid_t)>& meanwhile) const {
    const support::File in = support::temporary_file(input);
    const support::File out = support::temporary_file();
    const support::File error = support::temporary_file();
    const pid_t process = support::spawn(
        Words{"env", "-C", folder_ / "", "XDG_CACHE_HOME=" + folder_ / "cache"} + command,
        {in.get(), out.get(), error.get()});
    if (meanwhile) meanwhile(process);
    const int status = support::wait_for(process);
    return {status, support::contents(out), support::contents(error)};
}

Outcome Workspace::run(const Words& arguments, const std::string& input) const {
    return execute(Words{THREEBODY_COMMAND} + arguments, input);
}

nlohmann::json Workspace::json(const Words& arguments, const std::string& input) const {
    const Outcome outcome = run(arguments + Words{"--json"}, input);
    INFO(outcome.error);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.out);
}

Words Workspace::kept(const std::string& prefix) const {
    Words paths;
    std::error_code missing;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder_ / "cache/threebody", missing)) {
        if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
    }
    return paths;
}

Outcome Workspace::interrupt(const Words& arguments, const std::string& prefix, int signal) const {
    return execute(Words{THREEBODY_COMMAND} + arguments, "", [&](pid_t process) {
        for (int i = 0; i < 60'000 && kept(prefix).empty(); ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        kill(process, signal);
    });
}

}  // namespace test
