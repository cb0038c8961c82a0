#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include <threebody/numerics/eigen.hpp>

namespace threebody::numerics {

/// A symmetric tridiagonal matrix.
struct Tridiagonal {
    std::vector<double> diagonal{};
    std::vector<double> subdiagonal{};  ///< entry i joins the rows i - 1 and i; the first is 0

    [[nodiscard]] std::size_t size() const { return diagonal.size(); }

    /// Appends a row and its column.
    void add_row(double beside_diagonal, double on_diagonal) {
        subdiagonal.push_back(diagonal.empty() ? 0 : beside_diagonal);
        diagonal.push_back(on_diagonal);
    }

    /// Gershgorin's bound: no eigenvalue is larger in size.
    [[nodiscard]] double norm_bound() const {
        double most = 0;
        for (std::size_t i = 0; i < size(); ++i) {
            const double below = i + 1 < size() ? subdiagonal[i + 1] : 0;
            most =
                std::max(most, std::abs(diagonal[i]) + std::abs(subdiagonal[i]) + std::abs(below));
        }
        return most;
    }
};

/// The step of Laguerre's method on the determinant of x - matrix, down towards the largest
/// eigenvalue. Nothing unless x lies above it.
[[nodiscard]] inline std::optional<double> laguerre_step(const Tridiagonal& matrix, double x) {
    // The determinant is the product of the pivots d of the LDL^T factorisation.
    double inverse = 0;    // 1 / d
    double slope = 0;      // d' / d
    double curvature = 0;  // d'' / d
    double sum = 0;        // of 1 / (x - eigenvalue)
    double squares = 0;    // of the same terms
    for (std::size_t i = 0; i < matrix.size(); ++i) {
        const double ratio = matrix.subdiagonal[i] * matrix.subdiagonal[i] * inverse;
        const double pivot = x - matrix.diagonal[i] - ratio;
        if (!(pivot > 0)) return std::nullopt;
        inverse = 1 / pivot;
        curvature = ratio * (curvature - 2 * slope * slope) * inverse;
        slope = (1 + ratio * slope) * inverse;
        sum += slope;
        squares += slope * slope - curvature;
    }
    const auto n = static_cast<double>(matrix.size());
    return n / (sum + std::sqrt((n - 1) * std::max(n * squares - sum * sum, 0.0)));
}

/// The largest eigenvalue, to rounding, in O(size) operations. Laguerre's method falls
/// monotonically to it from above. A `guess` just above it saves steps; one below does no harm.
[[nodiscard]] inline double largest_eigenvalue(const Tridiagonal& matrix, double guess = INFINITY) {
    const double bound = matrix.norm_bound();
    double x = std::min(guess, bound);
    std::optional<double> step = laguerre_step(matrix, x);
    if (!step) {
        x = bound;
        step = laguerre_step(matrix, x);
    }
    while (step && *step > std::numeric_limits<double>::epsilon() * bound) {
        x -= *step;
        step = laguerre_step(matrix, x);
    }
    return x;
}

/// The unit eigenvector of the `largest` eigenvalue, by inverse iteration from the first unit
/// vector. No subdiagonal entry may vanish.
[[nodiscard]] inline Eigen::VectorXd top_eigenvector(const Tridiagonal& matrix, double largest) {
    const auto n = static_cast<Eigen::Index>(matrix.size());
    Eigen::VectorXd vector = Eigen::VectorXd::Unit(n, 0);
    if (n == 1) return vector;
    const Eigen::Map<const Eigen::VectorXd> diagonal(matrix.diagonal.data(), n);
    const Eigen::Map<const Eigen::VectorXd> beside(matrix.subdiagonal.data(), n);
    // A shift just above the spectrum makes the factorisation stable without pivoting.
    const double margin = 4 * std::numeric_limits<double>::epsilon() * matrix.norm_bound();
    Eigen::VectorXd inverse_pivots(n);
    double inverse = 0;
    for (Eigen::Index i = 0; i < n; ++i) {
        const double pivot = largest + margin - diagonal[i] - beside[i] * beside[i] * inverse;
        inverse = 1 / std::max(pivot, margin);
        inverse_pivots[i] = inverse;
    }
    for (int iteration = 0; iteration < 2; ++iteration) {
        for (Eigen::Index i = 1; i < n; ++i)
            vector[i] += beside[i] * inverse_pivots[i - 1] * vector[i - 1];
        vector.array() *= inverse_pivots.array();
        for (Eigen::Index i = n - 1; i > 0; --i)
            vector[i - 1] += beside[i] * inverse_pivots[i - 1] * vector[i];
        vector.normalize();
    }
    return vector;
}

}  // namespace threebody::numerics
