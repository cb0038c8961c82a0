#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/extrapolation.hpp"

namespace support {

/// One row of a picture: a table's sequences in Nmax, and beside them what it gives at each Nmax.
struct ExtrapolationRow {
    threebody::extrapolate::BasisTable table;
    std::string method;
    std::vector<MethodResult> findings;       ///< drawn with their histograms, if they have any
    std::vector<MethodResult> recommended{};  ///< drawn beside them
    std::optional<double> limit{};
};

/// The data sets of row i are sequences<i>, estimates<i>, bins<i> and recommended<i>, from 1.
[[nodiscard]] Plot extrapolation_plot(const std::vector<ExtrapolationRow>& rows);

}  // namespace support
