#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <vector>

#include <threebody/faddeev/detail/exchange.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// <phi| 1 + K |phi> resolved in the hyperradius: the density of the whole wave function.
struct Profile {
    std::vector<Sample> rule;  ///< in R
    Vector density;

    /// The integral of the density times a function of R.
    template <class Function>
    [[nodiscard]] double integral(const Function& function) const {
        double sum = 0;
        for (Index i = 0; const auto& [at, weight] : rule)
            sum += weight * function(at) * density[i++];
        return sum;
    }

    [[nodiscard]] double norm() const {
        return integral([](double) { return 1; });
    }
};

/// K phi has a kink where another pair meets, which the plane's nodes would not follow. The kernel
/// is symmetric, so this integrates its half with alpha' > alpha instead, in polar coordinates.
[[nodiscard]] inline std::vector<Profile> profiles(const Plane& plane,
                                                   const std::vector<Field<float>>& fields,
                                                   double fineness) {
    constexpr int points = 6;
    constexpr double pi = std::numbers::pi;
    // The outer elements of y, and the inner ones of whichever axis is finer.
    std::vector<Sample> rule;
    for (double low = 0; low < std::max(plane.x.length(), plane.y.length());) {
        double high = std::numeric_limits<double>::infinity();
        for (const Axis* axis : {&plane.x, &plane.y}) {
            if (low >= axis->length()) continue;
            const Index e = axis->place(low * (1 + 1e-9)).element;
            high = std::min({high, low + 2 * axis->half(e), 3 * std::max(low, axis->edge(1) / 3)});
        }
        for_gauss_points(points + 1, low / std::numbers::sqrt2, high / std::numbers::sqrt2,
                         [&](double at, double weight) { rule.push_back({at, weight}); });
        low = high;
    }
    std::vector<Profile> result(fields.size(), {rule, Vector::Zero(std::ssize(rule))});
    parallel_for(rule.size(), [&](std::size_t i) {
        const double radius = std::numbers::sqrt2 * rule[i].at;
        Edges angles{pi / 6, pi / 3, pi / 2};
        for (const double edge : plane.x.edges()) {
            if (edge < 0.97 * radius) angles.push_back(std::asin(edge / radius));
        }
        std::ranges::sort(angles);
        std::vector<Sample> around;
        Exchange exchange;
        for (std::size_t k = 1;
             k < angles.size() && radius * std::sin(angles[k - 1]) < plane.x.length(); ++k) {
            for_gauss_points(points, angles[k - 1], angles[k], [&](double alpha, double weight) {
                around.push_back({alpha, weight * 2 * rule[i].at});
                if (alpha < pi / 3)
                    exchange.add(plane, radius * std::sin(alpha), radius * std::cos(alpha),
                                 fineness, Exchange::Part::upper);
            });
        }
        Matrix weighted(plane.waves, std::ssize(around));
        for (std::size_t k = 0; k < fields.size(); ++k) {
            double& sum = result[k].density[static_cast<Index>(i)];
            for (Index j = 0; const auto& [alpha, weight] : around) {
                auto phi = weighted.col(j++);
                fields[k].get(radius * std::sin(alpha), radius * std::cos(alpha), phi);
                sum += weight * phi.squaredNorm();
                phi *= weight;
            }
            exchange.apply(fields[k], plane.waves, [&](Index j, Index w, double value) {
                sum += 2 * weighted(w, j) * value;
            });
        }
    });
    return result;
}

}  // namespace threebody::faddeev::detail
