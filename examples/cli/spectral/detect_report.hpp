#pragma once

#include <cstddef>
#include <optional>

#include <threebody/spectral/detect.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "cli/command.hpp"

namespace cli {

/// These two add their results to the JSON and to the summary.
void add_verdict(Report& report, const threebody::spectral::Detection& found, std::size_t samples,
                 double level);
void add_diagnostics(Report& report, const threebody::spectral::Diagnostics& found,
                     const threebody::spectral::DiagnosticOptions& options);

/// The spectrum against the noise law, the outliers, and the dimensions if there are diagnostics.
[[nodiscard]] support::Plot detection_picture(
    const threebody::spectral::Detection& found,
    const std::optional<threebody::spectral::Diagnostics>& diagnostics);

}  // namespace cli
