#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/three_body_force.hpp>
#include <threebody/random.hpp>

#include "sampled.hpp"
#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::faddeev;
using test::error;

namespace {

/// A level from an independent solver, and the uncertainty of its energy.
struct Reference {
    double energy, uncertainty, radius;
};

void check_levels(const Trimers& found, double tolerance,
                  const std::vector<Reference>& references) {
    INFO(found.failure);
    REQUIRE(found.converged());
    REQUIRE(found.levels.size() >= references.size());
    for (std::size_t i = 0; const auto& [energy, uncertainty, radius] : references) {
        const Level& level = found.levels[i++];
        CHECK(std::abs(level.energy - energy) <= level.error + uncertainty);
        CHECK(level.error <= -tolerance * level.energy);
        // A radius is linear in the error of the wave function.
        if (radius > 0) CHECK(error(level.rms_radius, radius) < std::max(10 * tolerance, 1e-7));
    }
}

}  // namespace

TEST_CASE("S-wave trimers agree with a momentum-space solver") {
    const Trimers volkov = trimers(model("volkov").potential(), {.tolerance = 1e-9, .l_max = 0});
    check_levels(volkov, 1e-9,
                 {{-8.4309356265, 1e-10, 1.741024749}, {-0.5989616667, 1e-10, 12.6174438}});
    CHECK((volkov.levels.size() == 2 && !volkov.more_levels));
    check_levels(trimers(model("mtv").potential(), {.l_max = 0}), 1e-6,
                 {{-8.0425108, 1e-7, 1.6982757}});
    check_levels(trimers(model("mtv-friar").potential(), {.l_max = 0}), 1e-6,
                 {{-7.5397611, 1e-7, 1.7271169}});
    check_levels(trimers(model("he-gauss").potential(), {.l_max = 0}), 1e-6,
                 {{-0.1499832506, 1e-10, 10.89582724}, {-0.002467007532, 1e-12, 104.932927}});
}

TEST_CASE("At unitarity the tower is endless") {
    const Trimers tower = trimers(model("unitary").potential(), {.states = 4, .l_max = 0});
    check_levels(tower, 1e-6,
                 {{-0.2376080322, 1e-10, 1.21068521},
                  {-4.50474877e-4, 2e-12, 22.486676},
                  {-8.7438607e-7, 1e-14, 505.90668}});
    REQUIRE(tower.levels.size() == 4);
    CHECK((tower.more_levels && !tower.dimer));
    // The last ratio still differs from Efimov's by the range over the size.
    CHECK(error(tower.levels[2].energy / tower.levels[3].energy, 515.035) < 1e-5);
}

TEST_CASE("All waves agree with correlated Gaussians", "[slow][sanitize]") {
    check_levels(trimers(model("volkov").potential()), 1e-6, {{-8.46488578, 1e-8, 1.7392448}});
    check_levels(trimers(model("volkov").potential(), {.states = 1, .l_max = 2}), 1e-6,
                 {{-8.463742, 1e-8, 0}});
    check_levels(trimers(model("mtv").potential(), {.states = 1}), 1e-6,
                 {{-8.25268, 1e-5, 1.68084}});
}

TEST_CASE("Helium has two levels", "[slow][sanitize]") {
    const Trimers all = trimers(model("lm2m2").potential(), {.tolerance = 1e-4});
    check_levels(all, 1e-4, {{-0.126408, 2e-6, 6.3250}, {-0.00227126, 3e-8, 60.381}});
    CHECK((all.levels.size() == 2 && !all.more_levels));
    // With few waves the height of the core matters: levelling it off would cost 1e-5.
    check_levels(trimers(model("lm2m2").potential(), {.l_max = 0}), 1e-6,
                 {{-0.0887987, 1e-7, 7.30311}, {-0.00200889, 1e-8, 69.076}});
}

TEST_CASE("A halo level is not mistaken for the crowd of states that a core makes", "[slow]") {
    for (const std::size_t states : {1U, 2U, 3U}) {
        const Trimers found =
            trimers(model("lm2m2").potential(), {.tolerance = 3e-6, .states = states, .l_max = 0});
        REQUIRE((found.converged() && found.levels.size() == std::min<std::size_t>(states, 2)));
        CHECK(error(found.levels.back().energy, states == 1 ? -0.0887987 : -0.00200889) < 6e-6);
        CHECK(found.more_levels == (states == 1));
    }
}

TEST_CASE("The stated error holds where a halo magnifies the levelling of a core", "[slow]") {
    const PairPotential shape{
        [](double r) { return 2e3 * std::exp(-8 * r) - 1 / (std::pow(r, 6) + 1); }};
    const PairPotential halo = scaled(shape, 1.0035 * unitary_strength(shape));
    std::vector<Reference> references;
    for (const Level& level : trimers(halo, {.tolerance = 1e-5}).levels)
        references.push_back({level.energy, level.error, 0});
    REQUIRE(references.size() == 3);
    check_levels(trimers(halo, {.tolerance = 2e-4}), 2e-4, references);
}

TEST_CASE("A trimer that only the higher waves bind is found", "[slow]") {
    const PairPotential table = test::sampled(test::lennard_jones(20.5), 0.3, 100, 600, true);
    const Trimers s_wave = trimers(table, {.tolerance = 1e-3, .l_max = 0});
    CHECK((s_wave.converged() && s_wave.levels.empty()));
    const Trimers all = trimers(table, {.tolerance = 1e-3});
    CHECK((all.converged() && !all.dimer && all.levels.size() == 1));
}

TEST_CASE("A deep well has the levels and the wave function of an oscillator", "[slow]") {
    // V = -depth exp(-r^2) is -depth + depth r^2 - depth r^4 / 2 + ...
    constexpr double depth = 2000;
    const double quantum = std::sqrt(6 * depth);
    const Trimers found = trimers({[](double r) { return -depth * std::exp(-r * r); }},
                                  {.tolerance = 1e-5, .states = 2});
    REQUIRE((found.converged() && found.more_levels && found.levels.size() == 2));
    // The next order is of the size 1 / quantum.
    CHECK(std::abs(found.levels[0].energy - (-3 * depth + 3 * quantum - 15.0 / 4)) <
          5 / quantum + found.levels[0].error);
    const TrimerWave& psi = found.waves[0];
    // Psi = N exp(-quantum R^2 / 2), up to relative terms of 1 / quantum.
    const double centre = std::pow(quantum / std::numbers::pi, 1.5) * std::pow(3, -0.75);
    CHECK(error(psi(0, 0, 0), centre) < 5 / quantum);
    CHECK(error(psi(0.1, 0.15, 0.2), centre * std::exp(-quantum * 0.0725 / 6)) < 5 / quantum);
    CHECK(error(psi(0.2, 0.1, 0.15), psi(0.1, 0.15, 0.2)) < 1e-12);
    CHECK_REFUSES("triangle", psi(1, 1, 3));
}

TEST_CASE(
    "A hypercentral force alone has the levels of its radial equation, without the spurious ones") {
    const auto force = gaussian_force(-6, 5);
    // The solver also meets K = 2.
    const std::vector<double> energies = test::hypercentral_levels(force);
    check_levels(trimers({[](double r) { return -1e-12 * std::exp(-r * r); }},
                         {.l_max = 0, .three_body = force}),
                 1e-6,
                 {{energies.at(0), 1e-9, 0}, {energies.at(1), 1e-9, 0}, {energies.at(2), 1e-9, 0}});
}

TEST_CASE("A tuned three-body force gives the chosen energy") {
    const PairPotential helium = model("he-gauss").potential();
    for (const double energy : {-0.1264, -0.3, -0.02}) {
        const TunedForce tuned =
            tune_three_body(helium, {.l_max = 0, .three_body = gaussian_force(1, 10)}, energy);
        REQUIRE(tuned.converged());
        CHECK((tuned.strength > 0) == (energy > -0.15));
        CHECK(error(trimers(helium, {.tolerance = 1e-7,
                                     .l_max = 0,
                                     .three_body = gaussian_force(tuned.strength, 10)})
                        .levels.at(0)
                        .energy,
                    energy) < 1e-6);
    }
    CHECK_REFUSES("below the threshold",
                  tune_three_body(helium, {.three_body = gaussian_force(1, 10)}, -0.001));
}

TEST_CASE("The stated error holds for random wells, in any units", "[slow]") {
    threebody::Random random(11);
    for (int trial = 0; trial < 6; ++trial) {
        const double depth = random.uniform(3, 8);
        const double core = random.uniform(0, 20);
        const auto shape = [=](double r) {
            return core * std::exp(-9 * r * r) - depth * std::exp(-r * r);
        };
        const double length = std::pow(10, random.uniform(-15, 5));
        const double energy = std::pow(10, random.uniform(-30, 10));
        const Trimers exact = trimers({shape}, {.tolerance = 1e-8, .l_max = 0});
        const Trimers found = trimers(
            {[&](double r) { return energy * shape(r / length); }, energy * length * length},
            {.tolerance = 1e-5, .l_max = 0});
        REQUIRE(found.levels.size() == exact.levels.size());
        std::vector<Reference> references;
        for (const Level& level : exact.levels)
            references.push_back(
                {level.energy * energy, level.error * energy, level.rms_radius * length});
        check_levels(found, 1e-5, references);
    }
}

TEST_CASE("Trimers have the same bits on any number of threads") {
    const auto solve = [] {
        const Level level = trimers(model("volkov").potential(), {.states = 1}).levels.at(0);
        return std::vector{level.energy, level.error, level.rms_radius};
    };
    CHECK(test::on_threads(1, solve) == test::on_threads(3, solve));
}

TEST_CASE("What the solver cannot do is a failure or a refusal", "[slow]") {
    const auto wall = [](double r) {
        if (r < 0.7) return std::numeric_limits<double>::infinity();
        return r < 1.7 ? -2.6 : 0;
    };
    CHECK(!trimers({wall}).converged());
    const Trimers none = trimers(scaled(model("unitary").potential(), 0.5));
    CHECK((none.converged() && none.levels.empty()));
    CHECK_REFUSES("even", trimers(model("volkov").potential(), {.l_max = 3}));
    CHECK_REFUSES("tolerance", trimers(model("volkov").potential(), {.tolerance = 1e-14}));
}
