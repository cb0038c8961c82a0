#pragma once

#include <span>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

// When processes share their work: only if they were all given the same job.

namespace cli {

/// Adds --mpi and --no-mpi, which `join_ranks` reads before CLI11 does.
void add_mpi_flags(CLI::App& command);

/// Starts MPI if that is wanted and safe, and warns if several tasks end up alone.
void join_ranks(std::span<char* const> words);

/// Throws unless all ranks have the same arguments and folder.
void require_same_command(std::span<char* const> words);

/// Throws if a rank finds another file than the root under one of these names.
void require_same_inputs(const std::vector<std::string>& names);

}  // namespace cli
