#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

/// Work shared among MPI ranks. Until `join`, and without MPI, there is one rank. All ranks make
/// the same calls; if the work throws on one of them, the call throws on all.
namespace support::cluster {

/// Whether this build has MPI.
[[nodiscard]] bool is_available();

/// Starts MPI. A process can do that only once.
void join();

/// Ends MPI, if it was started. Each process is then the only rank.
void leave();

[[nodiscard]] int size();
[[nodiscard]] bool is_root();

/// Runs `work` on all ranks. It may itself use the calls below, and throw between them. If the
/// others are then too busy to hear of it, the rank prints its error and aborts the job.
void together(const std::function<void()>& work);

/// Runs `work` on the root alone.
void on_root(const std::function<void()>& work);

/// Runs `work` on the root, and gives every rank its result.
[[nodiscard]] std::string from_root(const std::function<std::string()>& work);

/// Each rank fills its run of `count` rows by work(begin, end, first value), and all get all rows.
[[nodiscard]] std::vector<double> share_rows(
    std::size_t count, std::size_t width,
    const std::function<void(std::size_t, std::size_t, double*)>& work);

}  // namespace support::cluster
