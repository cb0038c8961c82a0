#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include <threebody/ml/rows.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>
#include <threebody/search/power_law_fit.hpp>

namespace threebody::search {

/// The LCLoss below which a potential counts as a limit cycle: 1e-6, unless the grid is too coarse
/// for that. Steps of width h and phase phi displace each pole by a ripple of order h phi^3 gaps,
/// which cancels between poles that are a whole number of steps apart.
[[nodiscard]] inline double loss_tolerance(const GridShape& shape, const ScoreOptions<>& options) {
    using std::numbers::pi;
    const auto steps = static_cast<double>(shape.steps - 1);
    const double h = shape.log_range / steps;
    const double phase =
        std::hypot(pi * options.poles, options.channel.order() * shape.log_range) / steps;
    const double ripple =
        h * phase * phase * phase * std::abs(std::sin(pi * steps / options.poles)) / 20;
    return std::clamp(ripple, 1e-6, 1e-2);
}

/// What a search has found in one population.
struct Finding {
    Score<> score;
    PowerLawFit fit;  ///< of the displaced potential
    bool converged;   ///< the loss is within `loss_tolerance`, and the poles fill the window
};

/// One finding for each scaled potential.
[[nodiscard]] inline std::vector<Finding> judge(const GridShape& shape,
                                                const ml::Rows<double>& potentials,
                                                const ScoreOptions<>& options) {
    const Grid<double> grid = shape.grid();
    const double tolerance = loss_tolerance(shape, options);
    std::vector<Finding> findings;
    for (const Score<>& score : scores(grid, ml::as_span(potentials), options)) {
        const bool converged = score.lc_loss && *score.lc_loss < tolerance &&
                               score.coverage > 1 - 3 / static_cast<double>(score.pole_count);
        findings.push_back({score,
                            fit_power_law(grid, ml::row_span(potentials, std::ssize(findings)),
                                          score.displacement),
                            converged});
    }
    return findings;
}

/// The scaled potentials plus the displacements of their findings.
[[nodiscard]] inline ml::Rows<double> displaced(ml::Rows<double> potentials,
                                                const std::vector<Finding>& findings) {
    for (ml::Index i = 0; i < potentials.rows(); ++i)
        potentials.row(i).array() += findings.at(static_cast<std::size_t>(i)).score.displacement;
    return potentials;
}

}  // namespace threebody::search
