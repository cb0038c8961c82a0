#include <cmath>
#include <string>
#include <vector>

#include <threebody/extrapolate/crossing.hpp>
#include <threebody/extrapolate/exponential.hpp>
#include <threebody/extrapolate/gaussian_fit.hpp>
#include <threebody/extrapolate/histogram.hpp>
#include <threebody/extrapolate/infrared.hpp>
#include <threebody/extrapolate/tuda_samples.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"
#include "tables.hpp"

using namespace threebody::extrapolate;
using test::tabulate;

namespace {

std::vector<double> frequencies(const std::vector<Sequence>& sequences) {
    std::vector<double> result(sequences.size());
    std::ranges::transform(sequences, result.begin(), &Sequence::hw);
    return result;
}

}  // namespace

TEST_CASE("a curve is exact for cubics in ln hw, and silent outside its data") {
    const auto cubic = [](int, double hw) { return std::pow(std::log(hw) - 3, 3); };
    const Curve curve = tabulate(cubic, 2).curves().front();
    CHECK(test::error(curve.at(13.3).value(), cubic(2, 13.3)) < 1e-13);
    CHECK(!curve.at(9.9));
    CHECK(!curve.at(30.1));
    const auto square = [](int, double hw) { return std::pow(std::log(hw), 2); };
    const Curve three = tabulate(square, 2).select({.hw = 15}).curves().front();
    CHECK(test::error(three.at(11).value(), square(2, 11)) < 1e-14);
    CHECK_REFUSES("repeated", BasisTable({{2, 10, 1}, {2, 10, 2}}, Observable::energy));
    CHECK_REFUSES("no point", tabulate(cubic, 8).select({.least_hw = 31}));
}

TEST_CASE("the exponential finds an exact limit, and its error follows the recipe") {
    CHECK(std::abs(three_point_limit(-34.849, -37.293, -38.537).value() + 39.82661333) < 1e-8);
    CHECK(!three_point_limit(-1, -2, -4));
    CHECK(!three_point_limit(-28.001, -28.002, -28.003));

    // Each frequency converges to its own limit, so the error is half the range over 7.5 MeV.
    const auto energy = [](int nmax, double hw) {
        return -30 + 1e-3 * hw + (4 + std::pow(hw - 20, 2)) * std::exp(-0.3 * nmax);
    };
    const Exponential found = exponential(tabulate(energy, 10));
    CHECK(found.hw == 20);
    CHECK(test::error(found.estimate.value, -29.98) < 1e-13);
    CHECK(test::error(found.estimate.interval.value().upper - found.estimate.value, 0.00375) <
          1e-9);
    CHECK(!exponential(tabulate(energy, 6)).estimate.interval);
    CHECK_REFUSES("3 values of Nmax", exponential(tabulate(energy, 4)));
}

TEST_CASE("the infrared scales have their published values") {
    struct Row {
        Nucleus nucleus;
        int nmax;
        double factor;
    };
    for (const auto& [nucleus, nmax, factor] :
         {Row{{1, 1}, 10, 5.18616702}, Row{{1, 2}, 20, 7.05573062}, Row{{2, 2}, 4, 4.45044513},
          Row{{3, 3}, 10, 6.36323693}}) {
        const BasisScales scales(nucleus, nmax);
        CHECK(std::abs(std::sqrt(scales.length(17) * scales.cutoff(17) / hbar_c) - factor) < 1e-8);
        CHECK(test::error(scales.cutoff(17), factor * std::sqrt(17 * nucleon_mass)) < 1e-8);
    }
    CHECK(Nucleus{3, 5}.quanta() == 4);
    CHECK(Nucleus{8, 10}.quanta() == 16);
    CHECK_REFUSES("two nucleons", BasisScales({1, 0}, 2));
}

TEST_CASE("the infrared envelope leaves out what has not converged in the ultraviolet") {
    const Nucleus triton{1, 2};
    const auto with_ultraviolet = [&](double size) {
        return tabulate(
            [&](int nmax, double hw) {
                const BasisScales scales(triton, nmax);
                return -8 + 300 * std::exp(-0.9 * scales.length(hw)) +
                       size * std::exp(-std::pow(scales.cutoff(hw) / 220, 2));
            },
            16, 50);
    };
    const Infrared pure = naive_infrared(with_ultraviolet(0), triton, 0);
    // A minimum is found to the root of the rounding error.
    CHECK(test::error(pure.estimate.value, -8) < 1e-7);
    CHECK(test::error(pure.momentum, 0.45) < 1e-7);

    const BasisTable table = with_ultraviolet(300);
    const double left = table.lowest() + 8;
    CHECK(std::abs(naive_infrared(table, triton, 0).estimate.value + 8) > left);
    CHECK(std::abs(envelope_infrared(table, triton).estimate.value + 8) < left / 3);
    CHECK_REFUSES("higher frequencies", envelope_infrared(table.select({.hw = 17.5}), triton));
}

TEST_CASE("curves of the radius cross at their common point, unless the crossing is false") {
    const auto radius = [](double slope) {
        return [=](int nmax, double hw) { return 2 - (slope + 1.0 / nmax) * std::log(hw / 16); };
    };
    const BasisTable table = tabulate(radius(0), 8, 30, Observable::radius);
    const CrossingPoint found = crossing_point(table);
    CHECK(test::error(found.hw, 16) < 1e-12);
    CHECK(test::error(found.estimate.interval.value().upper, 2) < 1e-12);
    CHECK_REFUSES("no true crossing", crossing_point(table.select({.least_hw = 17})));
    CHECK_REFUSES("no true crossing",
                  crossing_point(tabulate(radius(1), 8, 30, Observable::radius)));
}

TEST_CASE("TUDa takes five frequencies, and every order of three") {
    const auto around = [](double optimum) {
        return tuda_sequences(
            tabulate([=](int nmax, double hw) { return (1 + std::abs(hw - optimum)) / nmax; }, 10));
    };
    CHECK(frequencies(around(20)) == std::vector{15., 17.5, 20., 22.5, 25.});
    CHECK(frequencies(around(12.5)) == std::vector{10., 12.5, 15., 17.5, 20.});
    const auto radius = [](int nmax, double hw) { return 9 + (14 - hw) / nmax; };
    CHECK(frequencies(tuda_sequences(tabulate(radius, 10, 30, Observable::radius))) ==
          std::vector{15., 17.5, 20., 22.5, 25.});

    const std::vector<TudaSample> samples = tuda_samples(around(20));
    REQUIRE(samples.size() == 60);
    for (const TudaSample& sample : samples) {
        CHECK(std::ranges::min(sample.inputs) == 0);
        CHECK(std::ranges::max(sample.inputs) == 1);
    }
    CHECK(test::error(samples[0].offset + samples[0].range * samples[0].inputs[1], 1) < 1e-7);
}

TEST_CASE("the histogram and the Gaussian fit find known distributions") {
    threebody::Random random(1);
    std::vector<double> normal(216'000);
    for (double& value : normal) value = random.normal(5, 2);
    // The tolerances are a few bins, or a few standard errors.
    const Histogram bell(normal);
    CHECK(test::error(bell.width(), 2 * 1.349 * 2 / 60) < 0.01);
    CHECK(std::abs(bell.estimate().value - 5) < 0.2);
    CHECK(std::abs(bell.estimate().interval->lower - 3) < 0.15);
    CHECK(std::abs(bell.estimate().interval->upper - 7) < 0.15);

    // The moving average must be narrow beside the steep edge, which takes many values.
    // The gamma distribution x exp(-x) has its mode at 1, and 68% of it within [0.27, 2.48].
    std::vector<double> skewed(1'728'000);
    for (double& value : skewed) value = -std::log(random.uniform() * random.uniform());
    skewed[0] = 1e30;
    const Estimate estimate = Histogram(skewed).estimate();
    CHECK(std::abs(estimate.value - 1) < 0.1);
    CHECK(std::abs(estimate.interval->lower - 0.27) < 0.1);
    CHECK(std::abs(estimate.interval->upper - 2.48) < 0.1);
    CHECK(Histogram({3, 3, 3}).estimate().value == 3);

    normal.resize(10'000);
    std::fill_n(normal.begin(), 50, -1000);
    const Estimate fit = fit_gaussian(normal);
    CHECK(std::abs(fit.value - 5) < 0.08);
    CHECK(std::abs(fit.interval->upper - fit.value - 2) < 0.08);
    CHECK(std::ranges::min(threebody::numerics::within_three_sigma(normal)) > -1.1);
}
