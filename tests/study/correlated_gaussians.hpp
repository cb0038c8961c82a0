#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "gaussian_forces.hpp"

// Three identical bosons with L = 0 in a basis of correlated Gaussians,
// exp(-a_1 r_23^2 - a_2 r_31^2 - a_3 r_12^2), summed over the six permutations.

namespace study {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A row (a_1, a_2, a_3) for each function.
using Exponents = Eigen::Array<double, Eigen::Dynamic, 3>;
using Exponent = Eigen::Array<double, 1, 3>;

/// A function can be normalised if this and the sum of its exponents are positive.
[[nodiscard]] inline double determinant(const Exponent& a) {
    return a[0] * a[1] + a[1] * a[2] + a[2] * a[0];
}

struct Elements {
    VectorXd overlap;
    VectorXd energy;
};

/// The matrix elements between each of the bras and a ket, up to one common factor.
[[nodiscard]] inline Elements elements(const Forces& forces, const Exponents& bras,
                                       const Exponent& ket) {
    // Every integral is D^(-3/2), where D is the determinant of the summed exponents. A Gaussian
    // force only adds to them.
    const auto integral = [](const ArrayXd& d) -> ArrayXd { return (d * d.sqrt()).inverse(); };
    const auto determinants = [](const Exponents& a) -> ArrayXd {
        return a.col(0) * a.col(1) + a.col(2) * (a.col(0) + a.col(1));
    };
    const ArrayXd kinetic =
        6 * (determinants(bras) * ket.sum() + determinant(ket) * bras.rowwise().sum());
    ArrayXd overlap = ArrayXd::Zero(bras.rows());
    ArrayXd energy = overlap;
    std::array permutation{0, 1, 2};
    do {
        Exponents c = bras;
        for (Index k = 0; const int other : permutation) c.col(k++) += ket[other];
        const ArrayXd d = determinants(c);
        const ArrayXd plain = integral(d);
        overlap += plain;
        energy += kinetic * plain / d;
        for (const auto [strength, width] : forces.pair) {
            for (Index k = 0; k < 3; ++k)
                energy += strength * integral(d + (c.col((k + 1) % 3) + c.col((k + 2) % 3)) *
                                                      (1 / (width * width)));
        }
        if (const auto& force = forces.three_body)
            energy +=
                force->strength * integral(determinants(c + 1 / (3 * force->width * force->width)));
    } while (std::ranges::next_permutation(permutation).found);
    return {overlap, energy};
}

/// A growing basis of normalised functions, and the spectrum in it.
class GaussianBasis {
public:
    GaussianBasis(const Forces& forces, Index capacity)
        : forces_(&forces),
          overlap_(capacity, capacity),
          energy_(capacity, capacity),
          factor_(capacity, capacity) {}

    [[nodiscard]] Index size() const { return exponents_.rows(); }
    [[nodiscard]] const Exponents& exponents() const { return exponents_; }

    /// Lets later functions come this close to the span of the basis; see `is_independent`.
    void allow(double magnification) { most_magnification_ = magnification; }

    /// Adds the function, unless the basis nearly spans it.
    void add(const Exponent& function) {
        const Index n = size();
        const Column column = column_of(function);
        const auto lower = factor_.topLeftCorner(n, n).triangularView<Eigen::Lower>();
        const VectorXd projection = lower.solve(column.overlap);
        const double rest = 1 - projection.squaredNorm();
        if (!is_independent(rest, lower.transpose().solve(projection).squaredNorm())) return;
        factor_.row(n).head(n + 1) << projection.transpose(), std::sqrt(rest);
        overlap_.row(n).head(n + 1) = overlap_.col(n).head(n + 1) =
            (VectorXd(n + 1) << column.overlap, 1).finished();
        energy_.row(n).head(n + 1) = energy_.col(n).head(n + 1) =
            (VectorXd(n + 1) << column.energy, column.own_energy).finished();
        exponents_.conservativeResize(n + 1, 3);
        exponents_.row(n) = function;
        scales_.conservativeResize(n + 1);
        scales_[n] = column.scale;
    }

    /// It must follow `add`, before any of the functions below.
    void diagonalise() {
        const auto lower = factor_.topLeftCorner(size(), size()).triangularView<Eigen::Lower>();
        const MatrixXd half = lower.solve(energy_.topLeftCorner(size(), size()));
        const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(lower.solve(half.transpose()));
        levels_ = solver.eigenvalues();
        vectors_ = lower.transpose().solve(solver.eigenvectors());
    }

    struct Bound {
        double energy;    ///< no lower than the true level, but for rounding
        double rounding;  ///< a generous estimate
    };

    /// Level k as a Rayleigh quotient, which keeps the digits of a halo's small energy.
    [[nodiscard]] Bound level(Index k) const {
        constexpr double element_error = 20 * std::numeric_limits<double>::epsilon();
        const VectorXd x = vectors_.col(k);
        const auto h = energy_.topLeftCorner(size(), size());
        const auto s = overlap_.topLeftCorner(size(), size());
        const double energy = x.dot(h * x) / x.dot(s * x);
        const MatrixXd sizes = h.cwiseAbs() + std::abs(energy) * s;
        return {energy, element_error * (x.asDiagonal() * sizes * x.asDiagonal()).norm()};
    }

    /// How far each candidate (a row) would lower each of the lowest levels (a column).
    [[nodiscard]] MatrixXd gains(const Exponents& candidates, Index levels) const {
        MatrixXd overlaps(size(), candidates.rows());
        MatrixXd couplings(size(), candidates.rows());
        VectorXd own(candidates.rows());
        for (Index c = 0; c < candidates.rows(); ++c) {
            const Column column = column_of(candidates.row(c));
            overlaps.col(c) = column.overlap;
            couplings.col(c) = column.energy;
            own[c] = column.own_energy;
        }
        overlaps = vectors_.transpose() * overlaps;
        couplings = vectors_.transpose() * couplings;
        const VectorXd cancellation = (vectors_ * overlaps).colwise().squaredNorm();

        MatrixXd result = MatrixXd::Zero(candidates.rows(), levels);
        for (Index c = 0; c < candidates.rows(); ++c) {
            // The part of the candidate outside the basis borders the diagonal matrix of the
            // levels.
            const double rest = 1 - overlaps.col(c).squaredNorm();
            if (!is_independent(rest, cancellation[c])) continue;
            const VectorXd border = couplings.col(c) - levels_.cwiseProduct(overlaps.col(c));
            const double corner = (own[c] - overlaps.col(c).dot(couplings.col(c) + border)) / rest;
            const ArrayXd squares = border.array().square() / rest;
            const Index higher = size() - levels;
            for (Index k = 0; k < levels; ++k) {
                const double gap =
                    corner - levels_[k] -
                    (squares.tail(higher) / (levels_.tail(higher).array() - levels_[k])).sum();
                const double root = std::sqrt(gap * gap + 4 * squares[k]);
                result(c, k) = gap > 0 ? 2 * squares[k] / (root + gap) : (root - gap) / 2;
            }
        }
        return result;
    }

private:
    /// The elements of a normalised function with the basis and with itself.
    struct Column {
        VectorXd overlap;
        VectorXd energy;
        double own_energy;
        double scale;  ///< which normalises it
    };

    [[nodiscard]] Column column_of(const Exponent& function) const {
        Exponents bras(size() + 1, 3);
        bras.topRows(size()) = exponents_;
        bras.row(size()) = function;
        const auto [overlap, energy] = elements(*forces_, bras, function);
        const double scale = 1 / std::sqrt(overlap[size()]);
        return {scale * scales_.cwiseProduct(overlap.head(size())),
                scale * scales_.cwiseProduct(energy.head(size())), energy[size()] / overlap[size()],
                scale};
    }

    /// `rest` is the squared norm of a function's part outside the basis, and `cancellation` that
    /// of the coefficients of its part inside. Rounding in the rest grows with their ratio, and
    /// would in the end give false levels.
    [[nodiscard]] bool is_independent(double rest, double cancellation) const {
        return rest * most_magnification_ > 1 + cancellation;
    }

    const Forces* forces_;
    double most_magnification_ = 1e3;
    Exponents exponents_;
    VectorXd scales_;
    MatrixXd overlap_;
    MatrixXd energy_;
    MatrixXd factor_;  ///< Cholesky's, of the overlap
    VectorXd levels_;
    MatrixXd vectors_;
};

}  // namespace study
