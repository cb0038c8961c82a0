#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace threebody::faddeev::detail {

/// The ascending edges of elements, from 0.
using Edges = std::vector<double>;

/// A mesh with about counts[i] elements in interval i of a background mesh. The counts need not be
/// whole. Those of the background's edges that are among the ascending `fixed` ones stay edges.
[[nodiscard]] inline Edges distribute(const Edges& background, const std::vector<double>& counts,
                                      const Edges& fixed = {}) {
    constexpr double slack = 0.05;  // a count this little above a whole number is rounded down
    std::vector<double> total(background.size());
    std::partial_sum(counts.begin(), counts.end(), total.begin() + 1);
    Edges edges{0};
    for (std::size_t first = 0, last = 1; last < background.size(); ++last) {
        if (last + 1 < background.size() && !std::ranges::binary_search(fixed, background[last]))
            continue;
        const double wanted = total[last] - total[first];
        const int elements = std::max(1, static_cast<int>(std::ceil(wanted - slack)));
        std::size_t i = first;
        for (int k = 1; k < elements; ++k) {
            const double goal = total[first] + wanted * k / elements;
            while (total[i + 1] < goal) ++i;
            const double share = (goal - total[i]) / counts[i];
            edges.push_back(i == 0 ? share * background[1]
                                   : background[i] *
                                         std::pow(background[i + 1] / background[i], share));
        }
        edges.push_back(background[last]);
        first = last;
    }
    return edges;
}

/// Each element in two.
[[nodiscard]] inline Edges halved(const Edges& edges) {
    Edges result{0};
    for (std::size_t i = 1; i < edges.size(); ++i)
        result.insert(result.end(), {std::midpoint(edges[i - 1], edges[i]), edges[i]});
    return result;
}

/// The mesh cut or continued to about this length. New elements grow by at most `ratio`.
[[nodiscard]] inline Edges resized(Edges edges, double length, double ratio) {
    constexpr double near_enough = 0.9;  // of the length; a new element would be a sliver
    constexpr std::size_t fewest_edges = 3;
    while (edges.size() > fewest_edges && edges[edges.size() - 2] > near_enough * length)
        edges.pop_back();
    if (edges.back() > near_enough * length) return edges;
    // The last element is stretched if that keeps it within the ratio.
    if (edges.size() > 2 && length < ratio * edges[edges.size() - 2]) edges.pop_back();
    const double growth = length / edges.back();
    const int added = static_cast<int>(std::ceil(std::log(growth) / std::log(ratio)));
    for (int k = 0; k < added; ++k) edges.push_back(edges.back() * std::pow(growth, 1.0 / added));
    return edges;
}

}  // namespace threebody::faddeev::detail
