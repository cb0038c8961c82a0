#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/faddeev/detail/basis/mesh.hpp>
#include <threebody/faddeev/detail/potential/core.hpp>
#include <threebody/faddeev/detail/potential/features.hpp>
#include <threebody/faddeev/detail/potential/first_mesh.hpp>
#include <threebody/faddeev/detail/potential/panels.hpp>
#include <threebody/faddeev/detail/potential/scales.hpp>
#include <threebody/faddeev/detail/potential/scan.hpp>
#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev::detail {

/// The reduced potential U = V m / hbar^2 together with its range, core, jumps and narrow features,
/// which are found without knowing its units. It also makes meshes that suit them. The potential
/// must outlive it.
///
/// A well or barrier is found if it is wider than 1/500 of its radius and lies within a factor of
/// 1000 of the rest of U, or if knots mark it. One that is seen, but is narrower than about 1e-7 of
/// its radius, is refused.
class AnalyzedPotential {
public:
    using Point = analysis::Point;

    /// A repulsive core is capped where a wave has fallen by exp(-opacity) in it. The higher
    /// the core, the slower Faddeev's equation converges.
    AnalyzedPotential(const PairPotential& potential, double opacity) : u_{&potential} {
        require(potential.v && potential.hbar2_over_m > 0 && std::isfinite(potential.hbar2_over_m),
                "a pair potential needs a function, and a positive hbar2_over_m");
        scan_coarsely();
        const analysis::Points seen = scan_finely();
        cap_core(opacity);
        divide_into_panels(seen);
        features_ = analysis::FeatureFinder(u_, scales_, edges_).features();
    }

    /// U(r).
    [[nodiscard]] double operator()(double r) const { return u_(r); }

    /// The edges of intervals on each of which U is smooth. It is negligible beyond the last.
    [[nodiscard]] const Edges& panels() const { return panels_; }
    /// The jumps of U, which should be edges of elements.
    [[nodiscard]] const Edges& jumps() const { return jumps_; }
    /// Where U ends in effect: outside it, a wave of zero energy is nearly straight.
    [[nodiscard]] double range() const { return scales_.range; }
    [[nodiscard]] double hbar2_over_m() const { return u_.potential->hbar2_over_m; }

    /// U is constant inside this radius, which may be 0.
    [[nodiscard]] double core_radius() const { return u_.cap_radius; }
    [[nodiscard]] bool has_core() const { return core_radius() > 0; }

    /// A point near the minimum of U.
    [[nodiscard]] Point bottom() const { return std::ranges::min(scan_, {}, &Point::u); }

    /// The radius beyond which r^power |U| stays below `bound`.
    [[nodiscard]] double reach(double bound, int power = 2) const {
        return analysis::reach(scan_, bound, power).value_or(scales_.inner);
    }

    /// Whether U falls faster than 1/r^power.
    [[nodiscard]] bool falls_faster_than(int power) const { return tail_.falls_faster_than(power); }

    /// The width of the narrowest well, barrier or step that a wave can feel, to within a factor of
    /// about 3: w for exp(-r^2 / w^2), 0 for a jump or a hard wall, and infinite if U is zero. The
    /// rounding of a table and a 1/r origin do not count.
    [[nodiscard]] double narrowest() const {
        double width = std::numeric_limits<double>::infinity();
        for (const analysis::Feature& feature : features_) width = std::min(width, feature.width());
        return width;
    }

    enum class Coordinate : unsigned char { pair, spectator };

    /// A first mesh of this length. Elements span about `phase` radians, and where U is weak they
    /// grow by `ratio`, both from the origin and from each narrow feature. If the `lowest` pair
    /// level is given, the mesh follows only the motion near it.
    [[nodiscard]] Edges mesh(Coordinate coordinate, double length, double ratio, double phase,
                             double lowest = 0) const {
        using namespace analysis;
        constexpr double max_elements = 20'000;
        const bool pair = coordinate == Coordinate::pair;
        const double fastest = total_attraction(edges_);
        const std::vector<RefinementZone> zones =
            find_zones(features_, scales_.inner, phase, fastest, pair);
        const Edges background = graded(background_mesh(panels_, scales_.range, length), zones);
        const std::vector<double> wave_numbers =
            pair ? pair_wave_numbers(background, lowest)
                 : spectator_wave_numbers(background, lowest, fastest);
        std::vector<double> counts(wave_numbers.size());
        for (std::size_t i = 0; i < counts.size(); ++i) {
            const double width = background[i + 1] - background[i];
            const double growth =
                std::log1p(width / (background[i] + scales_.inner)) / std::log(ratio);
            counts[i] = std::max(growth + wave_numbers[i] * width / phase,
                                 width * zone_density(zones, background[i] + width / 2, ratio));
        }
        require(std::reduce(counts.begin(), counts.end()) < max_elements,
                "the potential is too strong: a wave turns through more than the limit of ",
                max_elements * phase,
                " radians in it. Are hbar^2/m and the potential in the same units?");
        return distribute(background, counts, pair ? fixed_edges(length) : Edges{});
    }

private:
    void scan_coarsely() {
        scan_ = analysis::coarse_scan(u_);
        tail_ = analysis::find_tail(u_, scan_);
        u_.cap_radius = analysis::drop_hidden_failure(scan_);
    }

    /// Looks for narrow features around all that is known of U, until no more turn up; everywhere,
    /// if nothing is known. The scan gains their extremes. Returns every point that was seen.
    [[nodiscard]] analysis::Points scan_finely() {
        using namespace analysis;
        constexpr double margin = 1000;  // each factor of 10 costs 2400 values of U
        Points seen;
        for (double low = 0, high = 0;;) {
            const Scales known = find_scales(scan_, find_core(u_, scan_, wall_opacity).wall);
            const bool blank = known.unit_strength == 0;
            const double from = std::max(scan_.front().r, blank ? 0 : known.inner / margin);
            const double to =
                blank ? scan_.back().r : std::min(scan_.back().r, known.range * margin);
            if (seen.empty()) low = high = from;
            if (from >= low && to <= high) return merged(seen, scan_);
            seen = merged(merged(fine_scan(u_, from, low), seen), fine_scan(u_, high, to));
            scan_ = merged(scan_, turning_points(seen));
            low = std::min(low, from);
            high = std::max(high, to);
        }
    }

    void cap_core(double opacity) {
        const analysis::Core core = analysis::find_core(u_, scan_, opacity);
        u_.cap_radius = core.radius;
        if (has_core()) {
            const double height = u_(core.radius);
            for (Point& point : scan_) point.u = point.r < core.radius ? height : point.u;
        }
        scales_ = analysis::find_scales(scan_, core.wall);
    }

    /// The bisection may reach the peak of a feature of which the scan saw only the foot, so the
    /// scales are found again.
    void divide_into_panels(const analysis::Points& seen) {
        using namespace analysis;
        panels_ = PanelSplitter::panels(u_, scales_, seen);
        edges_ = at_edges(u_, panels_);
        jumps_ = find_jumps(edges_);
        scan_ = merged(scan_, turning_points(edges_));
        scales_ = find_scales(scan_, scales_.wall);
    }

    /// U in the middle of each interval of the background, as far as a mesh must resolve it. For
    /// motion near the `lowest` pair level, that is neither the full depth of a well nor a shallow
    /// tail.
    [[nodiscard]] std::vector<double> resolved_values(const Edges& background,
                                                      double lowest) const {
        constexpr double shallow = 0.03;  // of the lowest level, whose wave has died out there
        constexpr double excitation = 9;  // zero-point energies, or three times the wave number
        const double deepest = lowest < 0 ? -excitation * std::abs(lowest - bottom().u)
                                          : -std::numeric_limits<double>::infinity();
        std::vector<double> values(background.size() - 1);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double r = std::midpoint(background[i], background[i + 1]);
            const double u = r > scales_.wall && r < scales_.end ? u_(r) : 0;
            if (u > 0 || u < shallow * lowest) values[i] = std::max(u, deepest);
        }
        return values;
    }

    /// How fast a pair's wave turns or falls on each interval of the background.
    [[nodiscard]] std::vector<double> pair_wave_numbers(const Edges& background,
                                                        double lowest) const {
        std::vector<double> values = resolved_values(background, lowest);
        for (double& value : values) value = std::sqrt(std::abs(value));
        return values;
    }

    /// The spectator moves as fast as a pair does in any well further out. Inside the first well,
    /// where a pair is seldom found, U counts for less.
    [[nodiscard]] std::vector<double> spectator_wave_numbers(const Edges& background, double lowest,
                                                             double fastest) const {
        std::vector<double> values = resolved_values(background, lowest);
        double depth = 0;
        for (std::size_t i = values.size(); i-- > 0;) {
            const double inside =
                std::min(1.0, std::midpoint(background[i], background[i + 1]) / scales_.well);
            depth = std::max(depth, -values[i] * inside * inside);
            values[i] = std::min(std::sqrt(depth), fastest);
        }
        return values;
    }

    /// The edges that a mesh of this length must have: the jumps that leave room for a last
    /// element. With them comes the wall, since a wave that meets a high step dies out within a
    /// sliver of it.
    [[nodiscard]] Edges fixed_edges(double length) const {
        Edges fixed = jumps_;
        if (!fixed.empty() && scales_.wall > 0)
            fixed.insert(std::ranges::lower_bound(fixed, scales_.wall), scales_.wall);
        std::erase_if(fixed, [&](double r) { return r > (1 - analysis::jump_width) * length; });
        return fixed;
    }

    analysis::ReducedPotential u_;
    analysis::Points scan_;  ///< coarse, but with every extreme that was seen
    analysis::Tail tail_{};
    analysis::Scales scales_;
    Edges panels_;
    analysis::Points edges_;  ///< U at the edges of the panels
    Edges jumps_;
    std::vector<analysis::Feature> features_;
};

}  // namespace threebody::faddeev::detail
