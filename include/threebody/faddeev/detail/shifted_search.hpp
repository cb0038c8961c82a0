#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <Eigen/LU>

#include <threebody/faddeev/detail/krylov.hpp>

namespace threebody::faddeev::detail {

/// The lowest eigenvalues of a dense matrix with a real spectrum, by Arnoldi's method on the
/// inverse of the matrix minus a shift. On a graded mesh, only the inverse has accurate
/// eigenvalues. Those far above the shift crowd together, so the shift climbs towards them.
class ShiftedSearch {
public:
    struct Eigenpair {
        double value;
        Vector vector;  ///< of length 1, and without its part along the unwanted one
    };

    /// `unwanted` is an eigenvector of length 1. Projecting it out leaves the other eigenvalues as
    /// they are. The tolerance is relative to `size`. The matrix and the vector must outlive it.
    ShiftedSearch(const Matrix& matrix, const Vector& unwanted, double tolerance)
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
        constexpr Index glance = 12;      // vectors, which show an eigenvalue within that way
        const std::size_t wanted = count - found.size();
        const Index budget =
            std::min(2 * glance + 4 * static_cast<Index>(wanted), matrix_->rows() - 1);

        const Eigen::PartialPivLU<Matrix> factors(
            *matrix_ - shift * Matrix::Identity(matrix_->rows(), matrix_->cols()));
        const LinearMap<double> inverse = [&](const Vector& x) {
            Vector y = factors.solve(x);
            return Vector(y -= unwanted_->dot(y) * *unwanted_);
        };
        Krylov<double> space(inverse, inverse(start), budget);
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
                   (space.size() > glance && !near(*open));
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
