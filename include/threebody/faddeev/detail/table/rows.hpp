#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

#include <threebody/numerics/scalar.hpp>

namespace threebody::faddeev::detail {

using namespace numerics;

/// A view of the rows of a potential's table.
struct TableRows {
    std::span<const double> r;
    std::span<const double> v;
    std::span<const double> noise;  ///< the standard deviation of each v

    [[nodiscard]] std::size_t size() const { return r.size(); }

    [[nodiscard]] TableRows from(std::size_t first) const {
        return {r.subspan(first), v.subspan(first), noise.subspan(first)};
    }

    /// The row of the lowest value.
    [[nodiscard]] std::size_t bottom() const {
        return static_cast<std::size_t>(std::ranges::min_element(v) - v.begin());
    }

    /// The row in which r^2 |V - zero| is largest, where the potential bends a wave most.
    [[nodiscard]] std::size_t strongest(double zero) const {
        const auto strength = [&](std::size_t i) { return r[i] * r[i] * std::abs(v[i] - zero); };
        std::size_t best = 0;
        for (std::size_t i = 1; i < size(); ++i) best = strength(i) > strength(best) ? i : best;
        return best;
    }

    /// By how many e-folds the lowest levels fall in the wall on which the table starts: the WKB
    /// integral, for as long as the rows descend.
    [[nodiscard]] double wall_opacity(double hbar2_over_m) const {
        const double lowest = v[bottom()];
        double opacity = 0;
        for (std::size_t i = 1; i < size() && v[i] <= v[i - 1] + noise[i]; ++i) {
            const double height = std::sqrt(v[i - 1] - lowest) * std::sqrt(v[i] - lowest);
            opacity += (r[i] - r[i - 1]) * std::sqrt(height / hbar2_over_m);
        }
        return opacity;
    }

    /// The width of the box around the lowest row in which a pair has the least energy.
    [[nodiscard]] double well_width(double hbar2_over_m) const {
        std::size_t low = bottom();
        std::size_t high = low;
        double top = v[low];
        double least = HUGE_VAL;
        double best = r.back() - r.front();
        while (top < least && high + 1 < size()) {
            top = std::max(top, low > 0 && v[low - 1] < v[high + 1] ? v[--low] : v[++high]);
            const double width = r[high] - r[low];
            const double energy = top + hbar2_over_m * std::pow(std::numbers::pi / width, 2);
            if (energy < least) best = width;
            least = std::min(least, energy);
        }
        return best;
    }
};

/// The fewest rows that a table may have.
inline constexpr std::size_t least_rows = 8;

/// A wall of this opacity hides what is behind it from all but a thousandth of a level's density.
inline constexpr double opaque_wall = 3.5;

}  // namespace threebody::faddeev::detail
