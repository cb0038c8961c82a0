#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/numerics/symmetric_eigenvalues.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

namespace numerics = threebody::numerics;

TEST_CASE("bisection finds the cosines of a chain, to the bits asked for") {
    for (const int n : {1, 2, 31, 230}) {
        numerics::Tridiagonal chain;
        for (int i = 0; i < n; ++i) chain.add_row(0.5, 0);
        for (const int bits : {27, numerics::all_bits}) {
            const std::vector<double> values = numerics::tridiagonal_eigenvalues(chain, bits);
            for (int k = 0; k < n; ++k) {
                REQUIRE(std::abs(values[k] - std::cos((k + 1) * std::numbers::pi / (n + 1))) <
                        std::ldexp(1, -bits) + 1e-15);
            }
        }
    }
}

TEST_CASE("reflections keep the eigenvalues of a matrix, repeated ones too") {
    threebody::Random random(2);
    for (const int n : {1, 2, 5, 18, 75}) {
        const Eigen::VectorXd exact = Eigen::ArrayXd::LinSpaced(n, 3, -3).round();
        Eigen::MatrixXd matrix = exact.asDiagonal();
        for (int reflections = 0; reflections < 3; ++reflections) {
            // Only the lower triangle of a block is read.
            Eigen::MatrixXd padded = Eigen::MatrixXd::Constant(n + 3, n, NAN);
            padded.topRows(n).triangularView<Eigen::Lower>() = matrix;
            const std::vector<double> values = numerics::symmetric_eigenvalues(padded.topRows(n));
            for (int k = 0; k < n; ++k)
                REQUIRE(std::abs(values[k] - exact[k]) < 3e-14);  // n roundings

            Eigen::VectorXd normal(n);
            for (double& entry : normal) entry = random.normal();
            normal.normalize();
            const Eigen::MatrixXd mirror =
                Eigen::MatrixXd::Identity(n, n) - 2 * normal * normal.transpose();
            matrix = Eigen::MatrixXd(mirror.lazyProduct(matrix)).lazyProduct(mirror);
        }
    }
}
