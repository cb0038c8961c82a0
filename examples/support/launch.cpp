#include "support/launch.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace support::launch {

namespace {

/// Those of Open MPI, of PMIx and of PMI, which MPICH and Slurm use. Together they name one task.
constexpr std::array task_variables{"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "PMIX_RANK",
                                    "PMI_RANK", "PMI_FD"};

/// Empty if it is not set.
std::string_view variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

int leading_number(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// What Linux tells about a process, after a zero byte. On other systems it tells nothing.
std::string about(pid_t process, const char* subject) {
    std::ostringstream text;
    text << '\0' << std::ifstream(fmt::format("/proc/{}/{}", process, subject)).rdbuf();
    return text.str();
}

/// 0 if it is not known.
pid_t parent_of(pid_t process) {
    constexpr std::string_view label = "\nPPid:\t";
    const std::string status = about(process, "status");
    const std::size_t at = status.find(label);
    return at == std::string::npos ? 0 : leading_number(status.substr(at + label.size()));
}

bool belongs_to_this_task(pid_t process) {
    const std::string environment = about(process, "environ");
    return environment.size() > 1 && std::ranges::all_of(task_variables, [&](const char* name) {
               const std::string entry = fmt::format("{0}{1}={2}{0}", '\0', name, variable(name));
               return variable(name).empty() || environment.find(entry) != std::string::npos;
           });
}

}  // namespace

int tasks() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const int count = leading_number(variable(name)); count > 0) return count;
    }
    return variable("SLURM_PROCID").empty() ? 1
                                            : std::max(1, leading_number(variable("SLURM_NTASKS")));
}

bool offers_rank() {
    return std::ranges::any_of(task_variables,
                               [](const char* name) { return !variable(name).empty(); });
}

bool is_inside_script(std::span<char* const> words) {
    // The wrapper may know this program by another path.
    std::string command_line = std::filesystem::path(words.front()).filename().string() + '\0';
    for (const char* word : words.subspan(1)) command_line.append(word).push_back('\0');
    for (pid_t process = getppid(); belongs_to_this_task(process); process = parent_of(process)) {
        if (!about(process, "cmdline").ends_with(command_line)) return true;
    }
    return false;
}

bool claim_rank() {
    // The launcher removes this folder when the job ends, and with it the mark.
    const std::string_view folder = variable("PMIX_SERVER_TMPDIR");
    if (folder.empty()) return true;
    const std::string mark = fmt::format("{}/threebody.{}.{}", folder, variable("PMIX_NAMESPACE"),
                                         variable("PMIX_RANK"));
    const int descriptor = open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0) return errno != EEXIST;
    close(descriptor);
    return true;
}

}  // namespace support::launch
