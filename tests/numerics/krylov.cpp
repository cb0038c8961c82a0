#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <threebody/numerics/krylov.hpp>

#include "support/check.hpp"
#include "support/matrices.hpp"

namespace krylov_test {

using Eigen::Index, test::random_matrix, threebody::Random;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using threebody::numerics::arnoldi, threebody::numerics::ArnoldiSpace, threebody::numerics::gmres,
    threebody::numerics::LinearMap, threebody::numerics::Ritz;

using test::similar_to;

namespace {

template <class T>
LinearMap<T> product_with(const Matrix& matrix) {
    return [copy = Eigen::MatrixX<T>(matrix.cast<T>())](const Eigen::VectorX<T>& x) {
        return Eigen::VectorX<T>(copy * x);
    };
}

auto residuals_below(double limit) {
    return [=](const std::vector<Ritz>& pairs) {
        return std::ranges::max(pairs, {}, &Ritz::residual).residual < limit;
    };
}

}  // namespace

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
        return gmres<T>(product_with<T>(map), right.cast<T>(), most,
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
    const Vector x =
        gmres<double>(product_with<double>(values.asDiagonal()), 6 * Vector::Unit(10, 2), 10,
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
    ArnoldiSpace<double> space([&](const Vector& x) { return Vector(values.cwiseProduct(x)); },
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
    ArnoldiSpace<T> space(product_with<T>(matrix), random_matrix(random, size, 1).cast<T>(), size);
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
    ArnoldiSpace<double> space(map, start, size);
    const std::vector<Ritz> pairs = arnoldi(space, 3, residuals_below(1e-12));
    REQUIRE(pairs.size() == 3);
    for (Index j = 0; const Ritz& pair : pairs)
        CHECK(std::abs(pair.value - core.diagonal()[j++]) < 1e-11);
    ArnoldiSpace<double> small(map, start, 6);
    CHECK(arnoldi(small, 3, residuals_below(1e-12)).empty());
}

}  // namespace krylov_test
