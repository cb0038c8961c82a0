#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <threebody/search/finding.hpp>

namespace threebody::search {

THREEBODY_HEAVY void check_score_options(const GridShape& shape, const ScoreOptions<>& options) {
    static_cast<void>(Scorer<>(shape.grid(), options));
}

THREEBODY_HEAVY std::vector<Finding> judge(const GridShape& shape,
                                           const ml::Rows<double>& potentials,
                                           const ScoreOptions<>& options,
                                           const Objective& objective, const Progress& progress) {
    constexpr std::size_t block = 16;
    constexpr double max_empty_gaps = 3;
    const Scorer<> prototype(shape.grid(), options);
    const double tolerance = objective.tolerance.value_or(loss_tolerance(shape, options));
    std::vector<Finding> findings(static_cast<std::size_t>(potentials.rows()));
    const auto judge_rows = [&](std::size_t begin, std::size_t end) {
        Scorer<> scorer = prototype;
        for (std::size_t i = begin; i < end; ++i) {
            const std::span scaled = ml::row_span(potentials, static_cast<ml::Index>(i));
            const Score<> score = scorer.numbered(i + 1, scaled);
            Finding& finding = findings[i];
            finding = {{},
                       objective.loss(score, scorer.log_poles()),
                       score,
                       fit_power_law(scorer.grid(), scaled, score.displacement)};
            const double least_coverage =
                1 - max_empty_gaps / static_cast<double>(score.pole_count);
            if (!(finding.loss < tolerance)) {
                finding.failure =
                    numerics::text("the loss is ", finding.loss, ", not below ", tolerance);
            } else if (!objective.residuals && !(score.coverage > least_coverage)) {
                finding.failure = "the poles do not fill the window";
            }
        }
    };
    numerics::parallel_blocks(findings.size(), block, judge_rows, progress);
    return findings;
}

}  // namespace threebody::search
