#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <Eigen/LU>

#include <threebody/faddeev/detail/deflation.hpp>
#include <threebody/faddeev/detail/lobpcg.hpp>

#include "support/check.hpp"

namespace {

namespace solvers = threebody::faddeev::detail;

solvers::Matrix uniform_matrix(Eigen::Index rows, Eigen::Index columns, threebody::Random& random) {
    return solvers::Matrix::NullaryExpr(rows, columns, [&] { return random.uniform(-1, 1); });
}

}  // namespace

TEST_CASE("Deflation counts eigenvalues above 1 as often as they occur") {
    constexpr Eigen::Index size = 200;
    threebody::Random random(3);
    for (const std::vector<double>& above : std::vector<std::vector<double>>{
             {}, {1.01}, {1.5, 1.5, 1.5}, {1e4, 3, 1.1001, 1.1, 1.02, 1.02}}) {
        // The rest crowd below 1, as in a core, and the matrix is not normal.
        solvers::Vector values = solvers::Vector::LinSpaced(size, 0.98, -3);
        std::ranges::copy(above, values.begin());
        const solvers::Matrix vectors =
            solvers::Matrix::Identity(size, size) + 0.03 * uniform_matrix(size, size, random);
        const solvers::Matrix matrix = vectors * values.asDiagonal() * vectors.inverse();
        const solvers::LinearMap<double> map = [&](const solvers::Vector& x) {
            return solvers::Vector(matrix * x);
        };
        const auto modes = solvers::Deflation<double>(map, size, size).run(20, random.stream(1));
        REQUIRE(modes.above_one() == above.size());
        for (std::size_t i = 0; i < above.size(); ++i)
            CHECK(std::abs(modes.values[i] - above[i]) < 0.1 * (above[i] - 1));
        if (above.size() > 2)
            CHECK(solvers::Deflation<double>(map, size, size).run(2, random).above_one() >= 2);
    }
}

TEST_CASE("A Krylov space bounds the share of an eigenvector that it has not found") {
    solvers::Vector values = solvers::Vector::LinSpaced(300, 0.5, -1);
    values[0] = 1;
    solvers::Vector start = solvers::Vector::Ones(300);
    start[0] = 1e-7;
    solvers::Krylov<double> space(
        [&](const solvers::Vector& x) { return solvers::Vector(values.cwiseProduct(x)); }, start,
        300);
    const double share = start[0] / start.norm();
    while (space.size() < 15) {
        space.grow();
        CHECK(solvers::hidden_share(space.hessenberg()) >= share);
    }
    CHECK(solvers::hidden_share(space.hessenberg()) < 100 * share);
}

TEST_CASE("LOBPCG agrees with a dense solver, on a degenerate pair too") {
    constexpr Eigen::Index half = 80;
    threebody::Random random(4);
    const solvers::Matrix noise = uniform_matrix(half, half, random);
    solvers::Matrix block = 0.1 * (noise + noise.transpose());
    block.diagonal() += solvers::Vector::LinSpaced(half, 2, 30).cwiseAbs2();
    solvers::Matrix twice = solvers::Matrix::Zero(2 * half, 2 * half);
    twice.topLeftCorner(half, half) = twice.bottomRightCorner(half, half) = block;
    const auto apply = [&](const solvers::Vector& x) { return solvers::Vector(twice * x); };
    const auto jacobi = [&](const solvers::Vector& residual, auto&&...) {
        return solvers::Vector(residual.cwiseQuotient(twice.diagonal()));
    };
    const auto [values, vectors] =
        solvers::Lobpcg(apply, jacobi, uniform_matrix(2 * half, 7, random)).solve(5, [](auto&&...) {
            return 1e-18;
        });
    const solvers::Vector exact =
        Eigen::SelfAdjointEigenSolver<solvers::Matrix>(block).eigenvalues();
    for (Eigen::Index i = 0; i < 5; ++i) {
        CHECK(test::error(values[i], exact[i / 2]) < 1e-12);
        CHECK((twice * vectors.col(i) - values[i] * vectors.col(i)).norm() < 1e-7);
    }
    CHECK((vectors.transpose() * vectors).isIdentity(1e-12));
}
