#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include <threebody/faddeev/detail/pair/solver.hpp>

namespace threebody::faddeev::detail {

/// What the three-body solvers need to know of the pair.
struct PairProperties {
    double range;
    Dimers lowest;

    PairProperties(const PairPotential& potential, double tolerance) {
        constexpr double share = 1e-2;  // of the trimers' tolerance
        constexpr double tightest = 1e-11;
        const AnalyzedPotential analyzed(potential, pair_opacity);
        range = analyzed.range();
        lowest =
            refine_pair(analyzed, {.tolerance = std::max(share * tolerance, tightest), .states = 1},
                        std::nullopt, {})
                .dimers;
    }

    [[nodiscard]] double threshold() const {
        return lowest.levels.empty() ? 0 : lowest.levels.front().energy;
    }
    [[nodiscard]] double scattering_length() const {
        return lowest.scattering_length.value_or(std::numeric_limits<double>::infinity());
    }
};

}  // namespace threebody::faddeev::detail
