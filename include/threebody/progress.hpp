#pragma once

// How a caller follows a long job, stops it, and shares it among processes.

#include <cstddef>
#include <functional>
#include <vector>

#include <threebody/numerics/progress.hpp>

namespace threebody {

/// Computes the rows from `begin` to before `end`, and writes them one after another at `first`.
using RowWork = std::function<void(std::size_t begin, std::size_t end, double* first)>;

/// Gives each process its run of `count` rows of `width` numbers to compute, and returns all the
/// rows to each. This is how a job is spread over MPI ranks, which all make the same calls.
using ShareRows =
    std::function<std::vector<double>(std::size_t count, std::size_t width, const RowWork& work)>;

/// The `ShareRows` of a single process.
[[nodiscard]] inline std::vector<double> all_rows_here(std::size_t count, std::size_t width,
                                                       const RowWork& work) {
    std::vector<double> rows(count * width);
    work(0, count, rows.data());
    return rows;
}

}  // namespace threebody
