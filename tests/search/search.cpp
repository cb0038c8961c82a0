#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <threebody/numerics/spline.hpp>
#include <threebody/search/detail/potential_residuals.hpp>
#include <threebody/search/displacement_networks.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/random_potentials.hpp>
#include <threebody/search/refine.hpp>
#include <threebody/search/search.hpp>
#include <threebody/search/training.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody;
using namespace threebody::search;

namespace {

const PcaCodec& pca_codec() {
    static const PcaCodec codec = [] {
        const Array<> data = PotentialGenerator().rows(600, 1);
        return PcaCodec(ml::fit_pca(as_rows(data), 24, ml::Random(1)));
    }();
    return codec;
}

ml::Rows<> search_winners(const Codec& codec, const LatentLossOptions& options, int generations) {
    const ml::GeneticOptions genetic{.populations = 6, .seed = 11};
    const ml::BatchLoss loss = latent_loss(codec, options);
    ml::Populations state = ml::first_generation(codec.latent_size(), loss, genetic);
    while (state.generation < generations) ml::evolve(state, loss, genetic);
    return ml::winners(state, genetic);
}

}  // namespace

TEST_CASE("the fit of a power law returns its exponent and displacement") {
    const auto grid = log_grid<double>(300);
    const PowerLawFit fit = fit_power_law(grid, to_scaled(power_law(grid, 2.4, 0.5)), 0.25);
    // Sums over 300 steps, and an intercept that is a difference of larger numbers.
    CHECK(test::error(fit.exponent(), 2.4) < 1e-13);
    CHECK(test::error(fit.displacement, 0.75) < 1e-13);
}

TEST_CASE("PCA's codes spread by 2, and it reconstructs closely") {
    const Array<> data = PotentialGenerator().rows(600, 1);
    const ml::Moments moments = ml::column_moments(pca_codec().encode(as_rows(data)));
    CHECK(moments.mean.cwiseAbs().maxCoeff() < 1e-4);
    CHECK((moments.deviation.array() - 2).abs().maxCoeff() < 1e-4);
    CHECK(reconstruction_loss(pca_codec(), as_rows(PotentialGenerator().rows(100, 2))) < 1e-4);
}

TEST_CASE("the Jacobian of the gaps' residuals, or of one's own, matches finite differences") {
    const auto grid = log_grid<double>();
    const PoleResiduals own = [](const Score<>& score, std::span<const double> log_poles) {
        return std::vector{score.displacement, score.coverage, score.lc_loss.value_or(0),
                           std::sin(log_poles[5]), log_poles[40] * log_poles[60]};
    };
    const ml::Rows<double> directions = threebody::numerics::spline_basis(
        Eigen::ArrayXd::LinSpaced(1000, 0, 1), 3, Eigen::ArrayXd::LinSpaced(3, 0.25, 0.75));
    for (unsigned i = 0; i < 12; ++i) {
        search::detail::PotentialResiduals residuals(grid, {}, i < 6 ? PoleResiduals() : own);
        const Eigen::VectorXd potential =
            PotentialGenerator()(PotentialDraw::from(ml::Random(i % 6)));
        const Eigen::MatrixXd jacobian = residuals.jacobian(potential, directions);
        for (ml::Index k = 0; k < directions.cols(); ++k) {
            const Eigen::VectorXd above = residuals(potential + 1e-8 * directions.col(k)).value();
            const Eigen::VectorXd below = residuals(potential - 1e-8 * directions.col(k)).value();
            // The poles' rounding errors of 1e-13, over the step, leave about five digits.
            CHECK(((above - below) / 2e-8 - jacobian.col(k)).norm() < 1e-5 * jacobian.norm());
        }
    }
}

TEST_CASE("even poles in a corner of the window do not pass for a limit cycle") {
    const GridShape shape;
    const auto grid = shape.grid();
    ml::Rows<double> potential(1, 1000);
    for (ml::Index i = 0; i < 1000; ++i)
        potential(0, i) = -std::log(grid[i]) / 4 - (i < 500 ? 0 : 9);
    const Finding finding = judge(shape, potential, {}).front();
    CHECK(finding.score.lc_loss < 0.05);
    CHECK(finding.score.coverage < 0.51);
    CHECK_FALSE(finding.converged());
    search::detail::PotentialResiduals residuals(grid, {});
    CHECK(residuals(potential.transpose()).value().norm() > 0.4);
}

TEST_CASE("the search and its refinement find 1/r^2, with the same bits on any threads") {
    for (const ScoreOptions<>& score :
         {ScoreOptions<>(), ScoreOptions<>{Channel::published(4), 0.7, 60}}) {
        const auto refined = [&] {
            return Refiner(pca_codec(), score)(search_winners(pca_codec(), {score}, 20));
        };
        const ml::Rows<double> potentials = test::on_threads(1, refined);
        CHECK(test::on_threads(3, refined) == potentials);
        for (const Finding& finding : judge({}, potentials, score)) {
            CHECK(finding.converged());
            CHECK(finding.score.lc_loss < 1e-6);
            CHECK(finding.score.coverage > 0.95);
            CHECK(std::abs(finding.fit.exponent() - 2) < 1e-5);
        }
    }
}

TEST_CASE("a small VAE ensemble serves the same search") {
    const GridShape shape{.steps = 126, .log_range = 6};
    const Array<> data = PotentialGenerator(shape).rows(1600, 1);
    ml::Booster<ml::Vae<>> booster({{}, as_rows(data).topRows(1500)},
                                   {{}, as_rows(data).bottomRows(100)}, {}, ml::Random(1));
    for (int member = 0; member < 3; ++member) booster.add_member();
    const VaeCodec codec(booster.ensemble(), shape.log_range);
    CHECK(test::error(reconstruction_loss(codec, as_rows(data).bottomRows(100)),
                      booster.ensemble().stages.back().test_loss) < 1e-3);

    const ScoreOptions<> score{.poles = 25};
    const auto findings =
        judge(shape, Refiner(codec, score)(search_winners(codec, {score}, 40)), score);
    CHECK(std::ranges::count_if(findings, [](const Finding& f) {
              return f.converged() && std::abs(f.fit.exponent() - 2) < 1e-4;
          }) >= 5);
}

TEST_CASE("the search takes a loss and displacements of the user's own") {
    // Crowd the poles into half of the window.
    const PoleLoss half = [](const Score<>& score, std::span<const double>) {
        return std::abs(score.coverage - 0.5);
    };
    const ml::Rows<double> winners =
        pca_codec().decode(search_winners(pca_codec(), {.loss = half}, 15)).cast<double>();
    for (const Finding& finding : judge({}, winners, {}))
        CHECK(std::abs(finding.score.coverage - 0.5) < 0.01);

    const ml::Examples examples = displacement_examples(pca_codec(), 5, {}, ml::Random(1));
    const auto given = latent_loss(pca_codec(), {.displacements = [&](const ml::RowsView<>&) {
                                       return examples.targets;
                                   }})(examples.inputs);
    const auto closed = latent_loss(pca_codec())(examples.inputs);
    for (std::size_t i = 0; i < 5; ++i)
        CHECK(test::error(given[i], closed[i]) < 1e-2);  // the targets are floats
    const auto empty = latent_loss(pca_codec(), {.displacements = [&](const ml::RowsView<>&) {
                                       return ml::Rows<>::Constant(5, 1, -20);
                                   }});
    CHECK(std::isinf(empty(examples.inputs).front()));
}

TEST_CASE("residuals of one's own go through both stages, and recover a potential from its poles") {
    const ScoreOptions<> score{.poles = 60};
    const auto grid = log_grid<double>();
    Scorer<> scorer(grid, score);
    const double displacement = scorer(to_scaled(power_law(grid, 2.1, 0.0))).displacement;
    const PoleResiduals misses = [wanted = scorer.log_poles()](const Score<>& /*score*/,
                                                               std::span<const double> log_poles) {
        std::vector<double> residuals(std::min(wanted.size(), log_poles.size()));
        for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] = log_poles[i] - wanted[i];
        return residuals;
    };
    SearchOptions options{score, {misses, 1e-8}, {.populations = 4}, 30};
    const SearchResult result = run_search(pca_codec(), options);
    REQUIRE(result.converged());
    CHECK(std::ranges::min(result.genetic.findings, {}, &Finding::loss).loss > 1e-3);
    CHECK(test::error(result.state.history(30, 0),
                      std::ranges::min(result.genetic.findings, {}, &Finding::loss).loss) < 1e-12);
    // The power law lies in the span of the splines, so the misses can vanish.
    CHECK(result.best().loss < 1e-8);
    CHECK(std::abs(result.best().fit.exponent() - 2.1) < 1e-7);
    CHECK(std::abs(result.best().fit.displacement - displacement) < 1e-7);

    options.objective.residuals = [](const Score<>& s, std::span<const double> /*log_poles*/) {
        return std::vector{2 - s.coverage};
    };
    options.generations = 1;
    CHECK_FALSE(run_search(pca_codec(), options).converged());
}

TEST_CASE("a search has the same bits from any of its states, and on several processes") {
    const SearchOptions options{
        .score = {.poles = 40}, .genetic = {.populations = 11}, .generations = 3};
    std::vector<SearchState> states;
    std::vector<double> shares;
    const SearchResult whole = test::on_threads(1, [&] {
        return run_search(pca_codec(), options,
                          {.save = [&](const SearchState& state) { states.push_back(state); }},
                          all_rows_here, [&](double share) { shares.push_back(share); });
    });
    CHECK(whole.converged());
    CHECK(std::ranges::is_sorted(shares));
    CHECK(shares.back() == 1);
    REQUIRE(states.size() == 6);  // four generations, then eight populations and three

    const ShareRows in_thirds = [](std::size_t count, std::size_t width, const RowWork& work) {
        std::vector<double> rows(count * width);
        for (std::size_t part = 0; part < 3; ++part)
            work(count * part / 3, count * (part + 1) / 3, rows.data() + count * part / 3 * width);
        return rows;
    };
    for (const std::size_t step : {0U, 3U, 4U, 5U}) {
        const SearchResult resumed = run_search(pca_codec(), options, {states[step]}, in_thirds);
        CHECK(resumed.state.history == whole.state.history);
        CHECK(resumed.refined.potentials == whole.refined.potentials);
    }

    const Search steps(pca_codec(), options);
    const Progress stop = [](double /*share*/) { throw std::runtime_error("stop"); };
    for (const std::size_t step : {1U, 4U}) {
        SearchState state = states[step];
        CHECK_THROWS_AS(steps.step(state, stop), std::runtime_error);
        CHECK(state.populations.genes == states[step].populations.genes);
        CHECK(state.refined.rows() == states[step].refined.rows());
    }
    CHECK_REFUSES("not finished", steps.result(states[4]));
    CHECK_REFUSES("does not fit", run_search(pca_codec(), {}, {states[1]}));
}

TEST_CASE("a codec's training goes on from its checkpoint to the same bits") {
    const TrainingSet data = random_training_set(110, {.steps = 45, .log_range = 4});
    CHECK(data.test.row(1) == as_rows(PotentialGenerator({45, 4}).rows(22, 1)).row(21));
    const TrainingOptions options{.members = 3, .epochs = 2};
    std::vector<ml::VaeEnsemble> states;
    const TrainedCodec whole = train_codec(
        data, options, {.save = [&](const ml::VaeEnsemble& state) { states.push_back(state); }});
    REQUIRE(states.size() == 3);
    CHECK(whole.codec->shape().log_range == 4);
    std::vector<double> shares;
    const TrainedCodec resumed =
        train_codec(data, options, {states[0]}, [&](double share) { shares.push_back(share); });
    CHECK(resumed.test_loss == whole.test_loss);
    CHECK(resumed.latent_spread == whole.latent_spread);
    CHECK(test::error(shares.front(), 1.0 / 3) < 1e-15);
    CHECK(shares.back() == 1);

    CHECK_REFUSES("no fewer", train_codec(data, {.members = 2}, {states[2]}));
    CHECK_REFUSES("33 potentials", train_codec(random_training_set(32, {.steps = 45})));
    CHECK_THROWS_AS(check_training_size(100, 20'000, {}), TooManyWeights);
    check_training_size(100, 20'000, {.codec = CodecKind::pca});
    ml::Rows<> damaged = data.training;
    damaged(6, 2) = NAN;
    CHECK_REFUSES("row 7", training_set(damaged));
}
