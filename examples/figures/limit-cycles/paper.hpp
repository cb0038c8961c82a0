#pragma once

#include <cstddef>
#include <string>

#include <threebody/search/displacement_networks.hpp>
#include <threebody/search/search.hpp>
#include <threebody/search/training.hpp>

#include "figures/figure.hpp"
#include "support/charts.hpp"

// Each figure of B. Kaspschak and U.-G. Meissner, Mach. Learn. Sci. Tech. 3, 025003 (2022) is a
// function of what they share. All of them use the paper's Bessel order.

namespace figure {

/// What the figures share. What is trained or searched is made on first use, and cached.
struct Paper {
    explicit Paper(bool small);

    [[nodiscard]] threebody::search::TrainedCodec model() const;

    /// The VAEs of the model.
    [[nodiscard]] threebody::ml::VaeEnsemble ensemble() const;

    [[nodiscard]] threebody::search::DisplacementNetworks displacement_networks() const;

    /// The genetic search in the model, without refinement.
    [[nodiscard]] threebody::search::SearchResult winners() const;

    /// The first scaled potentials of the test set.
    [[nodiscard]] threebody::ml::Rows<> test_potentials(std::size_t count) const;

    /// The number of points along each axis of a scan.
    [[nodiscard]] std::size_t resolution() const { return reduced ? 17 : 81; }

    bool reduced;                        ///< a small model, search and scans, for a quick check
    threebody::search::GridShape shape;  ///< of the model
    threebody::ScoreOptions<> score;
    threebody::Grid<double> grid;  ///< the paper's, even if the model's is reduced
};

/// `run` for a figure of this paper.
[[nodiscard]] int run_paper_figure(const std::string& name, Figure (*draw)(const Paper&), int count,
                                   char** words);

/// The gnuplot commands that label the y axis as a hyperangle from pi/8 to pi/2.
[[nodiscard]] std::string alpha_axis();

}  // namespace figure
