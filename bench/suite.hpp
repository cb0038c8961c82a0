#pragma once

#include <cstddef>
#include <functional>
#include <string>

// Google Benchmark times each job, and a last table sets each time beside its peer's.

namespace bench {

/// The timed part of a benchmark.
using Job = std::function<void()>;

struct Timing {
    std::string name;
    std::function<Job()> prepare;  ///< called only if the benchmark is run
    double items = 1;              ///< a job handles this many; times are given for one
    int threads = 1;
    double flops = 0;  ///< for one item; if given, the table shows the share of the peak
};

void add(const Timing& timing);

/// A row of the table: how many times faster `ours` is than `peer`, both given by name.
void compare(const std::string& ours, const std::string& peer, double goal = 2);

void add_core();
void add_search();
void add_extrapolate();

}  // namespace bench
