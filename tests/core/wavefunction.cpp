#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include <threebody/transfer.hpp>
#include <threebody/wavefunction.hpp>

#include "oracle.hpp"
#include "random_steps.hpp"
#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody;
using std::numbers::pi;
using Complex = std::complex<double>;
using Values = std::vector<double>;

TEST_CASE("the transfer matrix is Eq. (40), with determinant 1") {
    const double radius = 0.8;
    const double inner = std::sqrt(3 * 40.0);
    const double outer = std::sqrt(3 * 7.0);
    const auto j = [](int n, double x) { return std::cyl_bessel_j(n, x); };
    const auto y = [](int n, double x) { return std::cyl_neumann(n, x); };
    const auto bracket = [&](auto f, auto g) {  // Eqs. (38) and (39)
        return pi / 2 * radius *
               (outer * f(2, inner * radius) * g(1, outer * radius) -
                inner * f(1, inner * radius) * g(2, outer * radius));
    };
    const auto t = transfer_matrix(Channel(1), radius, -40, -7);
    CHECK(test::error(t[0][0], bracket(j, y)) < 1e-12);
    CHECK(test::error(t[0][1], bracket(y, y)) < 1e-12);
    CHECK(test::error(t[1][0], -bracket(j, j)) < 1e-12);
    CHECK(test::error(t[1][1], -bracket(y, j)) < 1e-12);
    CHECK(test::error(t[0][0] * t[1][1] - t[0][1] * t[1][0], 1.0) < 1e-13);
}

TEST_CASE("the Bessel chain reports an overflow") {
    const Potential core(Values{0.5, 1}, Values{1e8, -1});
    CHECK_THROWS_AS(bessel_coefficients(core, Channel(1), 1.0), std::overflow_error);
}

TEST_CASE("w agrees with the Bessel chain at 50 digits") {
    for (unsigned seed = 0; seed < 16; ++seed) {
        test::Dice dice(100 + seed);
        const Channel channel =
            seed % 4 == 3 ? Channel(0.3, 1) : Channel(1 + static_cast<int>(seed % 5));
        const auto potential = test::random_steps(dice, 7, 40);
        const double energy =
            seed % 3 == 0 ? 0 : dice.uniform(-300, 900) / std::pow(potential.grid().back(), 2);
        const Wavefunction wave(potential, channel, 1.1, energy, Normalisation::origin);
        const Wavefunction complex(potential, channel, 1.1, Complex(energy), Normalisation::origin);
        const test::Oracle oracle(potential, channel, 1.1, energy);
        INFO("seed " << seed);
        for (int i = 0; i < 6; ++i) {
            const double radius =
                dice.log_uniform(potential.grid().front() / 30, potential.grid().back() * 2);
            CHECK(test::error(wave.w(radius), oracle.w(radius)) < 1e-10);
            CHECK(test::error(complex.w(radius), Complex(oracle.w(radius))) < 1e-10);
            CHECK(test::error(wave.log_derivative(radius) - channel.order(),
                              oracle.excess_slope(radius), 1) < 1e-10);
        }
    }
}

TEST_CASE("at complex energy, order 1/2 is a sine of complex argument") {
    for (const Complex k : {Complex(3, 1), {400, -2}, {5, 150}, {2000, 0.01}}) {
        for (const auto& grid : {log_grid<double>(), Grid(Values{0.2, 0.21, 1})}) {
            const auto potential = sample(grid, [](double) { return -9.0; });
            const Complex energy = k * k - 9.0;
            const Wavefunction wave(potential, Channel(0.5, 1), pi / 4, energy,
                                    Normalisation::origin);
            for (const double radius : {1e-7, 0.003, 0.205, 0.9}) {
                CHECK(test::error(wave.f(radius),
                                  std::sqrt(2.0 / (pi * k)) * std::sin(k * radius)) < 1e-11);
            }
            CHECK(test::error(log_derivative(potential, Channel(0.5, 1), pi / 4, energy),
                              k / std::tan(k) - 0.5) < 1e-10);
        }
    }
}

TEST_CASE("behind a hard core the wave function keeps all its digits") {
    const Potential potential(Values{0.2, 1}, Values{1e40, -100});
    const Wavefunction wave(potential, Channel(0.5, 1), pi / 4);
    const double norm = std::hypot(std::sin(8), 10 * std::cos(8) - std::sin(8) / 2);
    CHECK(test::error(wave.f(0.7), std::sin(5) / norm) < 1e-13);
    CHECK(wave.f(0.1) == 0);
    const Wavefunction published(potential, Channel(0.5, 1), pi / 4, 0.0, Normalisation::origin);
    CHECK_THROWS_AS(published.f(0.7), std::overflow_error);
}

TEST_CASE("a batch gives the bits of single calls, on any number of threads") {
    const auto grid = log_grid<double>(333);
    Values rows;
    Values expected;
    for (int i = 0; i < 300; ++i) {
        const auto potential = power_law(grid, 1 + i / 200.0, 0.5);
        rows.insert(rows.end(), potential.values().begin(), potential.values().end());
        expected.push_back(log_derivative(potential, Channel(1), 1.0, -4.0));
    }
    for (const int threads : {1, 3}) {
        CHECK(test::on_threads(threads, [&] {
                  return log_derivatives(grid, rows, Channel(1), 1.0, -4.0);
              }) == expected);
    }
    rows[5000] = NAN;
    CHECK_REFUSES("finite", log_derivatives(grid, rows, Channel(1), 1.0));
    rows.pop_back();
    CHECK_REFUSES("whole number", log_derivatives(grid, rows, Channel(1), 1.0));
}
