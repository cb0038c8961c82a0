#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/Eigenvalues>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/inverse_square.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/zero_range.hpp>
#include <threebody/random.hpp>

#include "sampled.hpp"
#include "support/check.hpp"

using namespace threebody::faddeev;
using test::error;

namespace {

PairPotential morse_well(double depth, double stiffness, double bond) {
    return {[=](double r) {
        const double x = std::exp(-stiffness * (r - bond));
        return depth * x * (x - 2);
    }};
}

/// The eigenvalue of 1 + K on sin(2 n alpha).
double exchange_factor(int n) {
    return 1 + 4 / std::numbers::sqrt3 * std::sin(2 * n * std::numbers::pi / 3) / n;
}

/// The values of lambda in the basis sin(2 n alpha), without the spurious n = 2.
Eigen::VectorXd sine_channels(const PairPotential& potential, double radius, int size) {
    const double longest = std::numbers::sqrt2 * radius;
    const double step = test::half_pi / size;
    Eigen::VectorXd moments = Eigen::VectorXd::Zero(2 * size + 3);
    for (int k = 0; k < moments.size(); ++k) {
        const auto integrand = [&](double alpha) {
            return longest * longest * potential.v(longest * std::sin(alpha)) *
                   std::cos(2 * k * alpha) / test::half_pi;
        };
        for (int i = 0; i < size; ++i)
            moments[k] += boost::math::quadrature::gauss<double, 15>::integrate(integrand, i * step,
                                                                                (i + 1) * step);
    }
    const Eigen::MatrixXd matrix =
        Eigen::MatrixXd::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
            const int n = i == 0 ? 1 : static_cast<int>(i) + 2;
            const int m = j == 0 ? 1 : static_cast<int>(j) + 2;
            return (n == m ? 4.0 * n * n - 4 : 0) +
                   std::sqrt(exchange_factor(n) * exchange_factor(m)) *
                       (moments[std::abs(n - m)] - moments[n + m]);
        });
    return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(matrix, Eigen::EigenvaluesOnly)
        .eigenvalues();
}

}  // namespace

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
        CHECK(found.converged());
        for (std::size_t j = 0; j < 3; ++j)
            CHECK(error(found.eigenvalues[j], known.lambda[j], 4) < 1e-7);
    }
}

TEST_CASE("Far out, a channel tends to each dimer level and the rest to free motion") {
    const PairPotential well{[](double r) { return -25 * std::exp(-r * r); }};
    const Dimers pair = dimers(well);
    REQUIRE(pair.levels.size() == 2);
    const Channels far = adiabatic(well, std::array{3000.0}, {.channels = 4}).front();
    CHECK(far.converged());
    for (std::size_t j = 0; j < 2; ++j)
        CHECK(error(far.potentials()[j], pair.levels[j].energy) < 1e-6);
    const double ratio = 3000 / pair.scattering_length.value_or(0);
    const std::size_t first = ratio > 0 ? 1 : 0;
    for (std::size_t j = 0; j < 2; ++j)
        CHECK(std::abs(far.eigenvalues[2 + j] - zero_range_eigenvalue(ratio, first + j)) < 1e-4);
}

TEST_CASE("On a plateau of any height, the channels are hyperspherical harmonics") {
    for (const double height : {10.0, 1e4, 1e7}) {
        std::vector<double> exact;
        for (int n = 1; n < 200; ++n) {
            if (n != 2) exact.push_back(4.0 * n * n - 4 + 2 * height * exchange_factor(n));
        }
        std::ranges::sort(exact);
        const Channels found =
            adiabatic({[=](double r) { return r < 2 ? height : 0; }}, std::array{1.0}).front();
        CHECK(found.converged());
        for (std::size_t j = 0; j < 3; ++j) CHECK(error(found.eigenvalues[j], exact[j]) < 1e-7);
    }
}

TEST_CASE("Inside a steep core and across a deep well, the channels agree with a sine basis") {
    const PairPotential argon = morse_well(117, 1.717, 3.757);
    for (const double radius : {0.6, 1.0, 2.0, 3.0, 5.0}) {
        const Channels found = adiabatic(argon, std::array{radius}).front();
        const Eigen::VectorXd exact = sine_channels(argon, radius, 400);
        INFO(radius);
        CHECK(found.converged());
        for (Eigen::Index j = 0; const double lambda : found.eigenvalues)
            CHECK(error(lambda, exact[j++], 4) < 1e-7);
    }
}

TEST_CASE("Potentials with a core have channels at all their default radii") {
    const PairPotential halo = test::lennard_jones(23.2);
    const PairPotential buckingham{
        [](double r) { return 37.5 * std::exp(14 * (1 - r)) - 87.5 * std::pow(r, -6); }};
    for (const PairPotential& potential :
         {halo, test::sampled(halo, 0.5, 15, 1451, false), morse_well(900, 1, 10),
          model("lm2m2").potential(), buckingham}) {
        for (const Channels& found : adiabatic(potential, adiabatic_radii(potential))) {
            INFO("R = " << found.radius << " in a range of " << range(potential));
            CHECK(found.converged());
        }
    }
}

TEST_CASE("There are no channels inside a hard wall") {
    const PairPotential spheres{
        [](double r) { return r < 1 ? std::numeric_limits<double>::infinity() : 0; }};
    CHECK_REFUSES("inside the hard core", adiabatic(spheres, std::array{0.7}));
    const double first = adiabatic_radii(spheres).front();
    CHECK((first > 0.71 && first < 0.9));
    CHECK(adiabatic(spheres, std::array{first}).front().converged());
}

TEST_CASE("An offset moves the channels' potentials once for each pair") {
    PairPotential potential = model("volkov").potential();
    const Channels plain = adiabatic(potential, std::array{3.0}).front();
    potential.offset = 7;
    const Channels moved = adiabatic(potential, std::array{3.0}).front();
    CHECK(moved.eigenvalues == plain.eigenvalues);
    CHECK(error(moved.potentials()[0], plain.potentials()[0] + 21) < 1e-14);
    potential.last_value = -1;
    CHECK_REFUSES("threshold", adiabatic(potential, std::array{3.0}));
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

TEST_CASE("Zero-range channels come in the form of the others") {
    const std::vector<Channels> rows =
        zero_range_channels(0.5, 3, zero_range_radii(0.5), {.channels = 2});
    REQUIRE((rows.size() == 61 && rows.back().converged() && rows.back().eigenvalues.size() == 2));
    CHECK(error(rows.back().radius, 50.0) < 1e-15);
    // Far out, the lowest is the dimer, less the 1 / (8 R^2) of its hyperradial measure.
    CHECK(error(rows.back().potentials()[0], 3 * (-0.25 - 1 / (8 * 2500.0))) < 1e-12);
}
