#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/LU>

#include <threebody/faddeev/inverse_square.hpp>
#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/root.hpp>

namespace threebody::faddeev {

namespace detail {

/// For 0 < x < pi/6, phi and K phi at the three angles x, pi/3 - x and pi/3 + x obey local
/// equations. Their Frobenius series about x = 0 converge there like 2^-n.
class AngularSeries {
public:
    AngularSeries() {
        // x^2 / sin^2(x), and 1 / sin^2(pi/3 -+ x), from sin^2(a + x) = (1 - cos(2a + 2x)) / 2.
        std::array<Series, 3> squares{};
        double term = 0.5;
        for (std::size_t n = 0; n < terms + 2; ++n) {
            if (n > 0) term *= 2 / static_cast<double>(n);
            const double turn = static_cast<double>(n % 4) * std::numbers::pi / 2;
            if (n >= 2 && n % 2 == 0) squares[0][n - 2] = -term * std::cos(turn);
            if (n >= terms) continue;
            squares[2][n] = (n == 0 ? 0.5 : 0) - term * std::cos(2 * std::numbers::pi / 3 + turn);
            squares[1][n] = n % 2 == 0 ? squares[2][n] : -squares[2][n];
        }
        for (std::size_t i = 0; i < 3; ++i) {
            for (std::size_t n = 0; n < terms; ++n) {
                double sum = n == 0 ? 1 : 0;
                for (std::size_t m = 0; m < n; ++m) sum -= weights_[i][m] * squares[i][n - m];
                weights_[i][n] = sum / squares[i][0];
            }
        }
    }

    /// It vanishes if a sum of the four local solutions is smooth at pi/6 and vanishes at pi/2.
    [[nodiscard]] double determinant(double g, double square) const {
        Eigen::Matrix4d conditions;
        for (int solution = 0; solution < 4; ++solution)
            conditions.col(solution) = mismatch(g, square, solution);
        return conditions.determinant();
    }

private:
    static constexpr std::size_t terms = 72;
    using Series = std::array<double, terms>;

    [[nodiscard]] Eigen::Vector4d mismatch(double g, double square, int solution) const {
        constexpr double c = 4 / std::numbers::sqrt3;
        // The first solution has the singular power at x = 0. The others start with phi, its slope
        // and K phi at pi/3.
        const double power = solution == 0 ? 0.5 + std::sqrt(0.25 - g) : 0;
        std::array<Series, 3> f{};
        std::array<Series, 3> k{};
        f[0][0] = solution == 0 ? 1 : 0;
        f[1][0] = f[2][0] = solution == 1 ? 1 : 0;
        f[2][1] = solution == 2 ? 1 : 0;
        f[1][1] = -f[2][1];
        k[1][0] = k[2][0] = solution == 3 ? 1 : 0;
        // The coefficient of x^last in (phi + K phi) times a weight, without the term of `first`.
        const auto force = [&](std::size_t i, std::size_t first, std::size_t last) {
            double sum = 0;
            for (std::size_t m = first; m <= last; ++m)
                sum += weights_[i][m] * (f[i][last - m] + k[i][last - m]);
            return g * sum;
        };
        for (std::size_t n = 1; n < terms; ++n) {
            const double p = power + static_cast<double>(n);
            k[0][n] = c * (f[2][n - 1] + f[1][n - 1]) / p;
            k[1][n] = c * (f[2][n - 1] - f[0][n - 1]) / p;
            k[2][n] = -c * (f[1][n - 1] + f[0][n - 1]) / p;
            if (n == 1) {
                f[0][n] = -k[0][n];
                continue;
            }
            f[0][n] = -(square * f[0][n - 2] + g * k[0][n] + force(0, 1, n)) / (p * (p - 1) + g);
            for (std::size_t i = 1; i < 3; ++i)
                f[i][n] = -(square * f[i][n - 2] + force(i, 0, n - 2)) / (p * (p - 1));
        }
        Eigen::Vector4d sum = Eigen::Vector4d::Zero();
        for (std::size_t n = terms; n-- > 0;) {
            sum = sum * std::numbers::pi / 6 +
                  Eigen::Vector4d(f[0][n] - f[1][n],
                                  (power + static_cast<double>(n)) * (f[0][n] + f[1][n]), f[2][n],
                                  k[2][n]);
        }
        return sum;
    }

    std::array<Series, 3> weights_{};
};

}  // namespace detail

THREEBODY_HEAVY double inverse_square_eigenvalue(double g) {
    numerics::require(!(g > 0.25), "s0 does not exist for g = ", g,
                      ": above g = 1/4 the pair itself collapses");
    numerics::require(g >= 0, "inverse_square_eigenvalue: g must lie in [0, 1/4]");
    const detail::AngularSeries series;
    return numerics::root([&](double square) { return series.determinant(g, square); }, -1, 5);
}

THREEBODY_HEAVY double critical_inverse_square() {
    const detail::AngularSeries series;
    return numerics::root([&](double g) { return series.determinant(g, 0); }, 0.2, 0.25);
}

}  // namespace threebody::faddeev
