#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <span>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/numerics/checks.hpp>

// Samples of U = V m / hbar^2 over all the lengths that any units could give it.

namespace threebody::faddeev::detail::analysis {

using numerics::require;

struct Point {
    double r;
    double u;

    /// r^2 U, which has no units. Where it is about 1 or more, U bends a wave.
    [[nodiscard]] double strength() const { return r * r * u; }
};

/// In ascending order of r.
using Points = std::vector<Point>;

/// U(r), held constant inside a radius. The potential must outlive it.
struct ReducedPotential {
    /// An infinite wall is given this strength, which moves it by a billionth of its radius.
    static constexpr double wall_strength = 1e18;

    const PairPotential* potential;
    double cap_radius = 0;

    [[nodiscard]] double operator()(double r) const {
        r = std::max(r, cap_radius);
        return std::min(potential->v(r) / potential->hbar2_over_m, wall_strength / (r * r));
    }

    [[nodiscard]] Point at(double r) const { return {r, (*this)(r)}; }
};

/// The points from `low` to `high`.
[[nodiscard]] inline std::span<const Point> between(std::span<const Point> points, double low,
                                                    double high) {
    return {std::ranges::lower_bound(points, low, {}, &Point::r),
            std::ranges::upper_bound(points, high, {}, &Point::r)};
}

[[nodiscard]] inline Points merged(std::span<const Point> some, std::span<const Point> others) {
    Points all(some.size() + others.size());
    std::ranges::merge(some, others, all.begin(), {}, &Point::r, &Point::r);
    return all;
}

/// The points at which U starts or stops rising or falling. It is monotonic between them.
[[nodiscard]] inline Points turning_points(const Points& points) {
    const auto trend = [&](std::size_t i) { return points[i + 1].u <=> points[i].u; };
    Points turns;
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        if (trend(i - 1) != trend(i)) turns.push_back(points[i]);
    }
    return turns;
}

/// The coarse scan runs from 2^-70 to 2^70, or 1e-21 to 1e21, so even a nucleus in metres is in it.
inline constexpr int scanned_octaves = 70;
inline constexpr int points_per_octave = 4;

/// U on a logarithmic grid, at the knots, and midway between them. It ends where U is last a
/// number, since formulas with a damping factor end in infinity times zero.
[[nodiscard]] inline Points coarse_scan(const ReducedPotential& u) {
    constexpr int steps = scanned_octaves * points_per_octave;
    Points grid;
    for (int step = -steps; step < steps; ++step)
        grid.push_back(u.at(std::exp2(static_cast<double>(step) / points_per_octave)));
    Points marked;
    for (const double knot : u.potential->knots) {
        if (!(knot > 0)) continue;
        if (!marked.empty()) marked.push_back(u.at(std::midpoint(marked.back().r, knot)));
        marked.push_back(u.at(knot));
    }
    require(std::ranges::is_sorted(marked, {}, &Point::r), "the knots of a potential must ascend");
    Points scan = merged(grid, marked);
    while (!scan.empty() && std::isnan(scan.back().u)) scan.pop_back();
    require(!scan.empty(), "the potential is not a number");
    return scan;
}

/// U at the end of the scan, and some way before it.
struct Tail {
    /// The ratio of the two radii.
    static constexpr double span = 4;

    Point near;
    Point far;

    /// Whether it falls at least half a power faster than 1/r^power.
    [[nodiscard]] bool falls_faster_than(int power) const {
        return std::pow(span, power) * std::abs(far.u) <= std::abs(near.u) / std::sqrt(span);
    }
};

/// Throws unless U falls at least like 1/r^2.
[[nodiscard]] inline Tail find_tail(const ReducedPotential& u, const Points& scan) {
    constexpr double vanished = 1e-9;  // a strength that is zero, however it got there
    constexpr double absurd = 1e9;     // a strength that no 1/r^2 tail has
    constexpr double steady = 1.01;    // the growth of one that is constant but for rounding
    const Tail tail{u.at(scan.back().r / Tail::span), scan.back()};
    const double far = std::abs(tail.far.strength());
    require(far < vanished || (far < absurd && far < steady * std::abs(tail.near.strength())),
            "the potential does not go to zero: it must fall off at least like 1/r^2");
    return tail;
}

/// A formula may fail deep inside its core, as Buckingham's does, where no wave can feel it. This
/// drops that part of the scan, and returns the radius at which the rest begins, or else 0. Throws
/// if a wave can reach the failure.
[[nodiscard]] inline double drop_hidden_failure(Points& scan) {
    constexpr double collapsing_origin = -0.2;  // a pair collapses from -1/4, three bodies earlier
    constexpr double collapsing = -1e12;        // a million radians, which no mesh holds
    constexpr double hiding_opacity = 30;       // exp(-30) of a wave is lost in its rounding
    // NOLINTNEXTLINE(modernize-use-ranges): the walk below needs the vector's own iterators
    const auto failure = std::find_if(scan.rbegin(), scan.rend(), [&](const Point& point) {
        return !(point.strength() > (&point == scan.data() ? collapsing_origin : collapsing));
    });
    if (failure == scan.rend()) return 0;
    double opacity = 0;
    auto point = scan.rbegin();
    for (; point != failure && opacity < hiding_opacity; ++point)
        opacity = point->u > 0 ? opacity + std::sqrt(point->u) * (point->r - point[1].r) : 0;
    require(opacity >= hiding_opacity,
            "the potential is not a number, or so attractive that the pair collapses, at r = ",
            failure->r);
    scan.erase(scan.begin(), point.base());
    return scan.front().r;
}

/// The fine scan meets every feature that is wider than this share of its radius.
inline constexpr double fine_spacing = 1.0 / 512;

/// U from `low` up to, but without, `high`.
[[nodiscard]] inline Points fine_scan(const ReducedPotential& u, double low, double high) {
    Points scan;
    if (!(low < high)) return scan;
    scan.resize(
        static_cast<std::size_t>(std::ceil(std::log(high / low) / std::log1p(fine_spacing))));
    for (double r = low; Point & point : scan) {
        point = u.at(r);
        require(std::isfinite(point.u), "the potential is not finite at r = ", r);
        r *= 1 + fine_spacing;
    }
    return scan;
}

}  // namespace threebody::faddeev::detail::analysis
