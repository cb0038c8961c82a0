#pragma once

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/Eigenvalues>

#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/parallel.hpp>

// Dense products and the symmetric eigenproblem, as plain functions. Eigen compiles a product anew
// for each pair of expression types, at about half a second each; through these it does so once.
// They run on one thread, so their bits do not depend on the thread count.

namespace threebody::numerics {

/// A matrix, a vector or a block of either, without a copy.
template <class T>
using MatrixView = Eigen::Ref<const Eigen::MatrixX<T>>;

namespace dense_detail {

template <class Left, class Right>
[[nodiscard]] Eigen::MatrixX<typename Right::Scalar> product(const Left& a, const Right& b) {
    Eigen::MatrixX<typename Right::Scalar> result(a.rows(), b.cols());
    serially([&] { result.noalias() = a * b; });
    return result;
}

}  // namespace dense_detail

/// a b.
[[nodiscard]] THREEBODY_APART inline Eigen::MatrixXd matrix_product(const MatrixView<double>& a,
                                                                    const MatrixView<double>& b) {
    return dense_detail::product(a, b);
}
[[nodiscard]] THREEBODY_APART inline Eigen::MatrixXf matrix_product(const MatrixView<float>& a,
                                                                    const MatrixView<float>& b) {
    return dense_detail::product(a, b);
}

/// a^T b.
[[nodiscard]] THREEBODY_APART inline Eigen::MatrixXd inner_products(const MatrixView<double>& a,
                                                                    const MatrixView<double>& b) {
    return dense_detail::product(a.transpose(), b);
}
[[nodiscard]] THREEBODY_APART inline Eigen::MatrixXf inner_products(const MatrixView<float>& a,
                                                                    const MatrixView<float>& b) {
    return dense_detail::product(a.transpose(), b);
}

/// Eigenpairs of a symmetric matrix.
struct Eigensystem {
    Eigen::VectorXd values;   ///< ascending
    Eigen::MatrixXd vectors;  ///< orthonormal columns
};

/// All of them, from the lower triangle. Throws NotConverged if the QR iteration fails.
[[nodiscard]] THREEBODY_APART inline Eigensystem eigensystem(const Eigen::MatrixXd& symmetric) {
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    serially([&] { solver.compute(symmetric); });
    if (solver.info() != Eigen::Success) throw NotConverged("a matrix could not be diagonalised");
    return {solver.eigenvalues(), solver.eigenvectors()};
}

/// The x with A x = right, for the matrix A of a complete eigensystem.
[[nodiscard]] inline Eigen::VectorXd solve_with(const Eigensystem& matrix,
                                                const Eigen::VectorXd& right) {
    Eigen::MatrixXd parts = inner_products(matrix.vectors, right);
    for (Eigen::Index i = 0; i < parts.size(); ++i) parts(i) /= matrix.values[i];
    return matrix_product(matrix.vectors, parts);
}

}  // namespace threebody::numerics
