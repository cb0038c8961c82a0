#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include <threebody/faddeev/detail/basis/mesh.hpp>
#include <threebody/faddeev/detail/potential/features.hpp>

// The steps from the features of a potential to the number of elements that each interval of a
// background mesh needs.

namespace threebody::faddeev::detail::analysis {

/// An interval that needs small elements. They may grow with the distance from it.
struct RefinementZone {
    double low;
    double high;
    double element;  ///< the size of an element in it
};

/// The zones around the features that a mesh would otherwise step over. A wave leaves a narrow well
/// with a wave number of at most `fastest`, and an element spans `phase` radians. With `shapes`,
/// the elements also follow the shape of each feature.
[[nodiscard]] inline std::vector<RefinementZone> find_zones(const std::vector<Feature>& features,
                                                            double inner, double phase,
                                                            double fastest, bool shapes) {
    constexpr double narrow = 0.1;  // of the radius; any mesh has a few nodes in a wider feature
    constexpr double radians_per_width = 1.5;  // a Gaussian is about as hard to follow as this wave
    constexpr std::size_t max_zones = 256;     // with more, U is rough all over
    std::vector<RefinementZone> zones;
    for (const Feature& feature : features) {
        if (feature.width() > narrow * std::max(feature.low, inner)) continue;
        double wave_number = std::min(std::sqrt(feature.depth), fastest);
        if (shapes && !feature.is_jump())
            wave_number = std::max(wave_number, radians_per_width / feature.width());
        if (wave_number * std::max(feature.high, inner) > phase)
            zones.push_back({feature.low, feature.high, phase / wave_number});
    }
    if (zones.size() > max_zones) zones.clear();
    return zones;
}

/// The elements per length that the zones ask for at r, if elements may grow by `ratio`.
[[nodiscard]] inline double zone_density(const std::vector<RefinementZone>& zones, double r,
                                         double ratio) {
    double density = 0;
    for (const auto& [low, high, element] : zones) {
        const double distance = std::abs(r - std::clamp(r, low, high));
        density = std::max(density, 1 / (element + std::log(ratio) * distance));
    }
    return density;
}

/// Intervals from 0 to `length`, on each of which U is about constant: the panels, with those that
/// are wide and near divided further.
[[nodiscard]] inline Edges background_mesh(const Edges& panels, double range, double length) {
    constexpr double wide = 0.05;  // of the radius
    constexpr double near = 8;     // ranges
    constexpr int parts_of_wide = 4;
    Edges background{0};
    for (std::size_t i = 1; i <= panels.size() && background.back() < length; ++i) {
        const double low = background.back();
        const double high = i < panels.size() ? std::min(panels[i], length) : length;
        const int parts = high - low > wide * high && low < near * range ? parts_of_wide : 1;
        for (int k = 1; k <= parts; ++k)
            background.push_back(std::lerp(low, high, 1.0 * k / parts));
    }
    return background;
}

/// The background with more edges around each zone, so that its density too is about constant on
/// each interval.
[[nodiscard]] inline Edges graded(Edges background, const std::vector<RefinementZone>& zones) {
    const double length = background.back();
    for (const auto& [low, high, element] : zones) {
        for (int doublings = 0; std::ldexp(element, doublings) < length; ++doublings) {
            const double distance = std::ldexp(element, doublings) - element;
            background.insert(background.end(), {low - distance, high + distance});
        }
    }
    std::erase_if(background, [&](double r) { return r < 0 || r > length; });
    std::ranges::sort(background);
    background.erase(std::ranges::unique(background).begin(), background.end());
    return background;
}

/// The integral of the attractive part of U. No wave in any well has a larger mean wave number,
/// however deep a narrow well is.
[[nodiscard]] inline double total_attraction(const Points& edges) {
    double sum = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
        const Point before = i > 0 ? edges[i - 1] : Point{0, 0};
        sum -= std::min({before.u, edges[i].u, 0.0}) * (edges[i].r - before.r);
    }
    return sum;
}

}  // namespace threebody::faddeev::detail::analysis
