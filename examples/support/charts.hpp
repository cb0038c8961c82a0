#pragma once

#include <string>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/ml/rows.hpp>

#include "support/plot.hpp"

// Pieces of plots that the command and the figures share.

namespace support {

/// H on a window, as the columns log_cutoff and coupling, with about 40 samples a pole.
[[nodiscard]] std::vector<Column> coupling_curve(const threebody::Coupling<double>& h,
                                                 const threebody::Window<double>& window,
                                                 std::size_t poles);

/// H against ln R*, broken at its poles, which are marked.
[[nodiscard]] Plot coupling_plot(const threebody::Coupling<double>& h,
                                 const threebody::Window<double>& window,
                                 const std::vector<double>& log_poles);

/// The columns r and log_r of a grid, then PREFIX1, PREFIX2, ... for the rows.
[[nodiscard]] std::vector<Column> potential_columns(const threebody::Grid<double>& grid,
                                                    const threebody::ml::Rows<double>& rows,
                                                    const std::string& prefix = "u");

/// The columns centre and count.
[[nodiscard]] std::vector<Column> histogram(const std::vector<double>& values, std::size_t bins);

}  // namespace support
