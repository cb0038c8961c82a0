#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

/// Work shared among MPI ranks. Without MPI, or outside mpirun, there is one rank. All ranks make
/// the same calls; if the work throws on one of them, the call throws on all.
namespace support::cluster {

/// Starts MPI for its lifetime, if a launcher started this process.
class Membership {
public:
    Membership();
    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;
    ~Membership();
};

[[nodiscard]] int size();
[[nodiscard]] bool is_root();

/// Runs `work` on the root alone.
void on_root(const std::function<void()>& work);

/// Runs `work` on the root, and gives every rank its result.
[[nodiscard]] std::string from_root(const std::function<std::string()>& work);

/// Each rank fills its run of `count` rows by work(begin, end, first value), and all get all rows.
[[nodiscard]] std::vector<double> share_rows(
    std::size_t count, std::size_t width,
    const std::function<void(std::size_t, std::size_t, double*)>& work);

}  // namespace support::cluster
