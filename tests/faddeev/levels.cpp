#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <variant>
#include <vector>

#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/three_body_force.hpp>
#include <threebody/faddeev/trimers_on_grid.hpp>
#include <threebody/faddeev/wave_table.hpp>

#include "sampled.hpp"
#include "support/check.hpp"
#include "support/threads.hpp"

// Deep wells and the two methods. Unless a test says otherwise, the energies come from a
// Lagrange-Legendre mesh in SciPy, and are good to their last digit.

using namespace threebody::faddeev;
using test::error;

namespace {

void check_energies(const Trimers& found, const std::vector<double>& energies, double uncertainty,
                    double tolerance = 1e-6) {
    INFO(found.failure);
    REQUIRE(found.converged());
    REQUIRE(found.levels.size() == energies.size());
    for (std::size_t i = 0; const Level& level : found.levels) {
        CHECK(std::abs(level.energy - energies[i++]) <= level.error + uncertainty);
        CHECK(level.error <= -tolerance * level.energy);
    }
}

/// Checks the two methods against each other.
void check_methods_agree(const PairPotential& potential, TrimerOptions options) {
    options.method = Method::faddeev;
    const Trimers first = trimers(potential, options);
    options.method = Method::perimetric;
    const Trimers second = trimers(potential, options);
    INFO(first.failure << second.failure);
    REQUIRE((first.converged() && second.converged()));
    CHECK((first.method() == Method::faddeev && second.method() == Method::perimetric));
    CHECK(first.more_levels == second.more_levels);
    REQUIRE(first.levels.size() == second.levels.size());
    for (std::size_t i = 0; i < first.levels.size(); ++i) {
        const Level& a = first.levels[i];
        const Level& b = second.levels[i];
        CHECK(std::abs(a.energy - b.energy) <= a.error + b.error);
        CHECK(error(a.rms_radius, b.rms_radius) < 30 * options.tolerance);
        // Values have half the digits of the energies, and either sign.
        const double r = a.rms_radius;
        CHECK(error(std::abs(first.waves[i](r, 1.5 * r, 2 * r)),
                    std::abs(second.waves[i](r, 1.5 * r, 2 * r)),
                    0.02 / (r * r * r)) < 3 * std::sqrt(options.tolerance));
    }
}

PairPotential morse_well(double depth, double slope, double minimum, double hbar2_over_m) {
    return {[=](double r) { return depth * (std::pow(std::expm1(slope * (minimum - r)), 2) - 1); },
            hbar2_over_m};
}

const PairPotential argon = morse_well(99, 1.717, 3.757, 0.843678);
const std::vector<double> argon_levels{-252.446648, -220.94281, -208.24332};
const PairPotential woods_saxon{[](double r) { return -300 / (1 + std::exp((r - 3) / 0.5)); },
                                41.47};
const PairPotential hooke{[](double r) { return std::min(r * r - 40, 0.0); }};

/// Of `hooke`, in closed form.
std::vector<double> hooke_levels(std::size_t count) {
    std::vector<double> energies;
    for (const int quanta : {0, 2, 4, 4, 6, 6, 6})
        energies.push_back(-120 + (quanta + 3) * std::sqrt(6));
    energies.resize(count);
    return energies;
}

}  // namespace

TEST_CASE("Deep wells lose no level") {
    const Trimers gauss = trimers(scaled(model("unitary").potential(), 50), {.states = 4});
    check_energies(gauss, {-321.2712312, -272.2560365, -227.8385590, -221.6379256}, 1e-7);
    CHECK((gauss.method() == Method::perimetric && gauss.more_levels));
    check_energies(trimers(woods_saxon), {-758.494674, -626.551843, -510.095213}, 1e-6);
    check_energies(trimers({[](double r) { return -64 * std::exp(-r * r / 64); }}, {.states = 6}),
                   {-184.710258, -179.929097, -175.215354, -175.120746, -170.572847, -170.451491},
                   1e-6);
}

TEST_CASE("The Faddeev solver finds a level that S-waves alone put too high", "[slow]") {
    check_energies(
        trimers(scaled(model("unitary").potential(), 50), {.states = 4, .method = Method::faddeev}),
        {-321.2712312, -272.2560365, -227.8385590, -221.6379256}, 1e-7);
    check_energies(trimers(woods_saxon, {.method = Method::faddeev}),
                   {-758.494674, -626.551843, -510.095213}, 1e-6);
}

TEST_CASE("Degenerate levels count as often as they occur") {
    for (const std::size_t states : {3U, 4U, 5U, 7U})
        check_energies(trimers(hooke, {.states = states}), hooke_levels(states), 0);
}

TEST_CASE("So they do in the Faddeev equation", "[slow]") {
    for (const std::size_t states : {3U, 7U})
        check_energies(trimers(hooke, {.states = states, .method = Method::faddeev}),
                       hooke_levels(states), 0);
}

TEST_CASE("The rare gases have their levels", "[slow][sanitize]") {
    check_energies(trimers(argon), argon_levels, 1e-5);
    check_energies(trimers(morse_well(29.36, 2.088, 3.091, 1.68641)),
                   {-50.084149, -34.202109, -32.56225}, 1e-5);
}

TEST_CASE("A stiff trimer has its levels up to the threshold, and no more", "[slow]") {
    // The Faddeev kernel counts too many here. The box grows until a particle moves freely in it.
    const Trimers neon =
        trimers(morse_well(29.36, 2.088, 3.091, 1.68641), {.tolerance = 1e-4, .states = 20});
    REQUIRE((neon.converged() && neon.levels.size() == 9 && !neon.more_levels));
    CHECK(std::abs(neon.levels[2].energy + 32.56225) < neon.levels[2].error);
    CHECK(neon.levels[8].energy < neon.dimer->energy);
}

TEST_CASE("The perimetric wave function of an oscillator is its Gaussian") {
    const Trimers found = trimers(hooke, {.states = 1});
    REQUIRE(found.method() == Method::perimetric);
    const double quantum = std::sqrt(6);
    const double centre = std::pow(quantum / std::numbers::pi, 1.5) * std::pow(3, -0.75);
    const TrimerWave& psi = found.waves.at(0);
    CHECK(error(psi(0.6, 0.9, 1.2), centre * std::exp(-quantum * 2.61 / 6)) < 1e-4);
    CHECK(error(psi(1, 1, 2), centre * std::exp(-quantum)) < 1e-4);
    CHECK(error(psi.rms_radius(), std::pow(6, -0.25)) < 1e-6);
    const auto [radii, density] = psi.radial_density();
    for (std::size_t i = 0; i < radii.size(); ++i) {
        const double square = quantum * radii[i] * radii[i];
        CHECK(std::abs(density[i] - std::pow(square, 3) * std::exp(-square) / radii[i]) < 1e-3);
    }
}

TEST_CASE("The two methods agree", "[slow]") {
    // Two levels and no more; a 1/r core; a kink; a halo; a three-body force.
    check_methods_agree(scaled(model("unitary").potential(), 5), {});
    check_methods_agree({[](double r) { return -10 * std::exp(-r) / r; }},
                        {.tolerance = 1e-5, .states = 2});
    check_methods_agree({[](double r) { return std::min(12 * (r - 2), 0.0); }},
                        {.tolerance = 1e-5, .states = 2});
    check_methods_agree(model("volkov").potential(), {.tolerance = 1e-4});
    check_methods_agree(model("volkov").potential(),
                        {.tolerance = 1e-5, .three_body = gaussian_force(-60, 6)});
}

TEST_CASE("Both methods feel the long tail around a small dimer", "[slow]") {
    // The dimer is a hundredth of the range, and the seventh level is thirty times its size.
    const PairPotential yukawa{[](double r) { return -33.7162 * std::exp(-r) / r; }};
    const Trimers all = trimers(yukawa, {.states = 10});
    REQUIRE((all.converged() && all.levels.size() == 7 && !all.more_levels));
    const Trimers waves =
        trimers(yukawa, {.tolerance = 2e-4, .states = 6, .method = Method::faddeev});
    REQUIRE((waves.converged() && waves.levels.size() == 6 && waves.more_levels));
    CHECK(std::abs(waves.levels[5].energy - all.levels[5].energy) < waves.levels[5].error);
}

TEST_CASE("The error of a trimer covers its table", "[slow]") {
    const auto table = [](double step, double last, double unit, double zero) {
        std::vector<double> radii;
        std::vector<double> values;
        for (int i = 0; 2.5 + i * step <= last; ++i) {
            radii.push_back(2.5 + i * step);
            values.push_back(std::round((argon.v(radii.back()) + zero) / unit) * unit);
        }
        return tabulated(radii, values, argon.hbar2_over_m);
    };
    const auto check_covers = [](const PairPotential& potential, double zero) {
        const Trimers found = trimers(potential);
        REQUIRE((found.converged() && found.levels.size() == 3));
        for (std::size_t i = 0; const Level& level : found.levels) {
            CHECK(std::abs(level.energy - 3 * zero - argon_levels[i++]) < 3 * level.error);
            CHECK((level.table_error > level.error / 2 && level.error < 1));
        }
    };
    check_covers(table(0.02, 14, 0.1, 0),
                 0);  // its rounding must not stop the mesh from converging
    check_covers(table(0.4, 14, 1e-6, 0), 0);
    const PairPotential well_only = table(0.1, 5, 0.01, 99);
    REQUIRE(!well_only.threshold_known());
    check_covers(well_only, 99);
    const TunedForce tuned = tune_three_body(
        well_only, {.tolerance = 1e-4, .states = 1, .three_body = gaussian_force(1, 5)}, 50);
    CHECK((tuned.converged() && std::abs(tuned.levels.at(0).energy - 50) < 0.1));
}

TEST_CASE("A halo that the first box only just binds gets a wider one", "[slow]") {
    // Both methods give these energies at a tolerance of 1e-6.
    check_energies(trimers(morse_well(8.05744, 4.15332, 1, 1),
                           {.tolerance = 1e-4, .method = Method::perimetric}),
                   {-2.3691521, -0.5813138}, 1e-6, 1e-4);
}

TEST_CASE("The jump of a deep square well does not stop the waves from converging", "[slow]") {
    const PairPotential well{[](double r) { return r < 1 ? -40.0 : 0; }};
    const Trimers mesh = trimers(well, {.tolerance = 1e-3, .method = Method::perimetric});
    const Trimers found = trimers(well);
    REQUIRE((mesh.converged() && found.converged() && found.levels.size() == 3));
    for (std::size_t i = 0; i < 3; ++i)
        CHECK(std::abs(found.levels[i].energy - mesh.levels.at(i).energy) <
              mesh.levels.at(i).error);
}

TEST_CASE("A narrow three-body force shapes the mesh", "[slow][sanitize]") {
    // So deep inside the pair potential, its levels are those of R alone, shifted by 3 V(0).
    const PairPotential volkov = model("volkov").potential();
    const auto force = gaussian_force(-1.4e6, 0.03);
    const Dimers radial =
        dimers({[&](double r) { return force(r) + 41.47 * 3.75 / (2 * r * r); }, 41.47 / 2});
    REQUIRE(radial.levels.size() == 2);
    const Trimers found = trimers(volkov, {.three_body = force});
    REQUIRE((found.converged() && found.levels.size() == 3));
    for (std::size_t i = 0; i < 2; ++i) {
        // The next term is the curvature of V, -183 r^2 for each pair.
        const double curvature = -183 * 9 * std::pow(found.levels[i].rms_radius, 2);
        CHECK(std::abs(found.levels[i].energy - (radial.levels[i].energy + 3 * volkov.v(0) +
                                                 curvature)) < found.levels[i].error + 0.01);
    }
    CHECK(error(found.levels[2].energy, -8.464886) < 1e-5);
}

TEST_CASE("A very wide three-body force shapes the mesh", "[slow]") {
    // Without a pair force, the levels are those of R alone, with K = 0, 0 and then 4.
    const auto force = gaussian_force(-1e-3, 400);
    std::vector<double> energies = test::hypercentral_levels(force);
    energies.resize(3);
    check_energies(
        trimers({[](double r) { return -1e-9 * std::exp(-r * r); }}, {.three_body = force}),
        energies, 1e-13);
}

TEST_CASE("A three-body force that no mesh can follow is refused") {
    const PairPotential volkov = model("volkov").potential();
    CHECK_REFUSES("three-body force",
                  trimers(volkov, {.three_body = [](double r) { return r < 2 ? -5.0 : 0; }}));
    CHECK_REFUSES("three-body force", trimers(volkov, {.three_body = [](double r) {
                                                  return -50 *
                                                         std::exp(-std::pow((r - 3) / 0.01, 2));
                                              }}));
    CHECK_REFUSES("three-body force",
                  trimers(volkov, {.three_body = [](double r) { return -1 / (1 + r); }}));
    CHECK_REFUSES("l_max", trimers(volkov, {.l_max = 2, .method = Method::perimetric}));
}

TEST_CASE("A given grid converges to the levels") {
    const Trimers found = trimers(woods_saxon);
    const std::vector<GridLevel> again = trimers_on(found.grid, woods_saxon);
    REQUIRE(again.size() == 3);
    CHECK(error(again[2].energy, found.levels[2].energy) < 1e-8);
    CHECK(error(again[2].wave.rms_radius(), found.levels[2].rms_radius) < 1e-5);

    const PairPotential volkov = model("volkov").potential();
    const TrimerGrid coarse = FaddeevGrid{{0, 1.5, 5, 45}, {0, 2, 8, 45}, 0};
    double last = 1;
    for (const double factor : {1, 2, 4}) {
        const double distance =
            error(trimers_on(refined(coarse, factor), volkov, {.tolerance = 1e-8, .states = 1})
                      .at(0)
                      .energy,
                  -8.4309356265);
        CHECK(distance < last / 10);
        last = distance;
    }
    CHECK(last < 1e-7);
    CHECK_REFUSES("ascend", trimers_on(FaddeevGrid{{0, 2, 1}, {0, 1}, 0}, volkov));
    CHECK_REFUSES("inner < outer", trimers_on(PerimetricGrid{20, 3, 2, 1}, volkov));
    CHECK_REFUSES("limit", trimers_on(PerimetricGrid{2000, 0, 2, 1}, volkov));
}

TEST_CASE("A table of the wave functions integrates to 1, halos included", "[slow]") {
    for (const PairPotential& potential :
         {argon, model("volkov").potential(), model("unitary").potential(),
          scaled(model("unitary").potential(), 1.03)}) {
        const Trimers found = trimers(potential, {.tolerance = 1e-4});
        const WaveTable table = wave_table(found.waves);
        CHECK(table.norm_error() < 1e-3);
        double square = 0;
        for (std::size_t i = 0; i < table.r.size(); ++i)
            square += table.weight[i] * std::pow(table.r[i] * table.psi.back()[i], 2);
        CHECK(error(std::sqrt(square / 3), found.levels.back().rms_radius) < 0.01);
    }
}

TEST_CASE("Compact trimers have the same bits on any number of threads") {
    const auto solve = [] {
        const Level level = trimers(woods_saxon, {.states = 9}).levels.at(8);
        return std::vector{level.energy, level.error, level.rms_radius};
    };
    CHECK(test::on_threads(1, solve) == test::on_threads(3, solve));
}
