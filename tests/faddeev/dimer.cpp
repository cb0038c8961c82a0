#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/tabulated.hpp>
#include <threebody/random.hpp>

#include "sampled.hpp"
#include "support/check.hpp"

using namespace threebody::faddeev;
using test::error;

TEST_CASE("The dimers of the models agree with ODE shooting") {
    struct Known {
        const char* name;
        double energy, energy_error, radius, radius_error;
    };
    for (const Known& known : {Known{"volkov", -0.54592101909, 2e-11, 3.594268755, 2e-9},
                               Known{"mtv", -0.41396562639, 2e-11, 4.016224815, 2e-9},
                               Known{"mtv-friar", -0.35000048914, 2e-11, 4.324820211, 2e-9},
                               Known{"he-gauss", -0.001295891133, 1e-12, 67.2030683, 1e-7},
                               Known{"lm2m2", -0.001303483, 1e-10, 35.46317, 1e-5}}) {
        INFO(known.name);
        const Dimers pair = dimers(model(known.name).potential());
        CHECK(pair.converged);
        REQUIRE(pair.levels.size() == 1);
        CHECK(std::abs(pair.levels[0].energy - known.energy) < known.energy_error);
        CHECK(std::abs(pair.levels[0].rms_radius - known.radius) < known.radius_error);
    }
    const Dimers unitary = dimers(model("unitary").potential());
    CHECK(unitary.levels.empty());
    CHECK(std::isinf(unitary.scattering_length.value_or(0)));
}

TEST_CASE("Morse and Hulthen potentials have their closed-form levels") {
    const Dimers morse =
        dimers({[](double r) { return 900 * std::expm1(10 - r) * std::expm1(10 - r) - 900; }},
               {.levels = 20});
    CHECK((morse.converged && morse.more_levels));
    REQUIRE(morse.levels.size() == 20);
    for (double n = 0.5; const Level& level : morse.levels) {
        CHECK(error(level.energy, -std::pow(30 - n, 2)) < 1e-10);
        n += 1;
    }
    const Dimers hulthen = dimers({[](double r) { return -5 / std::expm1(r); }});
    REQUIRE(hulthen.levels.size() == 2);
    CHECK(error(hulthen.levels[0].energy, -4.0) < 1e-10);
    CHECK(error(hulthen.levels[1].energy, -0.0625) < 1e-10);
    CHECK(error(unitary_strength({[](double r) { return -1 / std::expm1(r); }}, 2), 9.0) < 1e-10);
}

TEST_CASE("Square wells scatter as their closed forms say, in any units") {
    threebody::Random random(5);
    for (int trial = 0; trial < 12; ++trial) {
        const double radius = std::pow(10, random.uniform(-15, 8));
        const double mass_term = std::pow(10, random.uniform(-40, 10));
        const double phase = random.uniform(0.3, 9);
        const double depth = mass_term * std::pow(phase / radius, 2);
        const Dimers pair = dimers({[=](double r) { return r < radius ? -depth : 0; }, mass_term});
        const double a = 1 - std::tan(phase) / phase;
        INFO(radius << ' ' << phase);
        CHECK(pair.converged);
        CHECK(pair.levels.size() ==
              static_cast<std::size_t>(std::lround(phase / std::numbers::pi)));
        CHECK(error(pair.scattering_length.value_or(0) / radius, a, 1) < 1e-8);
        CHECK(error(pair.effective_range.value_or(0) / radius,
                    1 - 1 / (a * phase * phase) - 1 / (3 * a * a), 1) < 1e-6);
    }
}

TEST_CASE("A hard sphere has its radius as scattering length") {
    const Dimers pair =
        dimers({[](double r) { return r < 0.7 ? std::numeric_limits<double>::infinity() : 0; }},
               {.tolerance = 1e-7});
    CHECK(pair.converged);
    CHECK(error(pair.scattering_length.value_or(0), 0.7) < 1e-8);
    CHECK(error(pair.effective_range.value_or(0), 0.7 * 2 / 3) < 1e-7);
}

TEST_CASE("Tuning finds the unitary depths") {
    CHECK(error(unitary_strength({[](double r) { return -std::exp(-r * r); }}),
                2.6840046509240915) < 1e-11);
    // Half the first zero of J_0, squared.
    CHECK(error(unitary_strength({[](double r) { return -std::exp(-r); }}),
                std::pow(2.404825557695773 / 2, 2)) < 1e-11);
    CHECK_REFUSES("nowhere attractive", unitary_strength({[](double r) { return std::exp(-r); }}));
}

TEST_CASE("An inverse-square tail has an endless tower") {
    const Dimers pair = dimers({[](double r) { return -0.5 / (r * r + 1); }});
    CHECK((pair.more_levels && !pair.scattering_length));
    REQUIRE(pair.levels.size() >= 3);
    CHECK(error(pair.levels[0].energy, -7.02446e-5) < 1e-6);
    CHECK(error(pair.levels[1].energy / pair.levels[2].energy, std::exp(4 * std::numbers::pi)) <
          1e-4);
}

TEST_CASE("Potentials without a spectrum are refused") {
    CHECK_REFUSES("does not go to zero", dimers({[](double r) { return -1 / r; }}));
    CHECK_REFUSES("collapses", dimers({[](double r) { return -std::exp(-r) / (r * r * r); }}));
    CHECK_REFUSES("not a number", dimers({[](double) { return NAN; }}));
    CHECK_REFUSES("too strong", dimers({[](double r) { return -1e11 * std::exp(-r * r); }}));
    CHECK_REFUSES("hbar2_over_m", dimers({[](double) { return 0.0; }, 0}));
    // Buckingham's potential collapses only behind its core.
    CHECK(dimers({[](double r) {
              return 37.5 * std::exp(14 * (1 - r)) - 87.5 * std::pow(r, -6);
          }}).levels.size() == 2);
}

TEST_CASE("A table gives the dimer of the function that it samples") {
    const auto energy = [](const PairPotential& potential) {
        return dimers(potential).levels.at(0).energy;
    };
    const PairPotential halo = test::lennard_jones(23.2);
    CHECK(error(energy(test::sampled(halo, 0.01, 30, 3000, false)), energy(halo)) < 1e-8);
    CHECK(error(energy(test::sampled(halo, 0.3, 300, 400, true)), energy(halo)) < 2e-7);
    const PairPotential yukawas = model("mtv").potential();
    CHECK(error(energy(test::sampled(yukawas, 0.05, 20, 400, false)), energy(yukawas)) < 1e-8);
    CHECK(error(energy(test::sampled(yukawas, 0.01, 20, 300, true)), energy(yukawas)) < 1e-7);
    const PairPotential gaussians = model("volkov").potential();
    CHECK(error(energy(test::sampled(gaussians, 0, 10, 101, false)), energy(gaussians)) < 1e-8);
}

TEST_CASE("A jump in a table makes no well beside it") {
    const PairPotential steps{[](double r) { return r < 0.705 ? 1e8 : r < 1.705 ? -4 : 0; }};
    const PairPotential table = test::sampled(steps, 0, 3, 301, false);
    for (int i = 0; i < 3000; ++i) REQUIRE(table.v(i / 1000.0 + 1e-4) >= -4 - 1e-6);
    CHECK(dimers(table).levels.size() == 1);
}

TEST_CASE("A table that does not settle its potential is refused") {
    const PairPotential gaussians = model("volkov").potential();
    CHECK_REFUSES("does not go to zero", test::sampled(gaussians, 0, 3, 100, false));
    CHECK_REFUSES("does not go to zero",
                  test::sampled({[&](double r) { return gaussians.v(r) + 0.003; }, 41.47}, 0, 30,
                                300, false));
    CHECK_REFUSES("smaller r", test::sampled(gaussians, 0.6, 12, 300, false));
    CHECK_REFUSES("8 rows", test::sampled(gaussians, 0, 12, 7, false));
}
