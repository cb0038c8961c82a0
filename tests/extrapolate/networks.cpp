#include <cmath>
#include <vector>

#include <threebody/extrapolate/detail/lane_algebra.hpp>
#include <threebody/extrapolate/isu.hpp>
#include <threebody/extrapolate/recommender.hpp>
#include <threebody/extrapolate/tuda.hpp>
#include <threebody/ml/perceptron.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"
#include "tables.hpp"

using namespace threebody::extrapolate;
namespace ml = threebody::ml;
namespace numerics = threebody::numerics;
using test::tabulate;
using threebody::Random;

namespace {

double decaying(int nmax, double hw) {
    return -30 + (6 + std::pow(hw - 20, 2) / 25) * std::exp(-0.3 * nmax);
}

/// Stretched exponentials with a little noise, for which the plain exponential falls short.
std::vector<SolvedTable> stretched(std::size_t count, Random random) {
    std::vector<SolvedTable> tables;
    while (tables.size() < count) {
        const double limit = random.uniform(-40, -5);
        const double rate = random.uniform(1.2, 2.2);
        const double size = random.uniform(20, 80);
        const double optimum = random.uniform(16, 24);
        const auto energy = [&](int nmax, double hw) {
            const double shape = 1 + 4 * std::pow(std::log(hw / optimum), 2);
            return limit +
                   size * shape * std::exp(-rate * std::sqrt(nmax) + random.normal(0, 0.003));
        };
        tables.push_back({tabulate(energy, 14), limit});
    }
    return tables;
}

}  // namespace

TEST_CASE("the algebra on lanes solves a system whose inverse is known") {
    using V = numerics::Lanes<double, 1>;
    // With rows of ones, A + 2 = 2 + 4 * (all ones), whose eigenvalues are 2 and once 26.
    std::array<V, 6> x;
    x.fill(V(1.0));
    const std::vector rows(4, x);
    detail::LaneMatrix<V, 6> a;
    detail::gram<V, 6>(rows, a);
    detail::LaneCholesky<V, 6> cholesky;
    cholesky.factor(a, V(2.0));
    using numerics::largest;
    CHECK(test::error(largest(cholesky.inverse_trace()), 2.5 + 1.0 / 26) < 1e-14);
    x[4] = V(8.0);
    cholesky.solve(x);
    CHECK(test::error(largest(x[0]), -0.5) < 1e-14);
    CHECK(test::error(largest(x[4]), 3) < 1e-14);
}

TEST_CASE("each ISU cut stops its own kind of network") {
    const BasisTable table = tabulate(decaying, 10);
    IsuCuts cuts = IsuCuts::of(Observable::energy);
    const auto passed = [&](double rms, auto extra) {
        const auto network = [&](int nmax, double hw) {
            return decaying(nmax, hw) + extra(std::max(0, nmax - 10), hw);
        };
        return apply_cuts(table, cuts, rms, network).cuts_passed;
    };
    const auto plunge = [](int beyond, double) { return -60 * std::tanh(beyond / 10.0); };
    CHECK(passed(0.015, [](int, double) { return 0; }) == 0);
    CHECK(passed(0.01, [](int beyond, double hw) { return -2e-4 * beyond * hw; }) == 1);
    CHECK(passed(0.01, [](int beyond, double) { return beyond > 30 ? 0.03 : 0; }) == 2);
    CHECK(passed(0.01, [](int beyond, double) { return -0.01 * beyond; }) == 3);
    CHECK(passed(0.01, plunge) == 3);
    CHECK(passed(0.01, [](int, double) { return 0; }) == 4);
    cuts.settling.reset();
    CHECK(passed(0.01, plunge) == 4);
}

TEST_CASE("the ISU tally keeps the best, and gives no error from a handful") {
    IsuTally tally;
    tally.add({2, 0.001, -90});
    CHECK(!tally.estimate());
    for (int i = 0; i < 10; ++i) tally.add({4, 0.01, -50});
    CHECK(!tally.estimate().value().interval);
    for (int i = -24; i <= 24; ++i) tally.add({4, 0.005, -30 + 0.001 * i});
    CHECK(tally.passed() == std::array<std::size_t, 4>{60, 60, 59, 59});
    CHECK(tally.best() == 50);
    CHECK(tally.predictions().size() == 49);
    CHECK(test::error(tally.estimate().value().value, -30) < 1e-12);
}

TEST_CASE("the ISU ensemble finds a limit, with the same bits however it is divided") {
    const BasisTable table = tabulate(decaying, 12);
    const IsuEnsemble ensemble(table);
    const std::vector<IsuVerdict> verdicts =
        test::on_threads(1, [&] { return ensemble.train(0, 600); });
    IsuTally tally;
    for (const IsuVerdict& verdict : verdicts) tally.add(verdict);
    CHECK(tally.estimate().value().interval);
    CHECK(std::abs(tally.estimate().value().value + 30) < (table.lowest() + 30) / 3);

    const std::vector<IsuVerdict> part =
        test::on_threads(3, [&] { return ensemble.train(101, 19); });
    for (std::size_t i = 0; i < part.size(); ++i)
        CHECK(part[i].test_rms == verdicts[101 + i].test_rms);
    CHECK_REFUSES("needs 20 points", IsuEnsemble(table.select({.nmax = 4})));
}

TEST_CASE("ReLU passes its gradient, and AdamW shrinks what has none") {
    Random random(3);
    ml::Network<double> network = ml::make_network<double>(ml::perceptron({2, 5, 1}));
    ml::randomise(network, random, 2);
    ml::Pass<double> pass(network, 1);
    pass.prepare_training(network);
    const auto output = [&](double x) {
        pass.input().col(0) << x, -0.7;
        pass.forward(network);
        return pass.output()(0, 0);
    };
    const double slope = (output(0.4 + 1e-6) - output(0.4 - 1e-6)) / 2e-6;
    CHECK(pass.values(1).col(0).minCoeff() == 0);
    pass.output_gradient()(0, 0) = 1;
    ml::Adam<double> adam(network, {.shrinkage = 2});
    pass.backward(network, 1, ml::Pass<double>::Reach::input, adam.step(0));
    CHECK(test::error(pass.input_gradient()(0, 0), slope) < 1e-8);

    const double before = network[1].biases()[0];
    pass.output_gradient().setZero();
    ml::Adam<double> fresh(network, {.shrinkage = 2});
    pass.backward(network, 1, ml::Pass<double>::Reach::parameters, fresh.step(0.1));
    CHECK(test::error(network[1].biases()[0], 0.8 * before) < 1e-9);
}

TEST_CASE("TUDa learns the limits of tables that it has not seen") {
    const ml::Rows<> examples = tuda_examples(stretched(60, Random(1)));
    CHECK(examples.rows() == 60L * 4 * 60);
    const auto networks =
        test::on_threads(1, [&] { return train_tuda(examples, 0, 4, {.draws = 60'000}); });
    for (const auto& [table, limit] : stretched(5, Random(2)))
        CHECK(std::abs(tuda(table, networks).estimate.value - limit) <
              (table.lowest() - limit) / 3);
    const auto again =
        test::on_threads(2, [&] { return train_tuda(examples, 2, 2, {.draws = 60'000}); });
    CHECK(again[1][0].parameters() == networks[3][0].parameters());
}

TEST_CASE("the recommender is calibrated, blind to a shift, and under the variational bound") {
    Recommender recommender =
        train_recommender(stretched(200, Random(1)), {.networks = 3, .draws = 150'000});
    // So many that the scatter of the calibration is small beside that of the 200 tables below.
    recommender.calibrate(stretched(2000, Random(2)));
    int covered = 0;
    double left = 0;
    for (const auto& [table, limit] : stretched(200, Random(3))) {
        const Estimate estimate = recommender(table);
        covered += estimate.interval->lower <= limit && limit <= estimate.interval->upper ? 1 : 0;
        left += std::abs(estimate.value - limit) / (table.lowest() - limit) / 200;
        CHECK(estimate.interval->upper <= table.lowest());
    }
    // Three standard errors around 68% of 200.
    CHECK(covered >= 116);
    CHECK(covered <= 156);
    CHECK(left < 0.1);

    const double plain = recommender(tabulate(decaying, 10)).value;
    const auto shifted = [](int nmax, double hw) { return decaying(nmax, hw) - 50; };
    CHECK(std::abs(recommender(tabulate(shifted, 10)).value - plain + 50) < 1e-5);
    const Estimate converged = recommender(tabulate([](int, double) { return -8.2503; }, 10));
    CHECK(converged.interval->upper <= -8.2503);
    CHECK(converged.interval->lower > -8.251);
    CHECK_REFUSES("3 values of Nmax", recommender(tabulate(decaying, 4)));
}
