#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include <threebody/faddeev/detail/potential/scan.hpp>

// How far a wave enters a repulsive core. The opacity at a radius is the integral of sqrt(U) from
// there outwards: by WKB, a wave of zero energy has fallen by exp(-opacity).

namespace threebody::faddeev::detail::analysis {

/// Beyond this opacity, the density of a wave is below 1e-10, and a mesh need not follow its fall.
inline constexpr double wall_opacity = 12;

/// Both radii are 0 where U is not that opaque.
struct Core {
    double radius = 0;  ///< at the opacity that was asked for
    double wall = 0;    ///< at `wall_opacity`, or the radius if that is larger
};

/// Integrates inwards through the repulsion that lies inside all attraction.
[[nodiscard]] inline Core find_core(const ReducedPotential& u, const Points& scan, double opacity) {
    constexpr double least_strength = 0.1;   // a weaker repulsion adds next to no opacity
    constexpr double longest_step = 0.05;    // of the radius
    constexpr double shortest_step = 1e-14;  // of the radius, which it must still change
    constexpr double step_opacity = 0.4;     // by which the result may overshoot
    constexpr double step_share = 0.02;      // of the opacity so far, if that is more
    constexpr double step_growth = 1.5;

    const Core hidden{u.cap_radius, u.cap_radius};
    const auto repels = [](const Point& point) { return point.strength() > least_strength; };
    const auto outside = std::ranges::find_if(scan, [](const Point& p) { return p.u <= 0; });
    const auto outermost = std::find_if(std::reverse_iterator(outside), scan.rend(), repels);
    if (outermost == scan.rend() || outermost == scan.rbegin()) return hidden;
    const double innermost = std::ranges::find_if(scan, repels)->r;

    const auto decay = [&](double r) { return std::sqrt(std::max(0.0, u(r))); };
    double r = outermost.base()->r;
    double step = longest_step * r;
    double wall = 0;
    for (double sum = 0; sum < opacity;) {
        if (r < innermost)
            return sum < wall_opacity ? hidden : Core{hidden.radius, std::max(wall, hidden.wall)};
        const double ahead = decay(r - step);
        if (ahead * step > std::max(step_opacity, step_share * sum) && step > shortest_step * r) {
            step /= 2;
            continue;
        }
        sum += step * std::midpoint(ahead, decay(r));
        r -= step;
        if (sum < wall_opacity) wall = r;
        step = std::min(step_growth * step, longest_step * r);
    }
    r = std::max(r, hidden.radius);
    return {r, std::max(wall, r)};
}

}  // namespace threebody::faddeev::detail::analysis
