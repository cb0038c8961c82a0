#include <cmath>
#include <cstdlib>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <threebody/faddeev/oscillator.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::faddeev;

namespace {

constexpr double nucleon = 41.47;

double volkov(double r) {
    return 144.86 * std::exp(-std::pow(r / 0.82, 2)) - 83.34 * std::exp(-std::pow(r / 1.6, 2));
}

OscillatorLevel level(const std::function<double(double)>& potential, int bodies, int nmax,
                      double hw, double h = nucleon) {
    return oscillator_levels(potential, h, {hw}, {bodies, nmax, nmax}).front();
}

}  // namespace

TEST_CASE("the lowest oscillator state has its closed forms at any frequency") {
    using std::numbers::inv_sqrtpi;
    for (const double hw : {1e-8, 1e-3, 1.0, 30.0, 1e4}) {
        const double b = std::sqrt(2 * nucleon / hw);
        const auto check = [&](const std::function<double(double)>& potential, double mean) {
            // The quadrature's tolerance is 1e-12 a panel.
            CHECK(test::error(level(potential, 2, 0, hw).energy, 0.75 * hw + mean) < 1e-11);
            CHECK(test::error(level(potential, 3, 0, hw).energy, 1.5 * hw + 3 * mean) < 1e-11);
        };
        check([](double r) { return 1e7 * std::exp(-r * r); }, 1e7 * std::pow(1 + b * b, -1.5));
        check([](double r) { return 5 / r; }, 10 * inv_sqrtpi / b);
        check([](double r) { return 3 / (r * r); }, 6 / (b * b));
        check([&](double r) { return r < 0.7 * b ? hw : 0; },
              hw * (std::erf(0.7) - 1.4 * inv_sqrtpi * std::exp(-0.49)));
    }
}

TEST_CASE("the oscillator truncation has the levels of an independent dense calculation") {
    struct Row {
        int bodies;
        OscillatorLevel level;
    };
    for (const auto& [bodies, expected] :
         {Row{3, {0, 5, -1.3807548708961868, 2.8799305547182903}},
          Row{3, {8, 80, -1.0687785950681365, 1.2268267137504771}},
          Row{3, {40, 5, -7.856818557738009, 1.7842374246772423}},
          Row{3, {40, 20, -8.428189365045014, 1.7409217237051078}},
          Row{3, {160, 20, -8.43093561642553, 1.741024749434743}},
          Row{2, {8, 10, -0.27894939446042744, 2.4460274088045595}},
          Row{2, {120, 5, -0.5425272318900981, 3.601992426307367}}}) {
        const OscillatorLevel found = level(volkov, bodies, expected.nmax, expected.hbar_omega);
        // The energy's error is of second order in the residual, the radius's of first.
        CHECK(test::error(found.energy, expected.energy) < 1e-11);
        CHECK(test::error(found.rms_radius, expected.rms_radius) < 1e-9);
    }
    const auto yukawas = [](double r) {
        return (1458.047 * std::exp(-3.11 * r) - 578.089 * std::exp(-1.55 * r)) / r;
    };
    CHECK(test::error(level(yukawas, 3, 40, 40).energy, -7.45828237353963) < 1e-11);
}

TEST_CASE("with a hard core, energies fall with Nmax and do not depend on the path there") {
    const auto core = [](double r) { return 2e6 * std::exp(-3.6 * r) - 300 * std::exp(-r); };
    const std::vector<double> frequencies{0.1, 2, 50};
    const auto table = [&] { return oscillator_levels(core, 12.12, frequencies, {.nmax = 30}); };
    const std::vector<OscillatorLevel> levels = test::on_threads(1, table);
    const std::vector<OscillatorLevel> shared = test::on_threads(3, table);
    REQUIRE(levels.size() == 48);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        CHECK(levels[i].rms_radius == shared[i].rms_radius);
        if (i >= 3) CHECK(levels[i].energy <= levels[i - 3].energy);
    }
    CHECK(test::error(level(core, 3, 30, 2, 12.12).energy, levels[46].energy) < 1e-9);
}

TEST_CASE("the oscillator truncation refuses what it cannot compute") {
    CHECK_REFUSES("2 or 3", level(volkov, 4, 2, 20));
    CHECK_REFUSES("even", level(volkov, 3, 3, 20));
    CHECK_REFUSES("limit of 400", level(volkov, 3, 402, 20));
    CHECK_REFUSES("hbar omega", level(volkov, 3, 2, NAN));
    CHECK_REFUSES("not finite", level([](double r) { return std::sqrt(1 - r); }, 3, 2, 20));
    for (const int power : {3, 12}) {
        const auto steep = [&] { level([&](double r) { return std::pow(r, -power); }, 2, 4, 20); };
        CHECK(test::contains(test::refusal<std::runtime_error>(steep), "too singular"));
    }
}

TEST_CASE("a local potential in momentum space has the same levels") {
    constexpr double step = 0.05;
    NonlocalPotential potential{step, Eigen::MatrixXd(300, 300)};
    for (Eigen::Index n = 0; n < potential.kernel.size(); ++n) {
        const auto [i, j] = std::div(n, potential.kernel.rows());
        const auto transform = [](Eigen::Index count) {
            return -25 * 1.6 * std::numbers::inv_sqrtpi *
                   std::exp(-std::pow(0.8 * step * static_cast<double>(count), 2));
        };
        potential.kernel(i, j) = transform(i - j) - transform(i + j + 1);
    }
    const auto well = [](double r) { return -50 * std::exp(-std::pow(r / 1.6, 2)); };
    CHECK(test::error(oscillator_levels(potential, nucleon, {15}, {.nmax = 20}).back().energy,
                      level(well, 3, 20, 15).energy) < 1e-11);
    CHECK_REFUSES("too coarse", oscillator_levels(potential, nucleon, {0.1}));
}

TEST_CASE("the oscillator basis takes a pair potential, with its offset once for each pair") {
    PairPotential potential{.v = volkov, .hbar2_over_m = nucleon, .offset = 7};
    CHECK(oscillator_levels(potential, {20}, {2, 8, 8}).front().energy ==
          level(volkov, 2, 8, 20).energy + 7);
    CHECK(oscillator_levels(potential, {20}, {3, 8, 8}).front().energy ==
          level(volkov, 3, 8, 20).energy + 21);
    potential.last_value = -1;
    CHECK_THROWS_AS(oscillator_levels(potential, {20}), UnknownThreshold);
    const std::vector<double> frequencies = oscillator_frequencies(4, nucleon);
    CHECK((frequencies.size() == 13 && frequencies.front() == 10 && frequencies.back() == 40));
}
