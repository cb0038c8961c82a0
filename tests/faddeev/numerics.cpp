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

#include <threebody/faddeev/detail/axis.hpp>
#include <threebody/faddeev/detail/band.hpp>
#include <threebody/faddeev/detail/exchange.hpp>
#include <threebody/faddeev/detail/krylov.hpp>
#include <threebody/faddeev/detail/shifted_search.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

// The tests are inside the namespace, so that its names do not reach the other files of this
// program.
namespace threebody::faddeev::detail {
namespace {

Matrix random_matrix(Random& random, Index rows, Index columns) {
    return Matrix::NullaryExpr(rows, columns, [&] { return random.uniform(-1, 1); });
}

Band random_band(Random& random, Index size) {
    Band band = random_matrix(random, order, size);
    for (Index d = 1; d < order; ++d) band.row(d).tail(std::min(d, size)).setZero();
    return band;
}

/// A matrix that is not symmetric, with the eigenvalues of `core` and well-conditioned vectors.
Matrix similar_to(const Matrix& core, Random& random) {
    const Index n = core.rows();
    const Matrix vectors =
        Matrix::Identity(n, n) + 0.5 / std::sqrt(n) * random_matrix(random, n, n);
    return vectors * core * vectors.inverse();
}

template <class T>
LinearMap<T> product_with(const Matrix& matrix) {
    return [copy = MatrixOf<T>(matrix.cast<T>())](const VectorOf<T>& x) {
        return VectorOf<T>(copy * x);
    };
}

auto residuals_below(double limit) {
    return [=](const std::vector<Ritz>& pairs) {
        return std::ranges::max(pairs, {}, &Ritz::residual).residual < limit;
    };
}

TEST_CASE("A band matrix multiplies like its dense form") {
    Random random(41);
    for (const Index size : {1, 5, 8, 40}) {
        const Band band = random_band(random, size);
        const Matrix rows = random_matrix(random, 3, size);
        CHECK(dense(band) == dense(band).transpose());
        CHECK((times_rows(rows, band) - rows * dense(band)).norm() < 1e-14);
        CHECK((times(band, rows.row(0)) - dense(band) * rows.row(0).transpose()).norm() < 1e-14);
    }
}

TEST_CASE("Band factors count the eigenvalues below a shift, and solve like dense LU") {
    Random random(42);
    for (const Index size : {1, 2, 7, 8, 9, 60}) {
        const Band band = random_band(random, size);
        const Vector values = Eigen::SelfAdjointEigenSolver<Matrix>(dense(band)).eigenvalues();
        const Vector right = random_matrix(random, size, 1);
        for (Index below = 0; below <= size; ++below) {
            const double shift = below == 0      ? values[0] - 1
                                 : below == size ? values[size - 1] + 1
                                                 : (values[below - 1] + values[below]) / 2;
            const BandFactors factors(band, shift);
            CHECK(factors.count() == below);
            const Vector exact =
                (dense(band) - shift * Matrix::Identity(size, size)).partialPivLu().solve(right);
            // Without pivoting, an indefinite matrix costs some digits.
            CHECK((factors.solve(right) - exact).norm() < 1e-9 * exact.norm());
        }
    }
}

TEST_CASE("Band factors count a multiple eigenvalue fully, and pass a pivot of zero") {
    Band band = Band::Zero(order, 6);
    band.row(0).setConstant(2);
    band.row(1) << 1, 0, 1, 0, 1, 0;  // three blocks with the eigenvalues 1 and 3
    CHECK(BandFactors(band, 1 - 1e-12).count() == 0);
    CHECK(BandFactors(band, 1 + 1e-12).count() == 3);
    CHECK(BandFactors(band, 2).count() == 3);
    CHECK(BandFactors(band, 3 + 1e-12).count() == 6);
}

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

TEMPLATE_TEST_CASE("GMRES solves like dense LU, and knows its residual", "", float, double) {
    using T = TestType;
    constexpr Index size = 80;
    const double goal = 100 * Eigen::NumTraits<T>::epsilon();
    Random random(43);
    // Plain iteration would diverge on the two eigenvalues outside the unit circle.
    Vector values = 0.5 * random_matrix(random, size, 1);
    values.head(2) << 3, -5;
    const Matrix map = similar_to(values.asDiagonal(), random);
    const Matrix system = Matrix::Identity(size, size) - map;
    const Vector right = random_matrix(random, size, 1).normalized();
    const auto solve = [&](Index most, std::vector<double>& residuals) -> Vector {
        return solve_fixed_point<T>(product_with<T>(map), right.cast<T>(), most,
                                    [&](const Vector&, double residual) {
                                        residuals.push_back(residual);
                                        return residual < goal;
                                    })
            .template cast<double>();
    };

    std::vector<double> residuals;
    CHECK((solve(size, residuals) - system.partialPivLu().solve(right)).norm() < 10 * goal);
    CHECK(std::ranges::is_sorted(residuals, std::greater{}));
    CHECK(residuals.size() < 35);  // the rest of the spectrum gains a factor of 3.7 a step

    // Cut short, it has the least residual in the span of the first powers.
    constexpr Index steps = 4;
    Matrix powers(size, steps);
    powers.col(0) = right;
    for (Index j = 1; j < steps; ++j) powers.col(j) = map * powers.col(j - 1);
    const Vector best = powers * Matrix(system * powers).householderQr().solve(right);
    residuals.clear();
    CHECK((solve(steps, residuals) - best).norm() < 10 * goal);
    CHECK(std::ssize(residuals) == steps);
    CHECK(std::abs(residuals.back() - (right - system * best).norm()) < goal);
}

TEST_CASE("GMRES ends exactly in an invariant subspace") {
    const Vector values = Vector::LinSpaced(10, 2, 11);
    int steps = 0;
    const Vector x = solve_fixed_point<double>(product_with<double>(values.asDiagonal()),
                                               6 * Vector::Unit(10, 2), 10,
                                               [&](const Vector&, double) { return ++steps < 0; });
    CHECK(steps == 1);
    CHECK((x + 2 * Vector::Unit(10, 2)).norm() < 1e-15);
}

TEST_CASE("A Krylov basis is orthonormal and obeys Arnoldi's relation") {
    // Long enough for several chunks and threads. The steep spectrum calls for reorthogonalising.
    constexpr Index length = 10'000;
    constexpr Index steps = 25;
    Random random(44);
    const Vector values = Vector::LinSpaced(length, 1, length).array().pow(-3);
    Krylov<double> space([&](const Vector& x) { return Vector(values.cwiseProduct(x)); },
                         random_matrix(random, length, 1), steps);
    while (space.can_grow()) space.grow();
    REQUIRE(space.size() == steps);
    Matrix basis(length, steps + 1);
    for (Index j = 0; j <= steps; ++j) basis.col(j) = space.combine(Vector::Unit(steps + 1, j));
    // The second pass is made only after a large cancellation, so some loss builds up. Ritz values
    // keep all their digits while it is below the root of the rounding.
    CHECK((basis.transpose() * basis - Matrix::Identity(steps + 1, steps + 1)).norm() < 1e-8);
    CHECK((values.asDiagonal() * basis.leftCols(steps) - basis * space.hessenberg()).norm() <
          1e-14);
}

TEMPLATE_TEST_CASE("Arnoldi's method finds the rightmost eigenvalues, not the largest", "", float,
                   double) {
    using T = TestType;
    constexpr Index size = 120;
    const double goal = 1000 * Eigen::NumTraits<T>::epsilon();
    Random random(45);
    Vector values = 0.5 * random_matrix(random, size, 1);
    values.head(5) << 3, 1.01, 0.99, 0.8, -7;
    const Matrix matrix = similar_to(values.asDiagonal(), random);
    Krylov<T> space(product_with<T>(matrix), random_matrix(random, size, 1).cast<T>(), size);
    const std::vector<Ritz> pairs = arnoldi(space, 4, residuals_below(goal));
    REQUIRE(pairs.size() == 4);
    CHECK(space.size() < size / 2);
    for (Index j = 0; const Ritz& pair : pairs) {
        CHECK(std::abs(pair.value - values[j++]) < 2 * goal);
        const Vector x = space.combine(pair.coefficients).template cast<double>();
        CHECK(std::abs((matrix * x - pair.value * x).norm() - pair.residual) < goal / 10);
    }
}

TEST_CASE("Arnoldi's method gives a complex pair by its real part, and nothing if cut short") {
    constexpr Index size = 60;
    Random random(46);
    Matrix core = Vector(0.5 * random_matrix(random, size, 1)).asDiagonal();
    core.topLeftCorner(3, 3) << 2, 1, 0, -1, 2, 0, 0, 0, 1.5;
    const LinearMap<double> map = product_with<double>(similar_to(core, random));
    const Vector start = random_matrix(random, size, 1);
    Krylov<double> space(map, start, size);
    const std::vector<Ritz> pairs = arnoldi(space, 3, residuals_below(1e-12));
    REQUIRE(pairs.size() == 3);
    for (Index j = 0; const Ritz& pair : pairs)
        CHECK(std::abs(pair.value - core.diagonal()[j++]) < 1e-11);
    Krylov<double> small(map, start, 6);
    CHECK(arnoldi(small, 3, residuals_below(1e-12)).empty());
}

TEST_CASE("A shifted search climbs from a deep level to a crowd, and skips the unwanted one") {
    constexpr Index size = 100;
    Random random(47);
    Vector values = 1e5 + Vector::LinSpaced(size, 0, size - 1).array().square();
    values.head(2) << -1e6, 16;
    const Matrix matrix = similar_to(values.asDiagonal(), random);
    const Eigen::PartialPivLU<Matrix> singular(matrix - 16 * Matrix::Identity(size, size));
    const Vector unwanted = singular.solve(Vector::Ones(size)).normalized();
    REQUIRE((matrix * unwanted - 16 * unwanted).norm() < 1e-8);
    const auto pairs = ShiftedSearch(matrix, unwanted, 1e-11).lowest(4, -2e6, Vector::Ones(size));
    REQUIRE(pairs.size() == 4);
    for (std::size_t j = 0; const Index exact : {0, 2, 3, 4})
        CHECK(test::error(pairs[j++].value, values[exact]) < 1e-10);
}

/// phi_l(x, y) for l = 2 wave.
using WaveFunction = std::function<double(Index wave, double x, double y)>;

double normalised_legendre(Index wave, double u) {
    const auto l = static_cast<int>(2 * wave);
    return std::sqrt(2 * l + 1) * boost::math::legendre_p(l, std::clamp(u, -1.0, 1.0));
}

/// Unequal elements, fine enough that interpolation errs by about 1e-9.
Plane exchange_plane(Index waves) {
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
    constexpr double fineness = 2;
    const Plane plane = exchange_plane(waves);
    const Matrix coefficients =
        Matrix::NullaryExpr(plane.y.size(), waves * plane.x.size(), [&](Index j, Index column) {
            const Index i = column % plane.x.size();
            return plane.x.roots()[i] * plane.y.roots()[j] *
                   phi(column / plane.x.size(), plane.x.nodes()[i], plane.y.nodes()[j]);
        });
    Exchange exchange;
    Matrix difference(std::ssize(exchange_angles), waves);
    for (Index point = 0; const double alpha : exchange_angles) {
        const double x = 2 * std::sin(alpha);
        const double y = 2 * std::cos(alpha);
        exchange.add(plane, x, y, fineness, part);
        for (Index w = 0; w < waves; ++w) difference(point, w) = expected(w, x, y);
        ++point;
    }
    exchange.apply(Field<T>(plane, coefficients.cast<T>()), waves,
                   [&](Index point, Index w, double value) { difference(point, w) -= value; });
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
