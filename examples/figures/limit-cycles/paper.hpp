#pragma once

#include <cstddef>
#include <string>

#include <threebody/score.hpp>

#include "figures/figure.hpp"
#include "support/charts.hpp"
#include "support/models.hpp"
#include "support/searches.hpp"

// Each figure of B. Kaspschak and U.-G. Meissner, Mach. Learn. Sci. Tech. 3, 025003 (2022) is a
// function of what they share. All of them use the paper's Bessel order.

namespace figure {

/// What the figures share. The model and the search are made on first use, and kept.
struct Paper {
    explicit Paper(bool small);

    [[nodiscard]] support::Model model() const { return support::kept_model(training); }
    [[nodiscard]] support::SearchResult winners(const support::Model& model) const;

    /// The first scaled potentials of the test set.
    [[nodiscard]] threebody::ml::Rows<> test_potentials(std::size_t count) const;

    /// The number of points along each axis of a scan.
    [[nodiscard]] std::size_t resolution() const { return reduced ? 17 : 81; }

    bool reduced;  ///< a small model, search and scans, for a quick check
    support::TrainingSettings training;
    support::SearchSettings search;
    threebody::Grid<double> grid = threebody::log_grid<double>();
};

/// `run` for a figure of this paper.
[[nodiscard]] int run_paper_figure(const std::string& name, Figure (*draw)(const Paper&), int count,
                                   char** words);

/// The gnuplot commands that label the y axis as a hyperangle from pi/8 to pi/2.
[[nodiscard]] std::string alpha_axis();

}  // namespace figure
