#include <algorithm>
#include <cmath>
#include <vector>

#include <threebody/ml/genetic.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::ml;

namespace {

std::vector<double> bowl(const Rows<>& genes) {
    std::vector<double> losses;
    for (Index i = 0; i < genes.rows(); ++i)
        losses.push_back(genes(i, 0) < -1 ? NAN : (genes.row(i).array() - 0.7F).square().sum());
    return losses;
}

Populations evolved(const GeneticOptions& options, int generations) {
    Populations state = first_generation(5, bowl, options);
    while (state.generation < generations) evolve(state, bowl, options);
    return state;
}

}  // namespace

TEST_CASE("the genetic algorithm finds a minimum, and never loses its fittest") {
    const GeneticOptions options{.populations = 6};
    Populations state = first_generation(5, bowl, options);
    while (state.generation < 100) {
        const Populations before = state;
        evolve(state, bowl, options);
        for (Index p = 0; p < 6; ++p) {
            REQUIRE(state.losses[fittest(state, options, p)] <=
                    before.losses[fittest(before, options, p)]);
        }
    }
    CHECK(state.losses == bowl(state.genes));
    // A factor hardly ever changes a gene's sign, so a population can get stuck with a gene at 0.
    CHECK(((winners(state, options).array() - 0.7F).abs().rowwise().maxCoeff() < 0.05F).count() >=
          4);
}

TEST_CASE("without mutation, each child lies beyond the fittest, as in Eq. (65)") {
    const GeneticOptions options{.populations = 1, .mutation = 0};
    Populations state = first_generation(5, bowl, options);
    const Rows<> parents = state.genes;
    const RowVector elite = parents.row(fittest(state, options, 0));
    std::vector<Index> mates;
    evolve(
        state,
        [&](const Rows<>& children) {
            for (Index child = 0; child < children.rows(); ++child) {
                for (Index mate = 0; mate < parents.rows(); ++mate) {
                    const RowVector away = elite - parents.row(mate);
                    const float reach =
                        (children.row(child) - elite).dot(away) / away.squaredNorm();
                    if (reach >= 0 && reach <= 1 &&
                        (elite + reach * away - children.row(child)).norm() < 1e-5)
                        mates.push_back(mate);
                }
            }
            return bowl(children);
        },
        options);
    REQUIRE(mates.size() == 20);
    std::ranges::sort(mates);
    for (std::size_t i = 0; i < 20; i += 2) {
        CHECK(mates[i] == mates[i + 1]);
        CHECK((i == 0 || mates[i] != mates[i - 1]));
    }
}

TEST_CASE("a population depends only on the seed and its number") {
    const Populations few = test::on_threads(1, [] { return evolved({.populations = 2}, 10); });
    const Populations many = test::on_threads(3, [] { return evolved({.populations = 5}, 10); });
    CHECK(few.genes == many.genes.topRows(200));
    CHECK(few.genes != evolved({.populations = 2, .seed = 2}, 10).genes);
    CHECK(few.genes.topRows(100) != few.genes.bottomRows(100));
    CHECK_REFUSES("size", evolved({.size = 25}, 1));
}

TEST_CASE("random streams are uniform and unrelated") {
    const Random root(7);
    double sum = 0;
    double product = 0;
    constexpr int count = 100'000;
    for (unsigned i = 0; i < count; ++i) {
        const double a = root.stream(i).uniform(-1, 1);
        sum += a;
        product += a * root.stream(i + 1).uniform(-1, 1);
    }
    // Four standard errors.
    CHECK(std::abs(sum) < 4 * std::sqrt(count / 3.0));
    CHECK(std::abs(product) < 4 * std::sqrt(count / 9.0));
}
