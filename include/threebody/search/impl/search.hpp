#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/numerics/statistics.hpp>
#include <threebody/search/search.hpp>

namespace threebody::search {

namespace detail {

/// Applies `work`, which gives `width` numbers for each row, to each process's share of the rows.
template <class Work>
[[nodiscard]] std::vector<double> on_all_processes(const ShareRows& share,
                                                   const ml::RowsView<>& rows, std::size_t width,
                                                   Work work) {
    return share(static_cast<std::size_t>(rows.rows()), width,
                 [&](std::size_t begin, std::size_t end, double* first) {
                     const auto part = work(rows.middleRows(static_cast<ml::Index>(begin),
                                                            static_cast<ml::Index>(end - begin)));
                     std::copy_n(part.data(), part.size(), first);
                 });
}

/// The threads of all the processes that get one of so many rows. Each process finds the same.
[[nodiscard]] inline ml::Index total_threads(const ShareRows& share, ml::Index rows) {
    const std::vector<double> threads = share(
        static_cast<std::size_t>(rows), 1, [](std::size_t begin, std::size_t end, double* first) {
            std::fill_n(first, end - begin, 0);
            if (begin < end) *first = numerics::thread_count();
        });
    return static_cast<ml::Index>(std::accumulate(threads.begin(), threads.end(), 0.0));
}

inline void append_rows(ml::Rows<double>& rows, const std::vector<double>& values,
                        ml::Index columns) {
    const ml::Index before = rows.rows();
    rows.conservativeResize(before + std::ssize(values) / columns, columns);
    std::ranges::copy(values, rows.data() + before * columns);
}

/// For the items from `done` to `done + count - 1` of a job of `total`.
[[nodiscard]] inline Progress items_of(const Progress& whole, ml::Index done, ml::Index count,
                                       ml::Index total) {
    const auto share = [&](ml::Index items) {
        return static_cast<double>(items) / static_cast<double>(total);
    };
    return numerics::stage_of(whole, share(done), share(done + count));
}

}  // namespace detail

THREEBODY_HEAVY Search::Search(const Codec& codec, const SearchOptions& options, ShareRows share)
    : codec_(&codec),
      options_(options),
      share_(std::move(share)),
      loss_(codec, {options.score,
                    [objective = options.objective](const Score<>& score, auto log_poles) {
                        return objective.loss(score, log_poles);
                    },
                    options.displacements}) {
    numerics::require(options.generations >= 0 && options.objective.tolerance.value_or(1) > 0,
                      "SearchOptions: the generations must not be negative, and the tolerance must "
                      "be positive");
    if (options.refine)
        refiner_.emplace(codec, options.score, options.refinement, options.objective);
}

THREEBODY_HEAVY bool Search::is_finished(const SearchState& state) const {
    const auto& [populations, history, refined] = state;
    const ml::GeneticOptions& genetic = options_.genetic;
    const ml::Index generations_left = options_.generations + ml::Index{1} - history.rows();
    const bool genes_fit = history.rows() == populations.generation + ml::Index{1} &&
                           populations.genes.rows() == genetic.populations * genetic.size &&
                           populations.genes.rows() == std::ssize(populations.losses) &&
                           populations.genes.cols() == codec_->latent_size();
    const bool refined_fit = generations_left == 0 && refined.rows() <= genetic.populations &&
                             std::cmp_equal(refined.cols(), codec_->shape().steps);
    numerics::require(generations_left >= 0 && history.cols() == 2 &&
                          (history.rows() == 0 || genes_fit) &&
                          (refined.rows() == 0 || refined_fit),
                      "Search: the state does not fit the codec and the options");
    return generations_left == 0 && (!refiner_ || refined.rows() == genetic.populations);
}

THREEBODY_HEAVY void Search::step(SearchState& state, const Progress& progress) const {
    numerics::require(!is_finished(state), "Search: the search is finished");
    if (refiner_ && state.history.rows() > options_.generations) {
        refine(state, *refiner_, progress);
    } else {
        evolve(state, progress);
    }
}

THREEBODY_HEAVY void Search::evolve(SearchState& state, const Progress& progress) const {
    const ml::GeneticOptions& genetic = options_.genetic;
    const Progress part =
        detail::items_of(progress, state.history.rows(), 1, options_.generations + ml::Index{1});
    const ml::BatchLoss loss = [&](const ml::Rows<>& genes) {
        return detail::on_all_processes(
            share_, genes, 1, [&](const ml::RowsView<>& own) { return loss_(own, part); });
    };
    ml::Populations& populations = state.populations;
    if (state.history.rows() == 0) {
        populations = ml::first_generation(codec_->latent_size(), loss, genetic);
    } else {
        ml::evolve(populations, loss, genetic);
    }
    std::vector<double> best;
    for (ml::Index p = 0; p < genetic.populations; ++p) {
        const ml::Index winner = ml::fittest(populations, genetic, p);
        best.push_back(populations.losses[static_cast<std::size_t>(winner)]);
    }
    detail::append_rows(state.history, {std::ranges::min(best), numerics::median(best)}, 2);
}

THREEBODY_HEAVY void Search::refine(SearchState& state, const Refiner& refiner,
                                    const Progress& progress) const {
    // Enough to even out their costs, and little to lose in a crash.
    constexpr ml::Index populations_per_thread = 8;
    const ml::GeneticOptions& genetic = options_.genetic;
    const ml::Index done = state.refined.rows();
    const ml::Index left = genetic.populations - done;
    const ml::Index count =
        std::min(left, populations_per_thread * detail::total_threads(share_, left));
    ml::Rows<> latent(count, codec_->latent_size());
    for (ml::Index i = 0; i < count; ++i)
        latent.row(i) =
            state.populations.genes.row(ml::fittest(state.populations, genetic, done + i));
    const Progress part = detail::items_of(progress, done, count, genetic.populations);
    const std::size_t steps = codec_->shape().steps;
    const std::vector<double> refined = detail::on_all_processes(
        share_, latent, steps, [&](const ml::RowsView<>& own) { return refiner(own, part); });
    detail::append_rows(state.refined, refined, static_cast<ml::Index>(steps));
}

THREEBODY_HEAVY SearchResult Search::result(SearchState state, const Progress& progress) const {
    numerics::require(is_finished(state), "Search: the search is not finished");
    const auto judged = [&](const ml::Rows<double>& potentials) {
        std::vector<Finding> findings =
            judge(codec_->shape(), potentials, options_.score, options_.objective,
                  numerics::unknown_stage_of(progress));
        return StageResult{displaced(potentials, findings), std::move(findings)};
    };
    SearchResult result{{}, std::move(state)};
    result.latent = ml::winners(result.state.populations, options_.genetic);
    result.genetic = judged(codec_->decode(result.latent).cast<double>());
    if (refiner_) {
        result.refined = judged(result.state.refined);
        if (!result.best().converged()) result.failure = "no population converged";
    }
    return result;
}

THREEBODY_HEAVY SearchResult run_search(const Codec& codec, const SearchOptions& options,
                                        ml::Checkpoint<SearchState> checkpoint,
                                        const ShareRows& share, const Progress& progress) {
    const Search search(codec, options, share);
    SearchState& state = checkpoint.start;
    while (!search.is_finished(state)) {
        const bool in_last_stage = !options.refine || state.history.rows() > options.generations;
        search.step(state, in_last_stage ? progress : numerics::unknown_stage_of(progress));
        if (checkpoint.save) checkpoint.save(state);
    }
    return search.result(std::move(state), numerics::stage_of(progress, 1, 1));
}

}  // namespace threebody::search
