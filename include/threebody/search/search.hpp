#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <threebody/ml/checkpoint.hpp>
#include <threebody/progress.hpp>
#include <threebody/search/finding.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/refine.hpp>

// The whole search: a genetic algorithm in the latent space of a codec, and then the refinement of
// each population's winner. Its bits do not depend on the number of threads or processes.

namespace threebody::search {

struct SearchOptions {
    ScoreOptions<> score{};
    Objective objective{};
    ml::GeneticOptions genetic{};
    int generations = 100;          ///< after the first, which is drawn at random
    Displacements displacements{};  ///< in the genetic stage; the closed form if empty
    bool refine = true;
    RefineOptions refinement{};
};

/// All that a search has done. With the codec and the options, it determines the rest.
struct SearchState {
    ml::Populations populations{};
    /// A row for each generation so far: the best and the median of the winners' losses.
    ml::Rows<double> history = ml::Rows<double>(0, 2);
    ml::Rows<double> refined{};  ///< the scaled potentials of the first populations
};

/// What a stage of the search has made of each population.
struct StageResult {
    ml::Rows<double> potentials{};  ///< scaled, and with their displacements added
    std::vector<Finding> findings{};
};

/// A search with refinement fails if no population has converged.
struct SearchResult : Outcome {
    SearchState state{};
    ml::Rows<> latent{};  ///< each population's winner
    StageResult genetic{};
    StageResult refined{};  ///< empty without refinement

    [[nodiscard]] const StageResult& last_stage() const {
        return refined.findings.empty() ? genetic : refined;
    }

    /// The finding with the least loss, among those that have converged if there are any.
    [[nodiscard]] const Finding& best() const {
        return *std::ranges::min_element(
            last_stage().findings, [](const Finding& a, const Finding& b) {
                return a.converged() == b.converged() ? a.loss < b.loss : a.converged();
            });
    }
};

/// The steps of a search, for a caller that keeps the loop to itself. With `share`, all processes
/// make the same calls on the same state. A state that does not fit the options is refused.
class Search {
public:
    /// The codec must outlive it.
    THREEBODY_HEAVY explicit Search(const Codec& codec, const SearchOptions& options = {},
                                    ShareRows share = all_rows_here);

    [[nodiscard]] THREEBODY_HEAVY bool is_finished(const SearchState& state) const;

    /// Makes one generation or, after the last, refines a few populations for each thread. If it
    /// throws, the state is unchanged. `progress` is told the share of the stage that it is in.
    THREEBODY_HEAVY void step(SearchState& state, const Progress& progress = {}) const;

    /// The state must be finished.
    [[nodiscard]] THREEBODY_HEAVY SearchResult result(SearchState state,
                                                      const Progress& progress = {}) const;

private:
    THREEBODY_HEAVY void evolve(SearchState& state, const Progress& progress) const;
    THREEBODY_HEAVY void refine(SearchState& state, const Refiner& refiner,
                                const Progress& progress) const;

    const Codec* codec_;
    SearchOptions options_;
    ShareRows share_;
    LatentLoss loss_;
    std::optional<Refiner> refiner_;
};

/// Runs a search to its end. Neither stage tells what the other will cost, so `progress` is told
/// the share of the last stage, and `unknown_share` before it.
[[nodiscard]] THREEBODY_HEAVY SearchResult run_search(const Codec& codec,
                                                      const SearchOptions& options = {},
                                                      ml::Checkpoint<SearchState> checkpoint = {},
                                                      const ShareRows& share = all_rows_here,
                                                      const Progress& progress = {});

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/search.hpp>
#endif
