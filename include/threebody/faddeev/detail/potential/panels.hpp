#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include <threebody/faddeev/detail/basis/mesh.hpp>
#include <threebody/faddeev/detail/potential/chebyshev_fit.hpp>
#include <threebody/faddeev/detail/potential/scales.hpp>

// Panels are intervals on which U is a polynomial, as far as any integral over them can tell.

namespace threebody::faddeev::detail::analysis {

/// Whatever U does within this share of the radius counts as a jump. An element that narrow would
/// cost half of the digits.
inline constexpr double jump_width = 1e-8;

/// Divides the radii from 0 to the end of U into panels, by bisection.
class PanelSplitter {
public:
    /// The polynomial of each panel must also fit the `seen` points in it, so that no feature which
    /// a scan has met is lost.
    [[nodiscard]] static Edges panels(const ReducedPotential& u, const Scales& scales,
                                      const Points& seen) {
        const Edges edges = first_edges(u, scales);
        PanelSplitter splitter(u, scales.unit_strength, edges.front());
        for (const double high : edges) {
            const double low = splitter.panels_.back();
            if (high > low)
                splitter.extend_to(high, between(seen, std::max(low, u.cap_radius), high));
        }
        return std::move(splitter.panels_);
    }

private:
    /// The error of the integral of r U over a panel, in units of `Scales::unit_strength`.
    static constexpr double tolerance = 1e-11;
    /// The relative noise that a formula may have.
    static constexpr double noise = 1e-12;
    /// Noise is larger at the worst of many points than in two coefficients.
    static constexpr double misfit_allowance = 100;
    /// The rounding of a radius, with some margin. No panel is narrower.
    static constexpr double resolution = 16 * std::numeric_limits<double>::epsilon();
    /// A singular origin is followed down to this share of the first edge.
    static constexpr double origin = 1e-12;
    /// The most panels, besides those that the knots call for. It bounds the time spent on a noisy
    /// function.
    static constexpr std::size_t max_panels = 200'000;

    PanelSplitter(const ReducedPotential& u, double unit_strength, double first_edge)
        : u_(u), tolerance_(tolerance * unit_strength), smallest_radius_(origin * first_edge) {}

    /// The edges to start from: a geometric series, and some of the knots.
    [[nodiscard]] static Edges first_edges(const ReducedPotential& u, const Scales& scales) {
        constexpr double far = 64;  // ranges, beyond which U is a plain tail and the ratio is 2
        constexpr std::size_t knots_per_edge = 32;
        Edges edges{u.cap_radius, scales.inner};
        while (edges.back() < scales.end)
            edges.push_back(edges.back() *
                            (edges.back() < far * scales.range ? std::numbers::sqrt2 : 2));
        edges.back() = scales.end;
        const Edges& knots = u.potential->knots;
        for (std::size_t i = 0; i < knots.size() && knots[i] < scales.end; i += knots_per_edge)
            edges.push_back(knots[i]);
        std::erase_if(edges, [&](double r) { return r <= 0 || r < u.cap_radius; });
        std::ranges::sort(edges);
        return edges;
    }

    [[nodiscard]] bool is_smooth(const ChebyshevFit& fit, double low, double high,
                                 std::span<const Point> seen) const {
        const double allowed =
            noise * fit.largest() +
            (tolerance_ + resolution / 4 * high * fit.variation()) / (high - low);
        return fit.truncation() <= allowed && fit.misfit(seen) <= misfit_allowance * allowed;
    }

    /// At a knot if there is one, or else in the middle.
    [[nodiscard]] double cut(double low, double high) const {
        const Edges& knots = u_.potential->knots;
        const auto first = std::ranges::upper_bound(knots, low);
        const auto inside = std::ranges::lower_bound(knots, high) - first;
        return inside > 0 ? first[inside / 2] : std::midpoint(low, high);
    }

    void extend_to(double high, std::span<const Point> seen) {
        const double low = panels_.back();
        if (high - low > resolution * high && high > smallest_radius_) {
            const ChebyshevFit fit(u_, low, high);
            if (!is_smooth(fit, low, high, seen)) {
                const Points all = merged(seen, fit.points());
                const double middle = cut(low, high);
                extend_to(middle, between(all, low, middle));
                extend_to(high, between(all, middle, high));
                return;
            }
        }
        panels_.push_back(high);
        require(panels_.size() < max_panels + 2 * u_.potential->knots.size(),
                "the potential is too rough to integrate near r = ", low);
    }

    ReducedPotential u_;
    double tolerance_;
    double smallest_radius_;
    Edges panels_{0};
};

/// U at the edges of the panels, but for the origin. Every feature has some of them in it.
[[nodiscard]] inline Points at_edges(const ReducedPotential& u, const Edges& panels) {
    Points points;
    for (const double r : std::span(panels).subspan(1)) points.push_back(u.at(r));
    return points;
}

/// Throws if U leaves the range of its values at the two ends of a jump by enough to matter: that
/// is a spike, and no mesh can hold it.
inline void refuse_spike(std::span<const Point> jump) {
    constexpr double negligible = 1e-9;  // as an integral of r U
    const auto [least, most] = std::minmax(jump.front().u, jump.back().u);
    double area = 0;
    for (std::size_t i = 1; i < jump.size(); ++i) {
        const auto [r, u] = jump[i];
        area += r * std::abs(u - std::clamp(u, least, most)) * (r - jump[i - 1].r);
    }
    require(area < negligible, "the potential has a spike at r = ", jump.front().r,
            " that is too narrow to resolve: the limit is a width of about ", 10 * jump_width,
            " of the radius");
}

/// One radius for each jump. Bisection leaves a run of ever narrower panels on both sides of it.
[[nodiscard]] inline Edges find_jumps(const Points& edges) {
    const auto width = [&](std::size_t i) { return edges[i].r - edges[i - 1].r; };
    Edges jumps;
    for (std::size_t i = 1; i < edges.size(); ++i) {
        const std::size_t first = i;
        std::size_t narrowest = i;
        for (; i < edges.size() && width(i) <= jump_width * edges[i].r; ++i)
            narrowest = width(i) < width(narrowest) ? i : narrowest;
        if (i == first) continue;
        refuse_spike(std::span(edges).subspan(first - 1, i - first + 1));
        jumps.push_back(edges[narrowest].r);
    }
    return jumps;
}

}  // namespace threebody::faddeev::detail::analysis
