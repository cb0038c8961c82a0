#pragma once

#include <optional>
#include <string>
#include <vector>

#include <threebody/extrapolate/results.hpp>

#include "support/plot.hpp"

namespace support {

/// One row of a picture: a table's sequences in Nmax, and beside them what it gives at each Nmax.
struct ExtrapolationRow {
    threebody::extrapolate::BasisTable table;
    std::vector<threebody::extrapolate::Extrapolation> results;  ///< by ascending Nmax
    threebody::extrapolate::Method method;  ///< is drawn with its histograms, if it has any
    std::string label;                      ///< of that method
    bool with_recommended = false;
    std::optional<double> limit{};
};

/// The data sets of row i are sequences<i>, estimates<i>, bins<i> and recommended<i>, from 1.
[[nodiscard]] Plot extrapolation_plot(const std::vector<ExtrapolationRow>& rows);

/// The columns nmax, value, lower and upper, of the results in which the method has an estimate.
[[nodiscard]] std::vector<Column> estimate_columns(
    const std::vector<threebody::extrapolate::Extrapolation>& results,
    threebody::extrapolate::Method method);

}  // namespace support
