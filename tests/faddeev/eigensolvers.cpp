#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/faddeev/detail/adiabatic/shift_invert.hpp>
#include <threebody/faddeev/detail/control/deflation.hpp>

#include "support/check.hpp"
#include "support/matrices.hpp"

namespace {

namespace solvers = threebody::faddeev::detail;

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
            solvers::Matrix::Identity(size, size) + 0.03 * test::random_matrix(random, size, size);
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
    solvers::ArnoldiSpace<double> space(
        [&](const solvers::Vector& x) { return solvers::Vector(values.cwiseProduct(x)); }, start,
        300);
    const double share = start[0] / start.norm();
    while (space.size() < 15) {
        space.grow();
        CHECK(solvers::hidden_share(space.hessenberg()) >= share);
    }
    CHECK(solvers::hidden_share(space.hessenberg()) < 100 * share);
}

TEST_CASE("A shifted search climbs from a deep level to a crowd, and skips the unwanted one") {
    constexpr solvers::Index size = 100;
    threebody::Random random(47);
    solvers::Vector values = 1e5 + solvers::Vector::LinSpaced(size, 0, size - 1).array().square();
    values.head(2) << -1e6, 16;
    const solvers::Matrix matrix = test::similar_to(values.asDiagonal(), random);
    const Eigen::PartialPivLU<solvers::Matrix> singular(matrix -
                                                        16 * solvers::Matrix::Identity(size, size));
    const solvers::Vector unwanted = singular.solve(solvers::Vector::Ones(size)).normalized();
    REQUIRE((matrix * unwanted - 16 * unwanted).norm() < 1e-8);
    const auto pairs = solvers::ShiftInvertArnoldi(matrix, unwanted, 1e-11)
                           .lowest(4, -2e6, solvers::Vector::Ones(size));
    REQUIRE(pairs.size() == 4);
    for (std::size_t j = 0; const solvers::Index exact : {0, 2, 3, 4})
        CHECK(test::error(pairs[j++].value, values[exact]) < 1e-10);
}
