#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include <threebody/faddeev/detail/potential/panels.hpp>

// The wells, barriers and steps of a potential, and how wide they are. Panels cannot tell: they
// also shrink at every kink, and at every row of a rounded table.

namespace threebody::faddeev::detail::analysis {

/// An interval on which one polynomial cannot follow U even roughly, though one can on each half.
/// At a jump, it is a single radius.
struct Feature {
    /// The interval that a Gaussian exp(-x^2) gives is this long, to within a factor of about 2.
    static constexpr double widths_per_interval = 8;

    double low;
    double high;
    double depth;  ///< the largest -U in it, or 0

    [[nodiscard]] bool is_jump() const { return low == high; }
    [[nodiscard]] double width() const { return (high - low) / widths_per_interval; }
};

/// Finds the features by bisection.
class FeatureFinder {
public:
    /// `edges` are those of the panels. They and the scales must outlive it.
    FeatureFinder(const ReducedPotential& u, const Scales& scales, const Points& edges)
        : u_(u), scales_(&scales), edges_(&edges), typical_(typical_size()) {}

    /// The features outside the wall, in no order. One may be found twice.
    [[nodiscard]] std::vector<Feature> features() const {
        std::vector<Feature> found = search(prominent);
        if (u_.potential->knots.size() >= table_knots) return found;
        std::vector<Feature> others = search(faint);
        std::erase_if(others, [&](const Feature& feature) { return is_kink(feature); });
        if (others.size() <= max_faint) found.insert(found.end(), others.begin(), others.end());
        return found;
    }

private:
    /// What a polynomial may miss. A feature stands out from U around it by `share`. It also either
    /// stands out so from the typical size of U, or adds `area` to the integral of r U.
    struct Threshold {
        double share;
        double area;  ///< in units of `Scales::unit_strength`
    };

    /// Above the rounding of a table with three digits, and above most kinks.
    static constexpr Threshold prominent{0.02, 0.03};
    /// A feature that is fainter still, and also narrow, moves a level by less than a millionth.
    static constexpr Threshold faint{1e-4, 1e-5};
    /// With this many knots, U is taken for a table, whose faint features are its rounding.
    static constexpr std::size_t table_knots = 16;
    /// More faint features than this are noise too.
    static constexpr std::size_t max_faint = 32;
    /// A share of a feature's width. Only a jump or a kink in it needs narrower panels.
    static constexpr double tiny_panel = 1.0 / 32;

    /// The typical size of r U: that of the deepest well. Repulsion counts only as far as it takes
    /// to bend a wave.
    [[nodiscard]] double typical_size() const {
        double size = 0;
        for (const auto [r, u] : *edges_)
            size = std::max({size, -r * u, std::min(r * u, 1 / scales_->range)});
        return size;
    }

    [[nodiscard]] std::vector<Feature> search(Threshold threshold) const {
        constexpr double ranges = 64;  // so long an interval is too long for any well
        std::vector<Feature> found;
        search(scales_->wall, std::max(scales_->end, ranges * scales_->range), threshold, found);
        return found;
    }

    void search(double low, double high, Threshold threshold, std::vector<Feature>& found) const {
        constexpr double contrast = 4;  // a core this far above the rest could hide a feature
        constexpr double least_scattering = 1e-6;  // of the inner radius, for a spike at the origin
        const ChebyshevFit fit(u_, low, high);
        const double size = fit.largest();
        const double misfit = std::max(fit.truncation(), fit.misfit(between(*edges_, low, high)));
        const bool missed = misfit > threshold.share * size &&
                            (misfit > threshold.share * typical_ ||
                             misfit * (high - low) > threshold.area * scales_->unit_strength);
        const bool masked = size > contrast * std::max(typical_, fit.smallest());
        if (!missed && !masked) return;

        const std::size_t before = found.size();
        const bool divisible = low > 0
                                   ? high - low > jump_width * high
                                   : std::max(size, misfit) * high * high >
                                         least_scattering * scales_->unit_strength * scales_->inner;
        if (divisible) {
            search(low, std::midpoint(low, high), threshold, found);
            search(std::midpoint(low, high), high, threshold, found);
        }
        if (!missed || found.size() > before) return;

        const Points points = merged(fit.points(), between(*edges_, low, high));
        Feature feature{low, high, std::max(0.0, -std::ranges::min(points, {}, &Point::u).u)};
        const std::optional<double> jump = divisible ? find_step(feature, misfit) : high;
        if (jump && low > 0) feature.low = feature.high = *jump;
        found.push_back(feature);
    }

    /// Where r U changes abruptly, by about the misfit, across one tiny panel, if it does.
    [[nodiscard]] std::optional<double> find_step(const Feature& feature, double misfit) const {
        constexpr double abrupt = 100;  // times the change over the same distance just beyond
        const auto edges = between(*edges_, feature.low, feature.high);
        const auto step = std::ranges::adjacent_find(edges, [&](const Point& a, const Point& b) {
            const double width = b.r - a.r;
            const double change = std::abs(b.u - a.u);
            return width < tiny_panel * feature.width() && b.r * change > misfit / 2 &&
                   change > abrupt * std::abs(u_(b.r + width) - b.u);
        });
        return step == edges.end() ? std::nullopt : std::optional(step->r);
    }

    /// At a kink, the panels go on shrinking far below the size of the feature.
    [[nodiscard]] bool is_kink(const Feature& feature) const {
        constexpr int by_chance = 2;  // tiny panels that the first edges and knots may leave
        const auto edges = between(*edges_, feature.low, feature.high);
        int count = 0;
        for (std::size_t i = 1; i < edges.size(); ++i) {
            if (edges[i].r - edges[i - 1].r < tiny_panel * feature.width()) ++count;
        }
        return count > by_chance;
    }

    ReducedPotential u_;
    const Scales* scales_;
    const Points* edges_;
    double typical_;
};

}  // namespace threebody::faddeev::detail::analysis
