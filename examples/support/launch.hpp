#pragma once

#include <span>

// What the environment tells about a launcher, such as mpirun or srun.

namespace support::launch {

/// How many tasks were started. It is 1 without a launcher.
[[nodiscard]] int tasks();

/// Whether a launcher offers this process a rank. Starting MPI takes a third of a second, so a
/// process without such an offer does without.
[[nodiscard]] bool offers_rank();

/// Whether the launcher started a script or another program, and that started this one. A wrapper
/// such as `time`, whose command line ends with these `words`, does not count.
[[nodiscard]] bool is_inside_script(std::span<char* const> words);

/// A task can start MPI only once, and a second try aborts it. This is false if it has had its try.
[[nodiscard]] bool claim_rank();

}  // namespace support::launch
