#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include <boost/math/quadrature/gauss.hpp>

#include <threebody/channel.hpp>
#include <threebody/wavefunction.hpp>

#include "support/check.hpp"

using namespace threebody;
using std::numbers::pi;

namespace {

/// The integral operator of Eq. (16).
template <class Function>
double integral_operator(Function function, double alpha) {
    return boost::math::quadrature::gauss<double, 30>::integrate(function, std::abs(pi / 3 - alpha),
                                                                 pi / 2 - std::abs(pi / 6 - alpha));
}

/// The two sides of Eq. (10), times 2m, differ by this much for a constant potential.
double faddeev_residual(const Channel& channel, double energy) {
    constexpr double u = -7;
    const Potential<double> constant(std::vector{100.0}, {u});
    const auto psi = [&](double hyperradius, double alpha) {
        return Wavefunction(constant, channel, alpha, energy, Normalisation::origin)
            .psi(hyperradius);
    };
    const auto curvature = [](auto f, double x) {
        constexpr double h = 2e-3;
        return (16 * (f(x + h) + f(x - h)) - f(x + 2 * h) - f(x - 2 * h) - 30 * f(x)) /
               (12 * h * h);
    };
    constexpr double r = 1.3;
    constexpr double alpha = 0.62;
    const double here = psi(r, alpha);
    const auto mode = [&](double a) { return std::sin(2 * a) * psi(r, a); };
    const double radial =
        -curvature([&](double x) { return std::pow(x, 2.5) * psi(x, alpha); }, r) /
            std::pow(r, 2.5) +
        15 / (4 * r * r) * here;  // Eq. (8)
    const double angular =
        (-curvature(mode, alpha) / std::sin(2 * alpha) - 4 * here) / (r * r);  // Eq. (9)
    const double exchange =
        4 / std::numbers::sqrt3 * integral_operator(mode, alpha) / std::sin(2 * alpha);
    return (radial + angular - energy * here + u * (here + exchange)) / here;
}

}  // namespace

TEST_CASE("the weights are 3, 0, 1, 3/2, 3/5, 1") {
    const std::array expected{3.0, 0.0, 1.0, 1.5, 0.6, 1.0};
    for (int n = 1; n <= 6; ++n) {
        CHECK(Channel(n).weight() == expected.at(n - 1));
        CHECK(Channel(n).order() == 2 * n);
        CHECK(Channel::published(n).order() == n);
        CHECK(Channel::published(n).weight() == expected.at(n - 1));
    }
}

TEST_CASE("the modes are eigenfunctions of the integral operator") {
    for (int n = 1; n <= 20; ++n) {
        for (const double alpha : {0.1, 0.5, 0.9, 1.4}) {
            const double integral =
                integral_operator([&](double a) { return hyperangular_mode(n, a); }, alpha);
            CHECK(std::abs(integral - integral_eigenvalue(n) * hyperangular_mode(n, alpha)) <
                  1e-14);
        }
    }
}

TEST_CASE("psi solves the Faddeev equation with the order 2n, and not with the printed order") {
    for (const int n : {1, 2, 3, 4}) {
        for (const double energy : {0.0, 5.0, -30.0}) {
            // The five-point curvature is good to about 1e-7 here.
            CHECK(std::abs(faddeev_residual(Channel(n), energy)) < 1e-6);
            CHECK(test::error(faddeev_residual(Channel::published(n), energy),
                              3 * n * n / (1.3 * 1.3)) < 1e-6);
        }
    }
}

TEST_CASE("gamma_n and the modified momenta follow Eqs. (24) and (27)") {
    for (int n = 1; n <= 7; ++n) {
        const double sine = std::sin(2 * pi * n / 3) / (std::numbers::sqrt3 * n);
        CHECK(test::error(separation_function(n, -2.5, 0.7), 4 * (1 - n * n + 2.5 * 0.49 * sine)) <
              1e-14);
        for (const std::complex<double> k : {std::complex(1.5, 0.2), {-1.5, 0.2}, {0, -2}}) {
            const auto modified = modified_momentum(Channel(n), -2.5, k);
            CHECK(test::error(modified * modified, k * k + 2.5 * (1 + 4 * sine)) < 1e-14);
            CHECK(modified.real() * k.real() >= 0);
            CHECK(modified_momentum(Channel(n), 0.0, k) == k);
        }
    }
}

TEST_CASE("the angular factor has its limits at both ends") {
    for (int n = 1; n <= 5; ++n) {
        CHECK(angular_factor(n, 0.0) == n);
        CHECK(angular_factor(n, test::half_pi) == (n % 2 == 1 ? n : -n));
        CHECK(test::error(angular_factor(n, 1.2), std::sin(2.4 * n) / std::sin(2.4)) < 1e-14);
    }
}

TEST_CASE("bad channels and hyperangles are refused") {
    CHECK_REFUSES("node index", Channel(0));
    CHECK_REFUSES("node index", Channel::published(-3));
    CHECK_REFUSES("order", Channel(-1.0, 1.0));
    CHECK_REFUSES("weight", Channel(1.0, NAN));
    for (const double alpha : {0.0, -0.3, 1.6, double(NAN)}) CHECK_REFUSES("alpha", stretch(alpha));
}
