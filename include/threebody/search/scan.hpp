#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/search/arrays.hpp>

namespace threebody::search {

/// measure(Coupling of family(parameter) at alpha), with a row for each parameter and a column for
/// each hyperangle, on all threads. Where the measure gives nothing, the entry is NaN.
/// Figs. 10 and 11 are such scans over the exponent and the displacement of a power law.
template <class Family, class Measure>
[[nodiscard]] Array<double> scan(std::span<const double> parameters, std::span<const double> alphas,
                                 const Channel& channel, Family family, Measure measure,
                                 const Progress& progress = {}) {
    auto result = Array<double>::from_shape({parameters.size(), alphas.size()});
    const auto scan_row = [&](std::size_t i) {
        const Potential<double> potential = family(parameters[i]);
        for (std::size_t j = 0; j < alphas.size(); ++j) {
            result(i, j) = std::optional<double>(measure(Coupling(potential, channel, alphas[j])))
                               .value_or(std::numeric_limits<double>::quiet_NaN());
        }
    };
    numerics::parallel_for(parameters.size(), scan_row, progress);
    return result;
}

/// The poles as the paper finds them, by sign changes on evenly spaced cutoffs: each moves up to
/// the next sample. Two in the same interval would hide each other, so that throws.
[[nodiscard]] inline std::vector<double> sampled_log_poles(const Coupling<double>& h,
                                                           std::size_t samples = 100'000) {
    numerics::require(samples >= 2, "sampled_log_poles: it needs two samples");
    const Window<double> window = h.window();
    const double spacing = window.length() / static_cast<double>(samples - 1);
    std::vector<double> poles = h.log_poles();
    for (double& pole : poles)
        pole = window.lower + spacing * std::ceil((pole - window.lower) / spacing);
    numerics::require(std::ranges::adjacent_find(poles) == poles.end(),
                      "sampled_log_poles: the samples do not resolve the poles");
    return poles;
}

}  // namespace threebody::search
