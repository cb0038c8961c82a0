#pragma once

#include <cstddef>
#include <vector>

#include <threebody/ml/rows.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/search/objective.hpp>
#include <threebody/search/power_law_fit.hpp>

namespace threebody::search {

/// What a search has found in one population. It has converged if its loss is within the tolerance
/// and, for a limit cycle, its poles fill the window up to three gaps.
struct Finding : Outcome {
    double loss = 0;  ///< of the objective
    Score<> score{};
    PowerLawFit fit{};  ///< of the displaced potential
};

/// Throws std::invalid_argument if no potential of this shape can be scored with these options. A
/// caller can ask before it trains a codec.
THREEBODY_HEAVY void check_score_options(const GridShape& shape, const ScoreOptions<>& options);

/// One finding for each scaled potential, on all threads.
[[nodiscard]] THREEBODY_HEAVY std::vector<Finding> judge(const GridShape& shape,
                                                         const ml::Rows<double>& potentials,
                                                         const ScoreOptions<>& options,
                                                         const Objective& objective = {},
                                                         const Progress& progress = {});

/// The scaled potentials plus the displacements of their findings.
[[nodiscard]] inline ml::Rows<double> displaced(ml::Rows<double> potentials,
                                                const std::vector<Finding>& findings) {
    for (ml::Index i = 0; i < potentials.rows(); ++i)
        potentials.row(i).array() += findings.at(static_cast<std::size_t>(i)).score.displacement;
    return potentials;
}

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/finding.hpp>
#endif
