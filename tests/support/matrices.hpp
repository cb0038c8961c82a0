#pragma once

#include <cmath>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/LU>

#include <threebody/random.hpp>

namespace test {

/// With entries from -1 to 1.
inline Eigen::MatrixXd random_matrix(threebody::Random& random, Eigen::Index rows,
                                     Eigen::Index columns) {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.uniform(-1, 1); });
}

/// A matrix that is not symmetric, with the eigenvalues of `core` and well-conditioned vectors.
inline Eigen::MatrixXd similar_to(const Eigen::MatrixXd& core, threebody::Random& random) {
    const Eigen::Index n = core.rows();
    const Eigen::MatrixXd vectors =
        Eigen::MatrixXd::Identity(n, n) + 0.5 / std::sqrt(n) * random_matrix(random, n, n);
    return vectors * core * vectors.inverse();
}

}  // namespace test
