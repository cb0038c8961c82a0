#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

// clang-format off: the first include only spares Eigen the false warnings of g++ 12
#include <threebody/numerics/eigen.hpp>
#include <Eigen/Eigenvalues>
// clang-format on

// Forces that are sums of Gaussians, with hbar^2/m = 1, and the variational solution for two
// bodies.

namespace study {

/// strength exp(-r^2 / width^2).
struct Gaussian {
    double strength;
    double width;

    [[nodiscard]] double operator()(double r) const {
        return strength * std::exp(-(r / width) * (r / width));
    }
};

struct Forces {
    std::vector<Gaussian> pair;
    std::optional<Gaussian>
        three_body{};  ///< of R, where 3 R^2 is the sum of the squared distances
};

/// About the shortest length on which a low level varies: a width, or the zero-point motion in it.
[[nodiscard]] inline double shortest_length(const Forces& forces) {
    const auto length = [](const Gaussian& term) {
        return term.width / std::pow(1 + std::abs(term.strength) * term.width * term.width, 0.25);
    };
    double shortest = forces.three_body ? length(*forces.three_body) : HUGE_VAL;
    for (const Gaussian& term : forces.pair) shortest = std::min(shortest, length(term));
    return shortest;
}

/// The S-wave of a pair, in Gaussians whose widths form a geometric series.
class GaussianPair {
public:
    explicit GaussianPair(const std::vector<Gaussian>& terms) {
        // A smaller ratio gains nothing: the basis becomes dependent even in long double.
        constexpr Real ratio = 1.2L;
        constexpr int size = 90;  // which spans seven decades
        const Real narrowest = shortest_length({terms}) / 8;
        overlap_ = kinetic_ = potential_ = Matrix::Zero(size, size);
        for (int i = 0; i < size; ++i) {
            for (int j = 0; j < size; ++j) {
                const Real a = std::pow(narrowest * std::pow(ratio, i), -2);
                const Real b = std::pow(narrowest * std::pow(ratio, j), -2);
                const auto mean = [&](Real exponent) {
                    return std::pow(2 * std::sqrt(a * b) / (a + b + exponent), 1.5L);
                };
                overlap_(i, j) = mean(0);
                kinetic_(i, j) = 6 * a * b / (a + b) * mean(0);
                for (const auto [strength, width] : terms)
                    potential_(i, j) += strength * mean(1 / (Real{width} * width));
            }
        }
    }

    /// The factor on the potential at which it begins to bind.
    [[nodiscard]] double critical_factor() const {
        return static_cast<double>(-1 / lowest(potential_, kinetic_));
    }

    /// The lowest level, or 0 without one.
    [[nodiscard]] double threshold() const {
        return std::min(0.0, static_cast<double>(lowest(kinetic_ + potential_, overlap_)));
    }

private:
    using Real = long double;
    using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

    [[nodiscard]] static Real lowest(const Matrix& matrix, const Matrix& metric) {
        return Eigen::GeneralizedSelfAdjointEigenSolver<Matrix>(
                   matrix, metric, Eigen::EigenvaluesOnly | Eigen::Ax_lBx)
            .eigenvalues()[0];
    }

    Matrix overlap_;
    Matrix kinetic_;
    Matrix potential_;
};

}  // namespace study
