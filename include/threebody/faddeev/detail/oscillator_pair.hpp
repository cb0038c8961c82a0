#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/scalar.hpp>

// The pair potential between S-wave oscillator states. These are the only integrals, for two bodies
// and for three.

namespace threebody::faddeev::detail::oscillator {

using Eigen::Index;

/// <n + 1| p^2 |n> = -<n + 1| x^2 |n> between Laguerre functions of this order.
[[nodiscard]] inline double ladder(Index n, double order) {
    const auto next = static_cast<double>(n + 1);
    return std::sqrt(next * (next + order));
}

inline constexpr Index intervals = 32;
using Nodes = Eigen::Array<double, intervals + 1, 1>;

/// The Clenshaw-Curtis weights on [0, 1] of every `stride`th node. Unlike Gauss's rule, this one
/// samples the ends of a panel, so a jump cannot hide next to them.
[[nodiscard]] inline Nodes curtis_weights(Index stride) {
    Nodes weights = Nodes::Zero();
    const Index n = intervals / stride;
    for (Index i = 0; i <= n; ++i) {
        double sum = 1;
        for (Index j = 2; j <= n; j += 2) {
            const double angle = std::numbers::pi * static_cast<double>(i * j) / double(n);
            sum -= (j == n ? 1 : 2) * std::cos(angle) / static_cast<double>(j * j - 1);
        }
        weights[i * stride] = sum / static_cast<double>(i % n == 0 ? 2 * n : n);
    }
    return weights;
}

/// Column n of `u` becomes the normalised function x L_n^(1/2)(x^2) exp(-x^2 / 2).
template <class Array>
void radial_functions(const Array& x, Eigen::MatrixXd& u) {
    const Array square = x.square();
    Array before = Array::Zero(x.size());
    Array now = 2 * std::sqrt(std::numbers::inv_sqrtpi) * x * (-square / 2).exp();
    for (Index n = 0; n < u.cols(); ++n) {
        u.col(n) = now;
        before = ((2 * static_cast<double>(n) + 1.5 - square) * now - ladder(n - 1, 0.5) * before) /
                 ladder(n, 0.5);
        before.swap(now);
    }
}

/// Panels that resolve the highest state, and that shrink towards the origin so that a potential
/// much narrower than the oscillator is still seen.
[[nodiscard]] inline std::vector<std::pair<double, double>> first_panels(Index states) {
    const double turning_point = std::sqrt(4 * static_cast<double>(states));
    const double width = 2 / (turning_point + 1);
    std::vector<std::pair<double, double>> panels;
    for (int i = 1; i * width < turning_point + 7; ++i)
        panels.emplace_back(i * width, (i + 1) * width);
    double edge = width;
    for (int i = 0; i < 20; ++i) {
        panels.emplace_back(edge / 4, edge);
        edge /= 4;
    }
    panels.emplace_back(0, edge);
    return panels;
}

/// <n| V(length x) |n'> for n, n' < states. A panel is halved until two rules agree on every
/// diagonal element, to 1e-12 of `scale` plus the panel's share of |V|.
[[nodiscard]] inline Eigen::MatrixXd pair_matrix(const std::function<double(double)>& potential,
                                                 double length, Index states, double scale) {
    constexpr std::size_t max_panels = 400'000;
    static const Nodes unit = Nodes::LinSpaced(0, std::numbers::pi / 2).sin().square();
    static const Nodes fine = curtis_weights(1);
    static const Nodes excess = fine - curtis_weights(2);

    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(states, states);
    Eigen::MatrixXd u(intervals + 1, states);
    std::vector<std::pair<double, double>> panels = first_panels(states);
    for (std::size_t tried = 0; !panels.empty(); ++tried) {
        const auto [low, high] = panels.back();
        panels.pop_back();
        const Nodes x = low + (high - low) * unit;
        Nodes v;
        for (Index i = 0; i < x.size(); ++i) {
            v[i] = x[i] > 0 ? (high - low) * potential(length * x[i]) : 0;
            numerics::require(std::isfinite(v[i]),
                              "oscillator: the potential is not finite at r = ", length * x[i]);
        }
        if ((v == 0).all()) continue;
        radial_functions(x, u);
        bool converged = true;
        for (Index n = 0; n < states && converged; ++n) {
            const Nodes f = u.col(n).array().square() * v;
            converged = std::abs((f * excess).sum()) <= 1e-12 * (scale + (f.abs() * fine).sum());
        }
        const double middle = (low + high) / 2;
        if (converged) {
            matrix.noalias() += u.transpose() * ((v * fine).matrix().asDiagonal() * u).eval();
        } else if (middle > low && middle < high && high > 1e-20 && tried < max_panels) {
            panels.insert(panels.end(), {{middle, high}, {low, middle}});
        } else {
            throw NotConverged(numerics::text(
                "oscillator: the integrals of the potential do not converge near r = ",
                length * middle, "; it is too singular or too rough there"));
        }
    }
    return matrix;
}

/// The same matrix from a kernel at the momenta (i + 1/2) step, by the midpoint rule. An oscillator
/// function is its own Fourier transform, but for the sign (-1)^n.
[[nodiscard]] inline Eigen::MatrixXd pair_matrix(const Eigen::MatrixXd& kernel, double step,
                                                 double length, Index states) {
    const auto count = static_cast<double>(kernel.rows());
    const Eigen::ArrayXd x =
        step * length * Eigen::ArrayXd::LinSpaced(kernel.rows(), 0.5, count - 0.5);
    Eigen::MatrixXd u(kernel.rows(), states);
    radial_functions(x, u);
    for (Index n = 1; n < states; n += 2) u.col(n) *= -1;
    return step * step * length * u.transpose() * (kernel * u).eval();
}

}  // namespace threebody::faddeev::detail::oscillator
