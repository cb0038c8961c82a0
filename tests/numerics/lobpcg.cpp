
#include <threebody/numerics/lobpcg.hpp>

#include "support/check.hpp"
#include "support/matrices.hpp"

namespace lobpcg_test {

using Eigen::Index, test::random_matrix, threebody::Random;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using threebody::numerics::Lobpcg;

TEST_CASE("LOBPCG agrees with a dense solver, on a degenerate pair too") {
    constexpr Eigen::Index half = 80;
    Random random(4);
    const Matrix noise = random_matrix(random, half, half);
    Matrix block = 0.1 * (noise + noise.transpose());
    block.diagonal() += Vector::LinSpaced(half, 2, 30).cwiseAbs2();
    Matrix twice = Matrix::Zero(2 * half, 2 * half);
    twice.topLeftCorner(half, half) = twice.bottomRightCorner(half, half) = block;
    const auto apply = [&](const Vector& x) { return Vector(twice * x); };
    const auto jacobi = [&](const Vector& residual, auto&&...) {
        return Vector(residual.cwiseQuotient(twice.diagonal()));
    };
    const auto [values, vectors] =
        Lobpcg(apply, jacobi, random_matrix(random, 2 * half, 7)).solve(5, [](auto&&...) {
            return 1e-18;
        });
    const Vector exact = Eigen::SelfAdjointEigenSolver<Matrix>(block).eigenvalues();
    for (Eigen::Index i = 0; i < 5; ++i) {
        CHECK(test::error(values[i], exact[i / 2]) < 1e-12);
        CHECK((twice * vectors.col(i) - values[i] * vectors.col(i)).norm() < 1e-7);
    }
    CHECK((vectors.transpose() * vectors).isIdentity(1e-12));
}

TEST_CASE("LOBPCG refuses more vectors than the space has") {
    Random random(5);
    const auto identity = [](const Vector& x, auto&&...) { return x; };
    CHECK_THROWS_AS(Lobpcg(identity, identity, random_matrix(random, 3, 4)),
                    threebody::NotConverged);
}

}  // namespace lobpcg_test
