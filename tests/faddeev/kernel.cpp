#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <numbers>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/legendre.hpp>

#include <threebody/faddeev/detail/kernel/exchange.hpp>

#include "support/check.hpp"

// The tests are inside the namespace, so that its names do not reach the other files of this
// program.
namespace threebody::faddeev::detail {
namespace {

TEST_CASE("Band factors place the levels of a box on a mesh graded over ten decades") {
    Edges edges{0};
    for (int k = -33; k < -3; ++k) edges.push_back(std::exp2(k));
    for (int k = 1; k <= 8; ++k) edges.push_back(k / 8.0);
    const Band kinetic = Axis(edges).kinetic();
    for (int n = 1; n <= 3; ++n) {
        const double level = std::pow(n * std::numbers::pi, 2);
        CHECK(BandFactors(kinetic, level * (1 - 1e-10)).count() == n - 1);
        CHECK(BandFactors(kinetic, level * (1 + 1e-10)).count() == n);
    }
}

/// phi_l(x, y) for l = 2 wave.
using WaveFunction = std::function<double(Index wave, double x, double y)>;

double normalised_legendre(Index wave, double u) {
    const auto l = static_cast<int>(2 * wave);
    return std::sqrt(2 * l + 1) * boost::math::legendre_p(l, std::clamp(u, -1.0, 1.0));
}

/// Unequal elements, fine enough that interpolation errs by about 1e-9.
JacobiGrid exchange_grid(Index waves) {
    const auto axis = [](int elements, double power) {
        Edges edges;
        for (int k = 0; k <= elements; ++k)
            edges.push_back(4 * std::pow(1.0 * k / elements, power));
        return Axis(edges);
    };
    return {axis(24, 1.2), axis(21, 1.1), waves};
}

/// Near both axes, at the corners of the arc (alpha = pi/6, pi/3), and between. All have R^2 = 2.
constexpr std::array exchange_angles{0.01, 0.3, std::numbers::pi / 6, 0.8, std::numbers::pi / 3,
                                     1.3,  1.56};

/// The largest difference between K phi and its expected value, at all the angles and waves.
template <class T = double>
double exchange_error(Index waves, const WaveFunction& phi, const WaveFunction& expected,
                      Exchange::Part part = Exchange::Part::whole) {
    constexpr double arc_density = 2;
    const JacobiGrid grid = exchange_grid(waves);
    const Matrix coefficients =
        Matrix::NullaryExpr(grid.y.size(), waves * grid.x.size(), [&](Index j, Index column) {
            const Index i = column % grid.x.size();
            return grid.x.roots()[i] * grid.y.roots()[j] *
                   phi(column / grid.x.size(), grid.x.nodes()[i], grid.y.nodes()[j]);
        });
    Exchange exchange;
    Matrix difference(std::ssize(exchange_angles), waves);
    for (Index point = 0; const double alpha : exchange_angles) {
        const double x = 2 * std::sin(alpha);
        const double y = 2 * std::cos(alpha);
        exchange.add(grid, x, y, arc_density, part);
        for (Index w = 0; w < waves; ++w) difference(point, w) = expected(w, x, y);
        ++point;
    }
    difference -= exchange.apply(TiledComponent<T>(grid, coefficients.cast<T>()), waves);
    return difference.cwiseAbs().maxCoeff();
}

WaveFunction times_factor(double factor, const WaveFunction& phi) {
    return [=](Index w, double x, double y) { return factor * phi(w, x, y); };
}

/// A function of the three squared pair distances, in waves of the first pair.
WaveFunction in_waves(const std::function<double(double, double, double)>& psi) {
    return [=](Index w, double x, double y) {
        const auto integrand = [&](double u) {
            const double mean = (x * x + 3 * y * y) / 4;
            const double skew = std::numbers::sqrt3 / 2 * x * y * u;
            return psi(x * x, mean + skew, mean - skew) * normalised_legendre(w, u);
        };
        return x * y / 2 * boost::math::quadrature::gauss<double, 15>::integrate(integrand, -1, 1);
    };
}

TEST_CASE("S-wave harmonics are eigenfunctions of the exchange, with Efimov's eigenvalues") {
    for (int n = 1; n <= 5; ++n) {
        const WaveFunction harmonic = [=](Index, double x, double y) {
            return std::sin(2 * n * std::atan2(x, y)) * std::exp(-(x * x + y * y) / 8);
        };
        const double eigenvalue =
            4 / std::numbers::sqrt3 * std::sin(2 * n * std::numbers::pi / 3) / n;
        INFO(n);
        CHECK(exchange_error(1, harmonic, times_factor(eigenvalue, harmonic)) < 1e-8);
        CHECK(exchange_error<float>(1, harmonic, times_factor(eigenvalue, harmonic)) < 2e-6);
    }
}

TEST_CASE("The exchange is 2 on symmetric states and -1 on mixed ones, with higher waves too") {
    for (const int power : {1, 2, 3, 6}) {
        // The power of a squared distance holds the waves up to l = power.
        const auto term = [=](double square) { return std::pow(square / 4, power); };
        const WaveFunction symmetric =
            in_waves([=](double a, double b, double c) { return term(a) + term(b) + term(c); });
        const WaveFunction mixed =
            in_waves([=](double a, double b, double c) { return 2 * term(a) - term(b) - term(c); });
        INFO(power);
        CHECK(exchange_error(1 + power / 2, symmetric, times_factor(2, symmetric)) < 1e-8);
        CHECK(exchange_error(1 + power / 2, mixed, times_factor(-1, mixed)) < 1e-8);
    }
}

TEST_CASE("The exchange agrees with an integral over rotated Jacobi vectors") {
    constexpr Index waves = 5;
    const WaveFunction phi = [](Index w, double x, double y) {
        const auto l = static_cast<double>(2 * w);
        return std::pow(x * y / 2, l + 1) * std::cos(x * x / 2 + l) * std::exp(-y * y / 4);
    };
    // The part of the two other components for which the rotated pair is longer than `shortest` x.
    const auto integral = [&](double shortest) -> WaveFunction {
        return [=](Index w, double x, double y) {
            using Planar = std::complex<double>;
            constexpr double sine = std::numbers::sqrt3 / 2;
            const auto integrand = [&](double u) {
                const Planar spectator = std::polar(y, std::acos(u));
                const Planar other_x = -x / 2 + sine * spectator;
                const Planar other_y = -sine * x - spectator / 2.0;
                const double cosine = std::cos(std::arg(other_x / other_y));
                double sum = 0;
                for (Index v = 0; v < waves; ++v)
                    sum += phi(v, std::abs(other_x), std::abs(other_y)) *
                           normalised_legendre(v, cosine);
                return sum / std::abs(other_x * other_y) * normalised_legendre(w, u);
            };
            const double last =
                ((0.25 - shortest * shortest) * x * x + 0.75 * y * y) / (sine * x * y);
            // Both components give the same, which cancels the 1/2 of the mean over u.
            return x * y *
                   boost::math::quadrature::gauss<double, 30>::integrate(
                       integrand, -1, std::clamp(last, -1.0, 1.0));
        };
    };
    CHECK(exchange_error(waves, phi, integral(0)) < 1e-8);
    CHECK(exchange_error(waves, phi, integral(1), Exchange::Part::upper) < 1e-8);
}

}  // namespace
}  // namespace threebody::faddeev::detail
