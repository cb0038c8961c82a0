#include "cli/ranks.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>

#include <fmt/format.h>

#include <threebody/io/tensors.hpp>

#include "support/cluster.hpp"
#include "support/launch.hpp"
#include "support/messages.hpp"

namespace cli {

using namespace threebody;

namespace {

constexpr const char* mpi_flag = "--mpi";
constexpr const char* no_mpi_flag = "--no-mpi";

bool has_flag(std::span<char* const> words, std::string_view flag) {
    return std::ranges::any_of(words, [&](const char* word) { return word == flag; });
}

/// Joins, or else says why not.
std::string try_to_join(std::span<char* const> words) {
    namespace launch = support::launch;
    if (!support::cluster::is_available()) return "this build has no MPI";
    if (!launch::offers_rank()) return "it was offered none; use mpirun, or srun --mpi=pmix";
    // A script may run other commands on other tasks, and these would never answer.
    if (!has_flag(words, mpi_flag) && launch::is_inside_script(words))
        return "a script has started it; --mpi shares the work of one call in a script";
    if (!launch::claim_rank()) return "an earlier call in this task has used MPI";
    support::cluster::join();
    return support::cluster::size() > 1 ? "" : "the launcher is not of this build's MPI";
}

/// A regular file's size, and the checksum of pieces from all over it. Empty for anything else.
std::string sample_of(const io::Path& path) {
    constexpr std::uintmax_t pieces = 256;
    constexpr std::uintmax_t piece_size = 4096;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) return "";
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    std::array<char, piece_size> piece{};
    for (std::uintmax_t at = 0; at < size; at += std::max(piece_size, size / pieces)) {
        file.seekg(static_cast<std::streamoff>(at)).read(piece.data(), piece.size());
        bytes.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    }
    return fmt::format("{} {}", size, io::checksum({bytes}));
}

/// A rank whose `value` is empty has no say.
void require_as_on_root(const std::string& value, const std::string& what) {
    const std::string roots = support::cluster::from_root([&] { return value; });
    support::cluster::together([&] {
        numerics::require(value.empty() || value == roots, what,
                          " not the same as on rank 0, so the ranks cannot share work; with ",
                          no_mpi_flag, " each task does its own");
    });
}

}  // namespace

void add_mpi_flags(CLI::App& command) {
    const auto add = [&](const char* name, const std::string& purpose) {
        return command.add_flag(name)->description(purpose)->disable_flag_override();
    };
    CLI::Option* off = add(no_mpi_flag, "Under mpirun or srun, let each task work alone");
    add(mpi_flag, "Share work even in a script that they have started")->excludes(off);
}

void join_ranks(std::span<char* const> words) {
    if (has_flag(words, no_mpi_flag)) return;
    const std::string obstacle = try_to_join(words);
    if (const int tasks = support::launch::tasks(); tasks > 1 && !obstacle.empty()) {
        support::warn(fmt::format(
            "{} tasks were launched, but this one is the only rank and does all its work alone: {}",
            tasks, obstacle));
    }
}

void require_same_command(std::span<char* const> words) {
    if (support::cluster::size() == 1) return;
    std::string arguments = THREEBODY_VERSION;
    for (const char* word : words.subspan(1)) arguments.append(1, '\0').append(word);
    require_as_on_root(arguments, "the arguments are");
    require_as_on_root(std::filesystem::current_path().string(), "the working folder is");
}

void require_same_inputs(const std::vector<std::string>& names) {
    if (support::cluster::size() == 1) return;
    for (const std::string& name : names) {
        require_as_on_root(sample_of(name == "-" ? "/dev/stdin" : name),
                           (name == "-" ? "standard input" : name) + " is");
    }
}

}  // namespace cli
