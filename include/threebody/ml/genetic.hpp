#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include <threebody/ml/random.hpp>
#include <threebody/ml/rows.hpp>

// The elitist genetic algorithm of B. Kaspschak and U.-G. Meissner, Mach. Learn. Sci. Tech. 3,
// 025003 (2022), Sec. IV.2.2. All populations advance together, so the loss sees large batches.

namespace threebody::ml {

/// One loss for each row of genes. NaN counts as the worst loss. A row's loss must not depend on
/// the other rows.
using BatchLoss = std::function<std::vector<double>(const Rows<>&)>;

/// The defaults are the paper's.
struct GeneticOptions {
    Index populations = 50;
    Index size = 100;       ///< individuals in a population
    Index mates = 10;       ///< each has two children with the fittest
    Index tournament = 20;  ///< competitors in a tournament
    double mutation = 0.5;  ///< the deviation of the mutation factors in the first generation
    double cooling = 0.98;  ///< multiplies that deviation each generation
    std::uint64_t seed = 1;
};

/// The whole state of a run: with the options, it determines all later generations.
struct Populations {
    Rows<> genes;  ///< one row for each individual, population after population
    std::vector<double> losses;
    int generation = 0;
};

namespace detail {

inline void validate(const GeneticOptions& o) {
    require(
        o.populations >= 1 && o.mates >= 1 && o.tournament >= 1 && o.size >= o.tournament + o.mates,
        "GeneticOptions: it needs a population, a mate, and a size of at least tournament + mates");
    require(o.mutation >= 0 && o.cooling > 0 && std::isfinite(o.mutation * o.cooling),
            "GeneticOptions: the mutation must not be negative, and the cooling must be positive");
}

[[nodiscard]] inline std::vector<double> evaluate(const BatchLoss& loss, const Rows<>& genes) {
    std::vector<double> losses = loss(genes);
    require(std::ssize(losses) == genes.rows(), "the loss must return one value for each row");
    std::ranges::replace_if(
        losses, [](double value) { return std::isnan(value); },
        std::numeric_limits<double>::infinity());
    return losses;
}

/// The stream of one phase in one generation of one population.
[[nodiscard]] inline Random stream(const GeneticOptions& options, Index population, int phase) {
    return Random(options.seed)
        .stream(static_cast<std::uint64_t>(population))
        .stream(static_cast<std::uint64_t>(phase));
}

/// Draws a tournament from the pool, and takes out and returns the competitor that comes first.
template <class Order>
Index hold_tournament(std::vector<Index>& pool, Index competitors, Random& random, Order order) {
    random.choose(pool, static_cast<std::size_t>(competitors));
    const auto place = std::min_element(pool.begin(), pool.begin() + competitors, order);
    const Index chosen = *place;
    pool.erase(place);
    return chosen;
}

/// 0, ..., count - 1 without `excluded`.
[[nodiscard]] inline std::vector<Index> all_but(Index count, Index excluded) {
    std::vector<Index> pool(static_cast<std::size_t>(count));
    std::iota(pool.begin(), pool.end(), 0);
    pool.erase(pool.begin() + excluded);
    return pool;
}

}  // namespace detail

/// The row of the fittest individual of a population.
[[nodiscard]] inline Index fittest(const Populations& state, const GeneticOptions& options,
                                   Index population) {
    const auto first = state.losses.begin() + population * options.size;
    return std::min_element(first, first + options.size) - state.losses.begin();
}

/// The genes of the fittest individuals, one row for each population.
[[nodiscard]] inline Rows<> winners(const Populations& state, const GeneticOptions& options) {
    Rows<> genes(options.populations, state.genes.cols());
    for (Index p = 0; p < options.populations; ++p)
        genes.row(p) = state.genes.row(fittest(state, options, p));
    return genes;
}

/// Populations drawn from the standard normal distribution.
[[nodiscard]] inline Populations first_generation(Index genes, const BatchLoss& loss,
                                                  const GeneticOptions& options = {}) {
    detail::validate(options);
    numerics::require(genes >= 1, "first_generation: an individual needs a gene");
    Populations state{Rows<>(options.populations * options.size, genes), {}};
    for (Index p = 0; p < options.populations; ++p) {
        state.genes.middleRows(p * options.size, options.size) =
            standard_normal(options.size, genes, detail::stream(options, p, 0));
    }
    state.losses = detail::evaluate(loss, state.genes);
    return state;
}

namespace detail {

/// Selection, crossover (Eq. 65) and mutation (Eq. 66) in one population.
inline void breed(const Populations& state, const GeneticOptions& options, Index population,
                  Rows<>& children) {
    Random random = stream(options, population, 2 * state.generation + 1);
    const Index first = population * options.size;
    const double* losses = state.losses.data() + first;
    const Index elite = fittest(state, options, population);
    const double deviation = options.mutation * std::pow(options.cooling, state.generation);
    std::vector<Index> pool = all_but(options.size, elite - first);
    Index child = population * 2 * options.mates;
    for (Index i = 0; i < options.mates; ++i) {
        const Index mate =
            first + hold_tournament(pool, options.tournament, random,
                                    [&](Index a, Index b) { return losses[a] < losses[b]; });
        for (int sibling = 0; sibling < 2; ++sibling, ++child) {
            const auto reach = static_cast<float>(random.uniform());
            children.row(child) =
                state.genes.row(elite) + reach * (state.genes.row(elite) - state.genes.row(mate));
            for (float& gene : children.row(child))
                gene *= static_cast<float>(random.normal(1, deviation));
        }
    }
}

/// Removes the losers of as many tournaments as there are children, and moves the surviving
/// children into the places that became free.
inline void cull(Populations& state, const GeneticOptions& options, Index population,
                 const Rows<>& children, const std::vector<double>& child_losses) {
    Random random = stream(options, population, 2 * state.generation + 2);
    const Index brood = 2 * options.mates;
    const Index first = population * options.size;
    double* losses = state.losses.data() + first;
    const double* young = child_losses.data() + population * brood;
    const auto loss = [&](Index i) {
        return i < options.size ? losses[i] : young[i - options.size];
    };
    std::vector<Index> pool =
        all_but(options.size + brood, fittest(state, options, population) - first);
    std::vector<Index> places;
    for (Index i = 0; i < brood; ++i) {
        const Index loser = hold_tournament(pool, options.tournament, random,
                                            [&](Index a, Index b) { return loss(a) > loss(b); });
        if (loser < options.size) places.push_back(loser);
    }
    for (const Index survivor : pool) {
        if (survivor < options.size) continue;
        state.genes.row(first + places.back()) =
            children.row(population * brood + survivor - options.size);
        losses[places.back()] = loss(survivor);
        places.pop_back();
    }
}

}  // namespace detail

/// Advances all populations by one generation. If the loss throws, the state is unchanged.
inline void evolve(Populations& state, const BatchLoss& loss, const GeneticOptions& options = {}) {
    detail::validate(options);
    numerics::require(state.genes.rows() == options.populations * options.size &&
                          std::ssize(state.losses) == state.genes.rows(),
                      "evolve: the state does not fit the options");
    Rows<> children(options.populations * 2 * options.mates, state.genes.cols());
    for_row_blocks(options.populations, 1,
                   [&](Index p, Index) { detail::breed(state, options, p, children); });
    const std::vector<double> losses = detail::evaluate(loss, children);
    for_row_blocks(options.populations, 1,
                   [&](Index p, Index) { detail::cull(state, options, p, children, losses); });
    ++state.generation;
}

}  // namespace threebody::ml
