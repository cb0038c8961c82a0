#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/LU>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/numerics/krylov.hpp>

namespace threebody::faddeev::detail {

/// The lowest eigenvalues of a dense matrix with a real spectrum, by Arnoldi's method on the
/// inverse of the matrix minus a shift. On a graded mesh, only the inverse has accurate
/// eigenvalues. Those far above the shift lie close together in the inverse, so the shift moves up
/// towards them.
class ShiftInvertArnoldi {
public:
    struct Eigenpair {
        double value;
        Vector vector;  ///< of length 1, and without its part along the unwanted one
    };

    /// `unwanted` is an eigenvector of length 1. Projecting it out leaves the other eigenvalues as
    /// they are. The tolerance is relative to `size`. The matrix and the vector must outlive it.
    ShiftInvertArnoldi(const Matrix& matrix, const Vector& unwanted, double tolerance)
        : matrix_(&matrix), unwanted_(&unwanted), tolerance_(tolerance) {}

    /// What the error of an eigenvalue nu^2 is measured against: |lambda| + 4.
    [[nodiscard]] static double size(double value) { return std::abs(value - 4) + 4; }

    /// The lowest `count`, all of which lie above `floor`; none if the iteration fails.
    [[nodiscard]] std::vector<Eigenpair> lowest(std::size_t count, double floor,
                                                const Vector& start) const {
        constexpr int max_shifts = 100;  // each comes four times closer to the next eigenvalue
        std::vector<Eigenpair> found;
        double shift = floor;
        for (int step = 0; step < max_shifts && std::isfinite(shift); ++step) {
            shift = collect(shift, start, count, found);
            if (found.size() == count) return found;
        }
        return {};
    }

private:
    /// Adds the eigenpairs from the shift up to the next shift, and returns that.
    [[nodiscard]] double collect(double shift, const Vector& start, std::size_t count,
                                 std::vector<Eigenpair>& found) const {
        constexpr double farthest = 300;  // sizes from the shift; more would cost digits
        constexpr double advance = 0.75;  // of the way to the first eigenvalue that has not settled
        constexpr Index probe_vectors = 12;  // enough to show an eigenvalue that is not farther
        const std::size_t wanted = count - found.size();
        const Index budget =
            std::min(2 * probe_vectors + 4 * static_cast<Index>(wanted), matrix_->rows() - 1);

        const Eigen::PartialPivLU<Matrix> factors(
            *matrix_ - shift * Matrix::Identity(matrix_->rows(), matrix_->cols()));
        const LinearMap<double> inverse = [&](const Vector& x) {
            Vector y = factors.solve(x);
            return Vector(y -= unwanted_->dot(y) * *unwanted_);
        };
        ArnoldiSpace<double> space(inverse, inverse(start), budget);
        const auto value = [&](const Ritz& pair) { return shift + 1 / pair.value; };
        const auto near = [&](const Ritz& pair) {
            return pair.value * farthest * size(value(pair)) > 1;
        };
        const auto settled = [&](const Ritz& pair) {
            return near(pair) &&
                   pair.residual < tolerance_ * pair.value * pair.value * size(value(pair));
        };
        const std::vector<Ritz> pairs = arnoldi(space, wanted, [&](const std::vector<Ritz>& ritz) {
            const auto open = std::ranges::find_if_not(ritz, settled);
            return open == ritz.end() || !space.can_grow() ||
                   (space.size() > probe_vectors && !near(*open));
        });

        const auto open = std::ranges::find_if_not(pairs, settled);
        if (pairs.empty() || (open != pairs.end() && !(open->value > 0))) return NAN;
        const double next =
            open == pairs.end() ? HUGE_VAL : shift + advance / (open->value + open->residual);
        for (auto pair = pairs.begin(); pair != open && value(*pair) < next; ++pair)
            found.push_back({value(*pair), space.combine(pair->coefficients).normalized()});
        return next;
    }

    const Matrix* matrix_;
    const Vector* unwanted_;
    double tolerance_;
};

}  // namespace threebody::faddeev::detail
