#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>

#include <threebody/detail/scalar.hpp>
#include <threebody/faddeev/detail/mesh.hpp>

namespace threebody::faddeev::detail {

/// Whether a polynomial of degree 14 follows r U(r) on [low, high] so well that no integral over
/// it can feel the difference.
template <class Function>
[[nodiscard]] bool is_smooth(const Function& u, double low, double high) {
    constexpr std::size_t n = 16;
    static const std::array<double, n + 1> cosines = [] {
        std::array<double, n + 1> values{};
        for (std::size_t j = 0; j <= n; ++j)
            values[j] = std::cos(std::numbers::pi * static_cast<double>(j) / n);
        return values;
    }();
    // The two highest Chebyshev coefficients. The ends are among the points, so no jump hides
    // there.
    double last = 0;
    double next = 0;
    double size = 0;
    for (std::size_t j = 0; j <= n; ++j) {
        const double r = std::max(std::lerp(low, high, (1 + cosines[j]) / 2), 1e-14 * high);
        const double term = r * u(r) * (j % 2 == 0 ? 1 : -1) / (j % n == 0 ? 2 * n : n);
        last += term;
        next += 2 * term * cosines[j];
        size += std::abs(term);
    }
    threebody::detail::require(std::isfinite(size), "the potential is not finite between r = ", low,
                               " and ", high);
    return (std::abs(last) + std::abs(next) - 1e-12 * size) * (high - low) < 1e-11;
}

/// Splits the intervals between the seeds, at knots where there are any, until U is smooth on each.
/// A jump ends up between two edges that nearly coincide.
template <class Function>
[[nodiscard]] Edges smooth_panels(const Function& u, const Edges& seeds, const Edges& knots) {
    Edges panels{0};
    Edges pending(seeds.rbegin(), seeds.rend());
    while (!pending.empty()) {
        const double low = panels.back();
        const double high = pending.back();
        if (high - low < 4e-15 * high || high < 1e-12 * seeds.front() || is_smooth(u, low, high)) {
            if (high > low) panels.push_back(high);
            pending.pop_back();
            threebody::detail::require(panels.size() < 200'000 + 2 * knots.size(),
                                       "the potential is too rough to integrate near r = ", low);
            continue;
        }
        const auto first = std::ranges::upper_bound(knots, low);
        const auto inside = std::ranges::lower_bound(knots, high) - first;
        pending.push_back(inside > 0 ? first[inside / 2] : std::midpoint(low, high));
    }
    return panels;
}

/// One edge at each jump.
[[nodiscard]] inline Edges find_jumps(const Edges& panels) {
    Edges jumps;
    double narrowest = 0;
    for (std::size_t i = 1; i < panels.size(); ++i) {
        const double width = panels[i] - panels[i - 1];
        if (width > 1e-8 * panels[i]) continue;
        if (jumps.empty() || panels[i] > (1 + 1e-6) * jumps.back()) {
            jumps.push_back(panels[i]);
        } else if (width < narrowest) {
            jumps.back() = panels[i];
        } else {
            continue;
        }
        narrowest = width;
    }
    return jumps;
}

}  // namespace threebody::faddeev::detail
