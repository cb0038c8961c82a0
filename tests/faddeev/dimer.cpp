#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/units.hpp>
#include <threebody/random.hpp>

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
        CHECK(pair.converged());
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
               {.states = 20});
    CHECK((morse.converged() && morse.more_levels));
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
        CHECK(pair.converged());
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
    CHECK(pair.converged());
    CHECK(error(pair.scattering_length.value_or(0), 0.7) < 1e-8);
    CHECK(error(pair.effective_range.value_or(0), 0.7 * 2 / 3) < 1e-7);
}

TEST_CASE("Tuning finds the unitary depths") {
    CHECK(error(unitary_strength({[](double r) { return -std::exp(-r * r); }}),
                2.6840046509240915) < 1e-11);
    // Half the first zero of J_0, squared.
    CHECK(error(unitary_strength({[](double r) { return -std::exp(-r); }}),
                std::pow(2.404825557695773 / 2, 2)) < 1e-11);
    // The rounding of the count of levels, several times 1e-13, must not show.
    CHECK(error(unitary_strength({[](double r) { return -1 / std::expm1(r); }}), 1.0) < 3e-14);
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

TEST_CASE("No level is above the threshold, however close the well is to binding one") {
    const auto yukawa = [](double strength) {
        return PairPotential{[=](double r) { return -strength * std::exp(-r) / r; }};
    };
    const double critical = unitary_strength(yukawa(1));
    // 1/a is linear in the strength, so a halo of moderate size gives that of a huge one.
    const double slope = 1e6 / dimers(yukawa(critical + 1e-6)).scattering_length.value_or(0);
    for (const double strength :
         {1.6798077733, 1.6798077734, 1.6798077735, 1.679807774, 1.6798078}) {
        INFO(strength - critical);
        const Dimers pair = dimers(yukawa(strength));
        CHECK(pair.converged());
        // Below 1e-11, the halo would be larger than the solver resolves.
        REQUIRE(pair.levels.size() == (strength - critical > 1e-11 ? 1U : 0U));
        for (const Level& level : pair.levels)
            CHECK(error(level.energy, -std::pow(slope * (strength - critical), 2)) < 1e-2);
    }
}

TEST_CASE("The waves of Hulthen's potential are those of its closed form") {
    const Dimers pair = dimers({[](double r) { return -5 / std::expm1(r); }}, {.waves = true});
    REQUIRE(pair.waves.size() == 2);
    for (const double r : {0.01, 0.5, 2.0, 7.0})
        CHECK(std::abs(pair.waves[0](r) - std::sqrt(60.0) * std::exp(-2 * r) * -std::expm1(-r)) <
              1e-7);
    CHECK((pair.waves[1](0.1) < 0 && pair.waves[1](10) > 0 && pair.waves[1](1e300) == 0));
}

TEST_CASE("The helium potentials have their published wells and dimers") {
    struct Published {
        const char* name;
        double depth, minimum, hbar2_over_m, energy, energy_error;
    };
    // The energies, in mK, are the benchmarks that the literature quotes with these masses.
    for (const Published& known :
         {Published{"hfdhe2", 10.8, 2.9673, 12.12, -0.83012, 1e-5},
          Published{"hfd-b", 10.948, 2.963, 12.12, -1.68541, 1e-5},
          Published{"lm2m2", 10.97, 2.9695, 12.12, -1.30348, 1e-5},
          Published{"hfd-b3-fci1", 10.956, 2.9683, 12.11928, -1.594, 1e-3}}) {
        INFO(known.name);
        const auto v = model(known.name).v;
        CHECK(std::abs(v(known.minimum) + known.depth) < 5e-4);
        CHECK(v(known.minimum) < std::min(v(known.minimum - 1e-3), v(known.minimum + 1e-3)));
        CHECK(std::abs(1e3 * dimers({v, known.hbar2_over_m}).levels.at(0).energy - known.energy) <
              known.energy_error);
    }
}

TEST_CASE("Named units give hbar^2/m, and convert a model") {
    CHECK(error(hbar2_over_m(4.00260325, length_unit("Angstrom"), energy_unit("K")), 12.119296) <
          1e-6);
    // The electron in atomic units.
    CHECK(error(hbar2_over_m(5.48579909065e-4, length_unit("bohr"), energy_unit("hartree")), 1.0) <
          1e-10);
    CHECK(error(energy_unit("MeV").in_si / energy_unit("meV").in_si, 1e9) < 1e-15);
    CHECK_REFUSES("not a unit of energy", energy_unit("mev"));
    const Level level =
        dimers(model("lm2m2").potential(length_unit("nm"), energy_unit("mK"))).levels.at(0);
    CHECK((error(level.energy, -1.303483) < 1e-6 && error(level.rms_radius, 3.546317) < 1e-6));
}

TEST_CASE("The models with parameters have their known levels") {
    CHECK(error(dimers(Morse{20000, 1.3, 1.8}.potential(4)).levels.at(0).energy,
                -std::pow(std::sqrt(20000.0) - 1.8, 2)) < 1e-10);
    CHECK(error(dimers(LennardJones{30, 2}.potential(4)).levels.at(0).energy, -8.530077) < 1e-7);
    CHECK_REFUSES("positive", LennardJones{-1, 1}.potential(1));
}
