#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/search/displacement_networks.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/random_potentials.hpp>
#include <threebody/search/refine.hpp>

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

TEST_CASE("the Jacobian of the gap residuals matches finite differences") {
    const auto grid = log_grid<double>();
    GapResiduals residuals(grid, {});
    const ml::Rows<double> directions = threebody::numerics::spline_basis(
        Eigen::ArrayXd::LinSpaced(1000, 0, 1), 3, Eigen::ArrayXd::LinSpaced(3, 0.25, 0.75));
    for (unsigned i = 0; i < 6; ++i) {
        const Eigen::VectorXd potential = PotentialGenerator()(PotentialDraw::from(ml::Random(i)));
        Eigen::MatrixXd jacobian(residuals.size(), directions.cols());
        residuals.differentiate(potential, directions, jacobian);
        Eigen::VectorXd above(residuals.size());
        Eigen::VectorXd below(residuals.size());
        for (ml::Index k = 0; k < directions.cols(); ++k) {
            REQUIRE(residuals.evaluate(potential + 1e-8 * directions.col(k), above));
            REQUIRE(residuals.evaluate(potential - 1e-8 * directions.col(k), below));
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
    CHECK_FALSE(finding.converged);
    GapResiduals residuals(grid, {});
    Eigen::VectorXd values(residuals.size());
    REQUIRE(residuals.evaluate(potential.transpose(), values));
    CHECK(values.norm() > 0.4);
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
            CHECK(finding.converged);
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
              return f.converged && std::abs(f.fit.exponent() - 2) < 1e-4;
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
