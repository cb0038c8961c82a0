#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include <threebody/progress.hpp>
#include <threebody/spectral/region.hpp>

namespace threebody::spectral {

struct ThresholdOptions {
    double strongest = 3;  ///< the scan runs from 0 to this strength
    int steps = 12;
    int halvings = 5;  ///< of the first step in which epsilon0 loses a cell
};

/// R0 at one strength of the signal.
struct Shrinkage {
    double strength;
    std::size_t region;  ///< cells in R0
    std::size_t kept;    ///< cells of the noise's epsilon0 that are still in R0
};

/// It has `converged()` unless one of the regions has not. Their unknown cells count as kept.
struct Threshold : Outcome {
    std::vector<Shrinkage> scan;
    /// The weakest signal found to take a cell of epsilon0 out of R0, if there is one.
    std::optional<double> strength;
    double error;  ///< a signal weaker by this much takes none
};

/// The "intrinsic detection threshold" of [LOT] Sec. 3.1.4: the signal strength at which the
/// shrinking R0 first cuts into the epsilon0 of pure noise. `region_at` gives R0 for a strength,
/// always in the same box.
[[nodiscard]] inline Threshold shrinking_threshold(const std::function<Region(double)>& region_at,
                                                   const ThresholdOptions& options = {},
                                                   const Progress& progress = {}) {
    numerics::require(options.strongest > 0 && options.steps > 0 && options.halvings >= 0,
                      "shrinking_threshold: the scan needs a positive strength and a step");
    const Region noise = region_at(0);
    Threshold result{{}, {}, std::nullopt, options.strongest / options.steps};
    int done = 0;
    const auto measure = [&](double strength) {
        const Region region = strength == 0 ? noise : region_at(strength);
        numerics::require(region.cells.size() == noise.cells.size(),
                          "shrinking_threshold: the box must stay the same");
        if (!region.converged()) result.failure = region.failure;
        Shrinkage found{strength, region.size(), 0};
        for (std::size_t i = 0; i < noise.cells.size(); ++i) {
            if (noise.cells[i] == Cell::physical && region.cells[i] != Cell::outside) ++found.kept;
        }
        numerics::report(progress, ++done / (1.0 + options.steps + options.halvings));
        return found;
    };
    const std::size_t whole = noise.count(Cell::physical);
    for (int step = 0; step <= options.steps; ++step) {
        result.scan.push_back(measure(step * result.error));
        if (!result.strength && result.scan.back().kept < whole)
            result.strength = result.scan.back().strength;
    }
    for (int halving = 0; result.strength && halving < options.halvings; ++halving) {
        result.error /= 2;
        if (measure(*result.strength - result.error).kept < whole) *result.strength -= result.error;
    }
    numerics::report(progress, 1);
    return result;
}

}  // namespace threebody::spectral
