#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <numbers>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>
#include <nlohmann/json.hpp>

#include <threebody/spectral/detail/correlation_matrix.hpp>
#include <threebody/spectral/detect.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::spectral;
using Eigen::MatrixXd;
using test::error;
using threebody::Random;

namespace {

MatrixXd planted(std::size_t samples, std::size_t variables, Signal signal, std::uint64_t seed) {
    return with_signal(white_noise(samples, variables, Random(seed)), signal, Random(~seed));
}

/// How far a count of successes is from a chance, in standard errors.
double deviation(int successes, int trials, double chance) {
    return (successes - trials * chance) / std::sqrt(trials * chance * (1 - chance));
}

const std::vector<std::pair<int, int>> shapes{{3, 2},   {9, 5},    {30, 30},
                                              {70, 53}, {26, 301}, {600, 7}};

}  // namespace

TEST_CASE("the eigenvalues of min(i, j) are known") {
    for (const int n : {1, 2, 3, 6, 37, 210}) {
        const MatrixXd matrix = MatrixXd::NullaryExpr(n, n, [](Eigen::Index i, Eigen::Index j) {
            return 1e80 * static_cast<double>(std::min(i, j) + 1);
        });
        const std::vector<double> values = covariance_eigenvalues(matrix);
        for (int k = 0; k < n; ++k) {
            const double sine = std::sin((2 * k + 1) * std::numbers::pi / (4 * n + 2));
            REQUIRE(error(values[k], 1e80 / (4 * sine * sine), values[0]) < 1e-14);
        }
    }
    const MatrixXd diagonal = Eigen::Vector4d(2, 0, 4, 2).asDiagonal();
    const std::vector<double> values = covariance_eigenvalues(diagonal);
    REQUIRE(values.size() == 3);
    CHECK(error(values[0], 4.0) + error(values[1], 2.0) + error(values[2], 2.0) < 1e-14);
    CHECK_REFUSES("symmetric", covariance_eigenvalues(white_noise(3, 3, Random(1))));
}

TEST_CASE("a data spectrum has the moments of its covariance matrix, in any shape") {
    for (const auto& [n, p] : shapes) {
        const MatrixXd data = planted(n, p, {1, 3}, 1).array() * 5 + 1000;
        const MatrixXd centred = data.rowwise() - data.colwise().mean();
        const MatrixXd covariance = centred.transpose() * centred / (n - 1);
        const SampleSpectrum spectrum = data_spectrum(data);
        REQUIRE(std::ssize(spectrum.eigenvalues()) == std::min(n - 1, p));
        const Eigen::Map<const Eigen::ArrayXd> values(spectrum.eigenvalues().data(),
                                                      std::min(n - 1, p));
        CHECK(error(values.sum(), covariance.trace()) < 1e-12);
        CHECK(error(values.square().sum(), covariance.squaredNorm()) < 1e-12);
        CHECK(error(values.cube().sum(), (covariance * covariance).cwiseProduct(covariance).sum()) <
              1e-12);
    }
}

TEST_CASE("the statistics in float are those of the whole spectrum") {
    for (const auto& [n, p] : shapes) {
        MatrixXd data = white_noise(n, p, Random(2));
        data = (data.rowwise() - data.colwise().mean()).colwise().normalized().eval();
        const SampleSpectrum spectrum = data_spectrum(data);
        const double mean = spectrum.law().mean();
        double squares = 0;
        for (const double value : spectrum.eigenvalues()) squares += std::pow(value / mean - 1, 2);
        const Eigen::MatrixXf single = data.cast<float>();
        detail::CorrelationMatrix matrix(single);
        matrix.set_unshuffled();
        // Half of what the permutation test takes for a tie.
        CHECK(error(matrix.spread(), std::sqrt(squares)) < 1e-6);
        CHECK(error(matrix.largest_eigenvalue(Random(3)), spectrum.eigenvalues()[0] * (n - 1)) <
              1e-6);
    }
}

TEST_CASE("all orders of a column are equally likely") {
    Random random(4);
    const std::array<float, 5> values{1, 2, 3, 4, 5};
    std::map<std::array<float, 5>, int> counts;
    for (int i = 0; i < 120'000; ++i) {
        std::array<float, 5> order{};
        detail::shuffle_into(values.data(), 5, order.data(), random);
        ++counts[order];
    }
    REQUIRE(counts.size() == 120);
    for (const auto& [order, count] : counts)
        CHECK(std::abs(deviation(count, 120'000, 1. / 120)) < 4.5);
}

TEST_CASE("the law of Tracy and Widom has its quantiles, its mean and its tail") {
    const auto reference = nlohmann::json::parse(std::ifstream(TEST_DATA "/spectral.json"));
    for (const auto& [chance, s] : reference["tracy_widom"].items())
        CHECK(error(tracy_widom_threshold(1 - std::stod(chance)), s.get<double>()) < 1e-11);
    double mean = -10;
    for (const double from : {-10, -4, 2, 8})
        mean +=
            boost::math::quadrature::gauss<double, 30>::integrate(tracy_widom_tail, from, from + 6);
    CHECK(error(mean, -1.2065335745820) < 1e-12);
    // The next term of the expansion is 3e-5.
    const double power = std::pow(50, 1.5);
    const double tail = std::exp(-2 * power / 3) / (4 * std::sqrt(std::numbers::pi * power));
    CHECK(error(tracy_widom_tail(50), tail * (1 - 41 / (48 * power))) < 3e-5);
}

TEST_CASE("false alarms stay at the level for any kind of noise") {
    const std::vector<std::function<double(Random&, Eigen::Index)>> kinds{
        [](Random& random, Eigen::Index) { return random.normal(); },
        [](Random& random, Eigen::Index) { return random.normal() / random.normal(); },
        [](Random& random, Eigen::Index j) {
            return random.normal(1e6, static_cast<double>(1 + j * j));
        },
        [](Random& random, Eigen::Index) { return std::floor(random.uniform(0, 1.4)); }};
    Random random(5);
    for (const auto& [n, p] : {std::pair{30, 10}, {11, 20}}) {
        for (const auto& kind : kinds) {
            int alarms = 0;
            for (int trial = 0; trial < 600; ++trial) {
                const MatrixXd data = MatrixXd::NullaryExpr(
                    n, p, [&](Eigen::Index, Eigen::Index j) { return kind(random, j); });
                const auto found =
                    test::on_threads(1, [&] { return permutation_test(data, {.seed = random()}); });
                alarms += found.p_value <= 0.05 ? 1 : 0;
            }
            CHECK(std::abs(deviation(alarms, 600, 0.05)) < 3);
        }
    }
}

TEST_CASE("ties count against a signal") {
    // Two of the six ways to place the ones correlate these columns perfectly.
    const MatrixXd data{{0, 0.1}, {0, 0.1}, {1, 0.7}, {1, 0.7}};
    const PermutationTest found =
        permutation_test(data, {.permutations = 2999, .stop_early = false});
    CHECK(std::abs(found.john - 1.0 / 3) < 0.03);
    CHECK(found.largest == found.john);
    CHECK(found.p_value == found.john);
    const MatrixXd orthogonal{{0, 0.1}, {0, 0.7}, {1, 0.1}, {1, 0.7}};
    CHECK(detect(orthogonal).p_value == 1);
}

TEST_CASE("detect finds the rank and the noise level of a strong signal") {
    for (const auto& [n, p] : {std::pair{200, 120}, {80, 400}}) {
        MatrixXd data = 3 * planted(n, p, {3, 4}, 6);
        const Detection bare = detect(data_spectrum(data));
        CHECK(bare.outliers == 3);
        CHECK(bare.p_value < 1e-10);
        data.col(7).setConstant(0.1);
        const Detection found = detect(data);
        CHECK(found.signal);
        CHECK(found.p_value == 0.005);
        CHECK(found.outliers == 3);
        CHECK(found.constant_columns == std::vector<std::size_t>{7});
        // Three standard errors of a variance from 24,000 numbers.
        CHECK(error(found.noise_variance, 9.0) < 0.03);
        CHECK(error(bare.noise_variance, 9.0) < 0.03);
    }
    const MatrixXd noiseless = white_noise(30, 2, Random(1)) * white_noise(2, 12, Random(2));
    CHECK(detect(data_spectrum(noiseless)).outliers == 2);
    CHECK(detect(data_spectrum(noiseless)).noise_variance == 0);
}

TEST_CASE("the early stop and the threads change no verdict") {
    int early = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        const MatrixXd data = planted(60, 40, {4, 0.1 * static_cast<double>(seed)}, seed);
        const Detection one = test::on_threads(1, [&] { return detect(data); });
        const Detection three = test::on_threads(3, [&] { return detect(data); });
        CHECK(one.john.p_value == three.john.p_value);
        CHECK(one.largest.p_value == three.largest.p_value);
        CHECK(one.permutations == three.permutations);
        CHECK(one.threshold == three.threshold);
        CHECK(one.spectrum.eigenvalues() == three.spectrum.eigenvalues());
        CHECK((one.outliers > 0) == (one.signal && one.largest.p_value <= 0.025));
        CHECK(one.signal == detect(data, {.stop_early = false}).signal);
        CHECK(one.p_value == three.p_value);
        early += one.permutations < 199 ? 1 : 0;
    }
    CHECK(early >= 3);
    CHECK(early <= 10);
}

TEST_CASE("permutations find a signal inside the bulk as often as the laws of white noise") {
    int permuted = 0;
    int bare = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        const MatrixXd data = planted(80, 60, {8, 1}, seed);
        permuted += test::on_threads(1, [&] { return detect(data); }).signal ? 1 : 0;
        bare += detect(data_spectrum(data)).signal ? 1 : 0;
    }
    CHECK(bare > 30);
    // The two disagree on about nine draws, so their counts differ by about three.
    CHECK(permuted >= bare - 6);
}

TEST_CASE("a small level gets enough permutations, and misuse is refused") {
    MatrixXd data = planted(50, 6, {1, 30}, 7);
    const Detection found = detect(data, {.level = 1e-3});
    CHECK(found.signal);
    CHECK(found.permutations == 4999);
    CHECK_REFUSES("it takes 39", detect(data, {.permutations = 19}));
    CHECK_REFUSES("limit", detect(data, {.level = 1e-9}));
    CHECK_REFUSES("level", detect(data, {.level = NAN}));
    CHECK_REFUSES("three rows", detect(data.topRows(2)));
    CHECK_REFUSES("not constant", detect(MatrixXd::Ones(9, 4)));
    data(3, 2) = NAN;
    CHECK_REFUSES("column 3", detect(data));
    CHECK_REFUSES("not positive", SampleSpectrum({3, 2, -1}, 10));
    CHECK_REFUSES("incomplete", SampleSpectrum({3, 2, 1}, 10, 5));
    CHECK_REFUSES("than samples", SampleSpectrum({5, 4, 3, 2, 1}, 2));
}

TEST_CASE("the laws of white noise are calibrated") {
    for (const auto& [n, p] : {std::pair{120, 90}, {50, 400}}) {
        int john = 0;
        int largest = 0;
        double squares = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            const SampleSpectrum spectrum = noise_spectrum(n, p, Random(9).stream(trial));
            john += john_test(spectrum).p_value <= 0.05 ? 1 : 0;
            largest += largest_eigenvalue_test(spectrum).p_value <= 0.05 ? 1 : 0;
            for (const double value : spectrum.eigenvalues()) squares += value * value / p / 1000;
        }
        CHECK(std::abs(deviation(john, 1000, 0.05)) < 3);
        CHECK(std::abs(deviation(largest, 1000, 0.05)) < 3);
        CHECK(error(squares, (n + p + 1.0) / n) < 3e-3);  // Wishart's mean, to three errors
    }
}

TEST_CASE("the diagnostics do not depend on the unit, and show a strong signal") {
    const MatrixXd data = planted(200, 150, {6, 2.5}, 10);
    const Diagnostics found = diagnose(data_spectrum(data), {.draws = 9}).value();
    const Diagnostics scaled = diagnose(data_spectrum(1e-6 * data), {.draws = 9}).value();
    CHECK(found.region.value < found.region.low);
    CHECK(found.region.low < found.region.high);
    CHECK(scaled.region.value == found.region.value);
    CHECK(error(scaled.dimensions[8].quartic.high, found.dimensions[8].quartic.high) < 1e-9);
    CHECK_FALSE(diagnose(SampleSpectrum({2, 1}, 3)));
    CHECK_FALSE(diagnose(SampleSpectrum({1, 1, 1}, 1000)));
}
