#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/inverse_square.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/zero_range.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

using namespace threebody::faddeev;
using test::error;

TEST_CASE(
    "Adiabatic channels agree with a spectral method, where they cross the spurious mode too") {
    struct Known {
        const char* name;
        double radius;
        std::array<double, 3> lambda;
    };
    for (const Known& known :
         {Known{"volkov", 1, {-2.161197757, 31.718654702, 59.658597021}},
          Known{"volkov", 10, {-9.148413631, 16.887316147, 45.863038214}},
          Known{"volkov", 20, {-15.896737006, 9.640408248, 41.566741938}},
          Known{"unitary", 10, {-5.145782922, 18.668284834, 45.210803350}},
          Known{"unitary", 1000, {-5.013726110, 15.964580784, 42.514976604}}}) {
        const Channels found =
            adiabatic(model(known.name).potential(), std::array{known.radius}).front();
        CHECK(found.converged);
        for (std::size_t j = 0; j < 3; ++j)
            CHECK(error(found.eigenvalues[j], known.lambda[j], 4) < 1e-7);
    }
}

TEST_CASE("Far out, a channel tends to each dimer level and the rest to free motion") {
    const PairPotential well{[](double r) { return -25 * std::exp(-r * r); }};
    const Dimers pair = dimers(well);
    REQUIRE(pair.levels.size() == 2);
    const Channels far = adiabatic(well, std::array{3000.0}, {.channels = 4}).front();
    CHECK(far.converged);
    for (std::size_t j = 0; j < 2; ++j)
        CHECK(error(far.potentials()[j], pair.levels[j].energy) < 1e-6);
    const double ratio = 3000 / pair.scattering_length.value_or(0);
    const std::size_t first = ratio > 0 ? 1 : 0;
    for (std::size_t j = 0; j < 2; ++j)
        CHECK(std::abs(far.eigenvalues[2 + j] - zero_range_eigenvalue(ratio, first + j)) < 1e-4);
}

TEST_CASE("The zero-range equation has its many-digit roots") {
    CHECK(error(efimov_s0(), 1.0062378251027815) < 1e-15);
    for (std::size_t j = 0; const double lambda :
                            {-5.0125145606676, 15.938856034048, 42.490045533407, 82.949756304113})
        CHECK(error(zero_range_eigenvalue(0, j++), lambda) < 1e-13);
    CHECK(error(zero_range_eigenvalue(1e3), -2e6 - 4) < 1e-14);
    CHECK(std::abs(zero_range_eigenvalue(-1e30)) < 1e-13);
    threebody::Random random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const double ratio = random.uniform(-20, 20);
        const double nu = std::sqrt(zero_range_eigenvalue(ratio, 1 + random.index(5)) + 4);
        const double turn = nu * std::numbers::pi / 2;
        CHECK(std::abs(nu * std::cos(turn) - 8 / std::numbers::sqrt3 * std::sin(turn / 3) -
                       std::numbers::sqrt2 * ratio * std::sin(turn)) < 1e-11);
    }
}

TEST_CASE("An inverse-square force has a limit cycle only just below g = 1/4") {
    CHECK(error(critical_inverse_square(), 0.2475338235728963) < 1e-14);
    CHECK(error(inverse_square_eigenvalue(0), 4.0) < 1e-14);
    CHECK(error(inverse_square_eigenvalue(0.1), 2.734083904204243) < 1e-13);
    CHECK(error(inverse_square_s0(0.249).value_or(0), 0.3172174386978014) < 1e-12);
    CHECK(error(inverse_square_s0(0.25).value_or(0), 0.5155771131768105) < 1e-13);
    CHECK(!inverse_square_s0(0.2475));
    CHECK_REFUSES("collapses", inverse_square_s0(0.2501));
    CHECK_REFUSES("[0, 1/4]", inverse_square_s0(NAN));
}
