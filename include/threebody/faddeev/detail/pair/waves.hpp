#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/pair/equation.hpp>
#include <threebody/faddeev/dimer_types.hpp>
#include <threebody/numerics/progress.hpp>

namespace threebody::faddeev::detail {

/// The last node whose coefficient has this share of the largest.
[[nodiscard]] inline Index outermost_node(const Vector& coefficients, double share) {
    const double least = share * coefficients.cwiseAbs().maxCoeff();
    Index node = coefficients.size() - 1;
    while (std::abs(coefficients[node]) < least) --node;
    return node;
}

/// The wave functions of the equation's levels.
[[nodiscard]] inline std::vector<DimerWave> dimer_waves(const PairEquation& equation,
                                                        const std::vector<Level>& levels,
                                                        double hbar2_over_m,
                                                        const Progress& progress) {
    // Shares of the peak.
    constexpr double lobe = 1e-3;  // far above rounding, and below any lobe
    constexpr double died_out = 1e-8;
    const auto axis = std::make_shared<const Axis>(equation.axis());
    const std::shared_ptr<const Edges> edges(axis, &axis->edges());
    std::vector<DimerWave> waves;
    for (const Level& level : levels) {
        report(progress);
        Vector u = equation.wave(level.energy / hbar2_over_m);
        if (u[outermost_node(u, lobe)] < 0) u *= -1;
        const double end = axis->nodes()[outermost_node(u, died_out)];
        waves.emplace_back([axis, u = std::move(u)](double r) { return axis->value(u, r); }, edges,
                           end);
    }
    return waves;
}

}  // namespace threebody::faddeev::detail
