#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/search/search.hpp>

#include "support/cache.hpp"
#include "support/models.hpp"

// The library's search and scoring with progress bars, checkpoints in the cache, and all MPI ranks.

namespace support {

/// Only what `json` lists may differ from the defaults, because that is the key of a checkpoint.
struct SearchSettings : threebody::search::SearchOptions {
    bool displacement_networks = false;

    [[nodiscard]] nlohmann::json json() const;
};

struct SearchRun {
    threebody::search::SearchResult result;
    bool resumed = false;
    double genetic_seconds = 0;
    double refinement_seconds = 0;
};

/// The checkpoint of a search. A finished one holds the result, so whoever wants to keep that
/// leaves it in place.
[[nodiscard]] CacheEntry search_checkpoint(const std::string& kind, const Model& model,
                                           const SearchSettings& settings);

/// Runs the search, going on from the checkpoint if there is one.
[[nodiscard]] SearchRun run_search(const Model& model, const SearchSettings& settings,
                                   const CacheEntry& checkpoint);

/// The scores of the rows of a .npy array.
[[nodiscard]] std::vector<threebody::Score<>> score_array(const threebody::io::Path& path,
                                                          double log_range,
                                                          const threebody::ScoreOptions<>& options);

}  // namespace support
