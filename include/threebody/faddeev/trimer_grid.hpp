#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <variant>
#include <vector>

#include <threebody/faddeev/detail/basis/mesh.hpp>
#include <threebody/numerics/checks.hpp>

// The two discretisations of a trimer. Lengths are in the units of the potential.

namespace threebody::faddeev {

/// Pair waves, and polynomial elements in the two Jacobi lengths.
struct FaddeevGrid {
    static constexpr int max_l = 128;
    static constexpr std::size_t degree = 7;

    std::vector<double> pair_edges;  ///< in the distance of the pair; they ascend from 0
    /// In the distance from the pair's centre to the third particle, times 2 / sqrt(3).
    std::vector<double> spectator_edges;
    int l_max = 0;  ///< even

    [[nodiscard]] std::size_t pair_nodes() const { return nodes(pair_edges); }
    [[nodiscard]] std::size_t spectator_nodes() const { return nodes(spectator_edges); }

private:
    /// The function vanishes at both ends.
    [[nodiscard]] static std::size_t nodes(const std::vector<double>& edges) {
        return edges.size() < 2 ? 0 : degree * (edges.size() - 1) - 1;
    }
};

/// The same points along x = r12 + r13 - r23 and along its two cyclic partners.
struct PerimetricGrid {
    static constexpr std::size_t max_points = 128;

    std::size_t points = 0;
    double inner = 0;  ///< the wave function vanishes here, unless it is 0
    double outer = 0;  ///< and here
    double scale = 0;  ///< the points lie evenly below it, and ever more thinly above
};

using TrimerGrid = std::variant<FaddeevGrid, PerimetricGrid>;

/// The grid with at least `factor` times as many points along each axis, in the same box and with
/// the same waves.
[[nodiscard]] inline TrimerGrid refined(TrimerGrid grid, double factor) {
    numerics::require(factor > 0 && factor <= 100, "refined: the factor must lie in (0, 100]");
    if (auto* cube = std::get_if<PerimetricGrid>(&grid)) {
        cube->points =
            static_cast<std::size_t>(std::ceil(factor * static_cast<double>(cube->points)));
        return grid;
    }
    auto& [pair, spectator, l_max] = std::get<FaddeevGrid>(grid);
    for (std::vector<double>* edges : {&pair, &spectator}) {
        numerics::require(edges->size() > 1, "refined: an axis needs two edges");
        *edges = detail::distribute(*edges, std::vector(edges->size() - 1, factor));
    }
    return grid;
}

}  // namespace threebody::faddeev
