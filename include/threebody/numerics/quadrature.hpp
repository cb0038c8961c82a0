#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <mutex>
#include <numbers>
#include <vector>

#include <boost/math/special_functions/legendre.hpp>

#include <threebody/numerics/ieee.hpp>
#include <threebody/numerics/root.hpp>

// Quadrature rules on [-1, 1], with ascending points. Those of Boost.Math fix the number of points
// at compile time.

namespace threebody::numerics {

struct QuadraturePoint {
    double at;
    double weight;
};

using QuadratureRule = std::vector<QuadraturePoint>;

inline constexpr int max_gauss_points = 192;

/// The Gauss-Legendre rule of 1 to `max_gauss_points` points. Each is computed once.
[[nodiscard]] inline const QuadratureRule& gauss_rule(int points) {
    static std::array<QuadratureRule, max_gauss_points + 1> rules;
    static std::array<std::once_flag, max_gauss_points + 1> made;
    const auto size = static_cast<std::size_t>(points);
    QuadratureRule& rule = rules.at(size);
    std::call_once(made[size], [&] {
        rule.resize(size);
        // Boost gives the zeros from 0 up.
        for (std::size_t i = size / 2;
             const double x : boost::math::legendre_p_zeros<double>(points)) {
            const double slope = boost::math::legendre_p_prime(points, x);
            const double weight = 2 / ((1 - x * x) * slope * slope);
            rule[size - 1 - i] = {-x, weight};
            rule[i++] = {x, weight};
        }
    });
    return rule;
}

/// Calls take(x, weight) for the Gauss points of [low, high].
template <class Take>
void for_gauss_points(int points, double low, double high, Take take) {
    const double half = (high - low) / 2;
    for (const auto& [at, weight] : gauss_rule(points)) take(low + half * (1 + at), half * weight);
}

/// The Gauss-Lobatto rule of at least 2 points, which include both ends.
[[nodiscard]] inline QuadratureRule lobatto_rule(int points) {
    const int degree = points - 1;
    const auto slope = [degree](double x) { return boost::math::legendre_p_prime(degree, x); };
    const auto point = [=](double x) {
        const double value = boost::math::legendre_p(degree, x);
        return QuadraturePoint{x, 2 / (points * degree * value * value)};
    };
    // The inner points are the extrema of the Legendre polynomial, which lie between its zeros.
    const QuadratureRule& zeros = gauss_rule(degree);
    QuadratureRule rule{point(-1)};
    for (std::size_t i = 1; i < zeros.size(); ++i)
        rule.push_back(point(root(slope, zeros[i - 1].at, zeros[i].at)));
    rule.push_back(point(1));
    return rule;
}

/// The Clenshaw-Curtis rule with an even number of intervals. It includes both ends, and its points
/// are among those of the rule with twice as many.
[[nodiscard]] inline QuadratureRule clenshaw_curtis_rule(int intervals) {
    const double step = std::numbers::pi / intervals;
    QuadratureRule rule;
    for (int i = 0; i <= intervals; ++i) {
        double sum = 1;
        for (int j = 2; j <= intervals; j += 2)
            sum -= (j == intervals ? 1 : 2) * std::cos(step * (i * j)) / (j * j - 1);
        rule.push_back({-std::cos(step * i), (i % intervals == 0 ? 1 : 2) * sum / intervals});
    }
    return rule;
}

}  // namespace threebody::numerics
