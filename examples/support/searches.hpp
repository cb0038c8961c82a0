#pragma once

#include <functional>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/ml/genetic.hpp>
#include <threebody/search/finding.hpp>

#include "support/cache.hpp"
#include "support/models.hpp"

// The genetic search and its refinement, with checkpoints and on all MPI ranks.

namespace support {

struct SearchSettings {
    threebody::ScoreOptions<> score{};
    threebody::ml::GeneticOptions genetic{};
    int generations = 100;
    bool refine = true;
    bool displacement_networks = false;

    [[nodiscard]] nlohmann::json json() const;
};

struct SearchResult {
    threebody::ml::Rows<> latent;         ///< each population's winner
    threebody::ml::Rows<double> winners;  ///< their scaled potentials
    threebody::ml::Rows<double> refined;  ///< empty without refinement
    threebody::ml::Rows<double>
        history;  ///< the best and the median winner's loss in each generation
    bool resumed = false;
    double genetic_seconds = 0;
    double refinement_seconds = 0;
};

/// The checkpoint of a search. A finished one holds the result, so whoever wants to keep that
/// leaves it in place.
[[nodiscard]] CacheEntry search_checkpoint(const std::string& kind, const Model& model,
                                           const SearchSettings& settings);

/// Runs the search, going on from the checkpoint if there is one.
[[nodiscard]] SearchResult run_search(const Model& model, const SearchSettings& settings,
                                      const CacheEntry& checkpoint);

}  // namespace support
