#include <cmath>
#include <numbers>

#include <threebody/numerics/dense.hpp>

#include "support/check.hpp"
#include "support/matrices.hpp"

namespace dense_test {

using Eigen::Index, test::random_matrix, threebody::Random;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using threebody::numerics::eigensystem, threebody::numerics::inner_products,
    threebody::numerics::matrix_product, threebody::numerics::solve_with;

TEMPLATE_TEST_CASE("Dense products take blocks, vectors and empty matrices", "", float, double) {
    using Typed = Eigen::MatrixX<TestType>;
    Random random(51);
    const Typed a = random_matrix(random, 40, 30).cast<TestType>();
    const Typed b = random_matrix(random, 40, 25).cast<TestType>();
    for (const Index columns : {0, 1, 20}) {
        const Typed right = b.block(3, 2, 30, columns);
        CHECK(matrix_product(a, b.block(3, 2, 30, columns)).isApprox(a.lazyProduct(right)));
        CHECK(inner_products(a.topRows(30), right)
                  .isApprox(a.topRows(30).transpose().lazyProduct(right)));
    }
}

TEST_CASE("The second difference has its closed-form eigensystem, which inverts it") {
    constexpr Index size = 50;
    Matrix matrix = 2 * Matrix::Identity(size, size);
    matrix.diagonal(1).setConstant(-1);
    matrix.diagonal(-1).setConstant(-1);
    const auto system = eigensystem(matrix);
    for (int k = 0; k < size; ++k)
        CHECK(std::abs(system.values[k] - 2 +
                       2 * std::cos((k + 1) * std::numbers::pi / (size + 1))) < 1e-14);
    Random random(52);
    const Vector x = random_matrix(random, size, 1);
    // The condition number is 1e3.
    CHECK((solve_with(system, matrix_product(matrix, x)) - x).norm() < 1e-11);
    matrix(3, 3) = NAN;
    CHECK_THROWS_AS(eigensystem(matrix), threebody::NotConverged);
}

}  // namespace dense_test
