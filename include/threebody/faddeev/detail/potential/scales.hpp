#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include <threebody/faddeev/detail/potential/scan.hpp>

namespace threebody::faddeev::detail {

/// Nothing is resolved beyond this many ranges: a longer scattering length counts as infinite.
inline constexpr double max_ranges = 1e11;

namespace analysis {

/// The lengths of a potential, in ascending order. One that is zero everywhere has these values.
struct Scales {
    double wall = 0;   ///< inside it, a mesh need not follow the fall of a wave
    double inner = 1;  ///< where U begins to bend a wave
    double well = 1;   ///< where its innermost attraction acts most
    double range = 1;  ///< where it has done most of its bending
    double end = 1;    ///< beyond it, U is lost in rounding
    /// The largest |r^2 U|, or 1 if that is less. A weak potential is measured against itself.
    double unit_strength = 0;
};

/// The radius beyond which r^power |U| stays below `bound`; none if it always does.
[[nodiscard]] inline std::optional<double> reach(const Points& scan, double bound, int power) {
    for (std::size_t i = scan.size() - 1; i-- > 0;) {
        const double size = std::abs(scan[i].u);
        if (size > 0 && std::pow(scan[i].r, power) * size > bound) return scan[i + 1].r;
    }
    return std::nullopt;
}

/// The first minimum of r^(3/2) U at which r^2 U is below -`bending`, or else the lowest. This
/// weight hides a 1/r origin and a 1/r^2 tail alike.
[[nodiscard]] inline double find_well(const Points& scan, double bending) {
    constexpr double clearance = 2;  // a minimum is the lowest out to this many times its radius
    const auto weighted = [](const Point& p) { return p.u * p.r * std::sqrt(p.r); };
    Point lowest = scan.front();
    for (const Point& point : scan) {
        if (lowest.strength() <= -bending && point.r > clearance * lowest.r) break;
        if (weighted(point) < weighted(lowest)) lowest = point;
    }
    return lowest.r;
}

[[nodiscard]] inline Scales find_scales(const Points& scan, double wall) {
    constexpr double endless_tail = 1e-3;  // of `bending`: what is left of a 1/r^2 tail far out
    constexpr double onset = 4;            // inner radii, within which such a tail sets in
    constexpr double rounding = 1e-17;
    constexpr int end_power = 5;  // the effective range is an integral of r^4 U

    const auto size = [](const Point& p) { return std::abs(p.strength()); };
    const double peak = size(std::ranges::max(scan, {}, size));
    if (peak == 0) return {};
    Scales scales{.wall = wall, .unit_strength = std::min(peak, 1.0)};
    const double bending = scales.unit_strength / 2;
    const auto bends = [&](const Point& p) { return size(p) >= bending; };
    scales.inner = std::max(wall, std::ranges::find_if(scan, bends)->r);

    // A 1/r^2 tail never ends, so only what stands out from it counts.
    const double tail = size(scan.back());
    scales.range = std::max(tail > endless_tail * bending ? onset * scales.inner : scales.inner,
                            reach(scan, std::max(bending / 2, 2 * tail), 2).value_or(0));
    scales.well = std::clamp(find_well(scan, bending), scales.inner, scales.range);
    const double negligible =
        rounding * scales.unit_strength * std::pow(scales.range, end_power - 2);
    scales.end = std::clamp(reach(scan, negligible, end_power).value_or(0), scales.range,
                            10 * max_ranges * scales.range);
    return scales;
}

}  // namespace analysis

}  // namespace threebody::faddeev::detail
