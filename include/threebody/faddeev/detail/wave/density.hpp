#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <vector>

#include <threebody/faddeev/detail/kernel/exchange.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// <phi| 1 + K |phi> resolved in the hyperradius: the density of the whole wave function.
struct HyperradialDensity {
    QuadratureRule rule;  ///< in R
    Vector values;        ///< at its points

    /// The integral of the density times a function of R.
    template <class Function>
    [[nodiscard]] double integral(const Function& function) const {
        double sum = 0;
        for (Index i = 0; const auto& [at, weight] : rule)
            sum += weight * function(at) * values[i++];
        return sum;
    }

    [[nodiscard]] double norm() const {
        return integral([](double) { return 1; });
    }
};

/// A quadrature in R that follows the outer elements of y, and the inner ones of whichever axis is
/// finer.
[[nodiscard]] inline QuadratureRule hyperradial_rule(const JacobiGrid& grid) {
    constexpr int points = 7;
    constexpr double most_growth = 3;  // of the radius in one interval
    constexpr double past_edge = 1 + 1e-9;
    QuadratureRule rule;
    for (double low = 0; low < std::max(grid.x.length(), grid.y.length());) {
        double high = std::numeric_limits<double>::infinity();
        for (const Axis* axis : {&grid.x, &grid.y}) {
            if (low >= axis->length()) continue;
            const Index e = axis->place(low * past_edge).element;
            high = std::min({high, low + 2 * axis->half(e),
                             most_growth * std::max(low, axis->edge(1) / most_growth)});
        }
        for_gauss_points(points, low / std::numbers::sqrt2, high / std::numbers::sqrt2,
                         [&](double at, double weight) { rule.push_back({at, weight}); });
        low = high;
    }
    return rule;
}

/// A quadrature in alpha on the circle x^2 + y^2 = radius^2, which follows the elements of x.
[[nodiscard]] inline QuadratureRule hyperangular_rule(const Axis& x, double radius) {
    constexpr int points = 6;
    constexpr double tangent = 0.97;  // of the radius; an edge beyond it would leave a sliver
    constexpr double pi = std::numbers::pi;
    Edges angles{pi / 6, pi / 3, pi / 2};
    for (const double edge : x.edges()) {
        if (edge < tangent * radius) angles.push_back(std::asin(edge / radius));
    }
    std::ranges::sort(angles);
    QuadratureRule rule;
    for (std::size_t k = 1; k < angles.size() && radius * std::sin(angles[k - 1]) < x.length();
         ++k) {
        for_gauss_points(points, angles[k - 1], angles[k],
                         [&](double alpha, double weight) { rule.push_back({alpha, weight}); });
    }
    return rule;
}

/// The density of each component.
///
/// K phi has a kink where another pair meets, which the grid's nodes would not follow. K is
/// symmetric, so this integrates its half with alpha' > alpha instead, in polar coordinates.
[[nodiscard]] inline std::vector<HyperradialDensity> hyperradial_densities(
    const JacobiGrid& grid, const std::vector<TiledComponent<float>>& components) {
    const QuadratureRule rule = hyperradial_rule(grid);
    std::vector<HyperradialDensity> result(components.size(),
                                           {rule, Vector::Zero(std::ssize(rule))});
    parallel_for(rule.size(), [&](std::size_t i) {
        const double radius = std::numbers::sqrt2 * rule[i].at;
        const QuadratureRule angles = hyperangular_rule(grid.x, radius);
        Exchange exchange;
        for (const auto& [alpha, weight] : angles) {
            if (alpha >= std::numbers::pi / 3) break;  // from there on, all alpha' are smaller
            exchange.add(grid, radius * std::sin(alpha), radius * std::cos(alpha), 1,
                         Exchange::Part::upper);
        }
        for (std::size_t k = 0; k < components.size(); ++k) {
            const Matrix others = exchange.apply(components[k], grid.waves);
            double sum = 0;
            for (Index j = 0; const auto& [alpha, weight] : angles) {
                const Vector phi =
                    components[k].at(radius * std::sin(alpha), radius * std::cos(alpha));
                for (Index w = 0; w < phi.size(); ++w)
                    sum += weight * phi[w] * (phi[w] + (j < others.rows() ? 2 * others(j, w) : 0));
                ++j;
            }
            result[k].values[static_cast<Index>(i)] = 2 * rule[i].at * sum;
        }
    });
    return result;
}

}  // namespace threebody::faddeev::detail
