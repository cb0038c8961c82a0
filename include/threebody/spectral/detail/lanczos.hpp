#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>

#include <threebody/random.hpp>
#include <threebody/spectral/detail/tridiagonal.hpp>

namespace threebody::spectral::detail {

/// By Newton's method on the determinant, which falls monotonically to it from above.
[[nodiscard]] inline double top_eigenvalue(const Tridiagonal& matrix) {
    for (double value = matrix.bound();;) {
        double inverse = 0;  // of the pivot
        double slope = 0;    // of its logarithm
        double sum = 0;
        for (std::size_t i = 0; i < matrix.diagonal.size(); ++i) {
            const double ratio = matrix.coupling[i] * matrix.coupling[i] * inverse;
            const double pivot = value - matrix.diagonal[i] - ratio;
            if (!(pivot > 0)) return value;
            inverse = 1 / pivot;
            slope = (1 + ratio * slope) * inverse;
            sum += slope;
        }
        value -= 1 / sum;
        if (!(sum * value < 1e14)) return value;
    }
}

/// The size of the last entry of the normalised eigenvector for an eigenvalue.
[[nodiscard]] inline double last_entry(const Tridiagonal& matrix, double value) {
    double entry = 1;
    double from_below = 0;
    double squares = 1;
    for (std::size_t i = matrix.diagonal.size() - 1; i > 0; --i) {
        const double above =
            ((value - matrix.diagonal[i]) * entry - from_below) / matrix.coupling[i];
        from_below = matrix.coupling[i] * entry;
        entry = above;
        squares += entry * entry;
    }
    return 1 / std::sqrt(squares);
}

/// The largest eigenvalue of a positive semidefinite matrix, given by its lower triangle, to the
/// precision of float. Lanczos's method, with full reorthogonalisation.
[[nodiscard]] inline double largest_eigenvalue(const Eigen::MatrixXf& matrix, Random random) {
    // The error is about the square of the residual over the gap to the next eigenvalue.
    constexpr double residual = 5e-5;
    const Eigen::Index n = matrix.rows();
    Eigen::MatrixXf basis(n, std::min<Eigen::Index>(n, 1000));
    Eigen::VectorXf next(n);
    for (float& entry : next) entry = static_cast<float>(random.normal());
    Tridiagonal projected;
    double norm = next.norm();
    double size = 0;
    for (Eigen::Index k = 0; k < basis.cols(); ++k) {
        basis.col(k) = next / static_cast<float>(norm);
        next.noalias() = matrix.selfadjointView<Eigen::Lower>() * basis.col(k);
        projected.diagonal.push_back(basis.col(k).dot(next));
        projected.coupling.push_back(k == 0 ? 0 : norm);
        // The newest vectors come first: they are the large parts.
        for (Eigen::Index j = k; j >= 0; --j) next -= basis.col(j).dot(next) * basis.col(j);
        norm = next.norm();
        size = std::max(size, projected.diagonal.back());
        const bool exhausted = k + 1 == n || norm <= residual / 50 * size;
        if (exhausted || k % 6 == 5) {
            const double value = top_eigenvalue(projected);
            if (exhausted || norm * last_entry(projected, value) <= residual * value) return value;
        }
    }
    throw std::runtime_error("the largest eigenvalue has not converged");
}

}  // namespace threebody::spectral::detail
