#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/quadrature.hpp>

// The pair potential between S-wave oscillator states. These are the only integrals, for two bodies
// and for three.

namespace threebody::faddeev::detail::oscillator {

using Eigen::Index;

/// <n + 1| p^2 |n> = -<n + 1| x^2 |n> between Laguerre functions of this order.
[[nodiscard]] inline double ladder(Index n, double order) {
    const auto next = static_cast<double>(n + 1);
    return std::sqrt(next * (next + order));
}

inline constexpr int intervals = 32;
using Nodes = Eigen::Array<double, intervals + 1, 1>;

/// The Clenshaw-Curtis rule on [0, 1]. Unlike Gauss's rule, it samples the ends of a panel, so a
/// jump cannot hide next to them.
struct PanelRule {
    Nodes nodes;
    Nodes weights;
    Nodes error_weights;  ///< the difference from the rule on every second node

    PanelRule() {
        for (Index i = 0; const auto& [at, weight] : numerics::clenshaw_curtis_rule(intervals)) {
            nodes[i] = (1 + at) / 2;
            weights[i++] = weight / 2;
        }
        error_weights = weights;
        for (Index i = 0; const auto& point : numerics::clenshaw_curtis_rule(intervals / 2))
            error_weights[2 * i++] -= point.weight / 2;
    }
};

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
    constexpr double tail = 7;  // oscillator lengths beyond the turning point
    constexpr int inner_panels = 20;
    const double turning_point = std::sqrt(4 * static_cast<double>(states));
    const double width = 2 / (turning_point + 1);
    std::vector<std::pair<double, double>> panels;
    for (int i = 1; i * width < turning_point + tail; ++i)
        panels.emplace_back(i * width, (i + 1) * width);
    double edge = width;
    for (int i = 0; i < inner_panels; ++i) {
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
    constexpr double tolerance = 1e-12;
    constexpr double least_radius = 1e-20;  // a singularity that needs less is not integrable
    static const PanelRule rule;

    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(states, states);
    Eigen::MatrixXd u(intervals + 1, states);
    std::vector<std::pair<double, double>> panels = first_panels(states);
    for (std::size_t tried = 0; !panels.empty(); ++tried) {
        const auto [low, high] = panels.back();
        panels.pop_back();
        const Nodes x = low + (high - low) * rule.nodes;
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
            converged = std::abs((f * rule.error_weights).sum()) <=
                        tolerance * (scale + (f.abs() * rule.weights).sum());
        }
        const double middle = (low + high) / 2;
        if (converged) {
            matrix.noalias() +=
                u.transpose() * ((v * rule.weights).matrix().asDiagonal() * u).eval();
        } else if (middle > low && middle < high && high > least_radius && tried < max_panels) {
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
