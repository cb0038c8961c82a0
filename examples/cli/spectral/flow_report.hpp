#pragma once

#include <threebody/spectral/analysis.hpp>

#include "cli/command.hpp"

namespace cli {

/// Adds the results to the JSON and to the summary.
void add_analysis(Report& report, const threebody::spectral::FlowAnalysis& found,
                  threebody::spectral::Scheme scheme);

/// The dimensions, the couplings and the effective potential along the flow.
[[nodiscard]] support::Plot flow_picture(const threebody::spectral::FlowAnalysis& found,
                                         threebody::spectral::Scheme scheme);

}  // namespace cli
