#include "workspace.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include <sys/wait.h>

#include "support/check.hpp"

namespace test {

using support::operator+;

std::string contents(const std::string& path) {
    return threebody::io::read_file(path, 1U << 28U);
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

#ifdef THREEBODY_MPIEXEC
Words mpirun() {
    // Open MPI's switches for containers, where tests run as root on few cores. A job that hangs
    // fails after the timeout.
    return {"OMPI_ALLOW_RUN_AS_ROOT=1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
            "OMPI_MCA_rmaps_base_oversubscribe=1",
            "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
            "OMPI_MCA_btl=self,vader",
            "MPIEXEC_TIMEOUT=300",
            THREEBODY_MPIEXEC};
}
#endif

Outcome Workspace::execute(const Words& command, const std::string& input,
                           const std::function<void(pid_t)>& meanwhile) const {
    const support::File in = support::temporary_file(input);
    const support::File out = support::temporary_file();
    const support::File error = support::temporary_file();
    const char* const path = std::getenv("PATH");
    const std::string programs =
        std::filesystem::path(THREEBODY_COMMAND).parent_path().string() + ':' + (path ? path : "");
    // A test run in the background would pass on that it ignores SIGINT.
    const pid_t process =
        support::spawn(Words{"env", "--default-signal", "-C", folder_ / "", "PATH=" + programs,
                             "XDG_CACHE_HOME=" + folder_ / "cache"} +
                           command,
                       {in.get(), out.get(), error.get()});
    if (meanwhile) meanwhile(process);
    siginfo_t ending{};
    waitid(P_PID, static_cast<id_t>(process), &ending, WEXITED | WNOWAIT);
    const int status = support::wait_for(process);
    return {status, support::contents(out), support::contents(error),
            ending.si_code == CLD_EXITED ? 0 : ending.si_status};
}

Outcome Workspace::run(const Words& arguments, const std::string& input) const {
    return execute(Words{THREEBODY_COMMAND} + arguments, input);
}

Outcome Workspace::shell(const std::string& script) const {
    return execute({"sh", "-c", script});
}

nlohmann::json Workspace::json(const Words& arguments, const std::string& input) const {
    const Outcome outcome = run(arguments + Words{"--json"}, input);
    INFO(outcome.error);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.out);
}

void Workspace::write(const std::string& name, const std::string& text) const {
    threebody::io::write_file(folder_ / name, text);
}

Words Workspace::files() const {
    Words names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / ""))
        names.push_back(entry.path().filename());
    std::erase(names, "cache");
    std::ranges::sort(names);
    return names;
}

bool Workspace::is_writing() const {
    return std::ranges::any_of(files(), [&](const std::string& name) {
        std::error_code gone;
        return name.starts_with('.') && std::filesystem::file_size(folder_ / name, gone) > 0 &&
               !gone;
    });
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
        CHECK(eventually([&] { return !kept(prefix).empty(); }));
        kill(process, signal);
    });
}

}  // namespace test
