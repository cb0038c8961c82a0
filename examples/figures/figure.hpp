#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "support/plot.hpp"
#include "support/statistics.hpp"

// Each file in the papers' folders is a program. They are compiled into one binary, which has a
// link under each of their names; main.cpp lists them.

namespace figure {

using support::Column;
using support::each;
using support::spaced;

struct Figure {
    support::Plot plot;
    /// They are printed, saved with the data, and known to the script as variables.
    std::vector<std::pair<std::string, double>> numbers{};
    std::string name{};  ///< of its files; if empty, that of the program
};

using Figures = std::vector<Figure>;

// `reduced` asks for small models and scans, for a quick check.
[[nodiscard]] Figures efimov_plot(bool reduced);
[[nodiscard]] Figures inverse_square(bool reduced);
[[nodiscard]] Figures extrapolation_histograms(bool reduced);
[[nodiscard]] Figures extrapolation_calibration(bool reduced);
[[nodiscard]] Figures flow_noise(bool reduced);
[[nodiscard]] Figures flow_signal(bool reduced);
[[nodiscard]] Figures detection_power(bool reduced);

/// The two axes of a map as columns, in the order of a row-major array.
[[nodiscard]] inline std::vector<Column> mesh(const Column& rows, const Column& columns) {
    std::vector<Column> axes{{rows.name, {}}, {columns.name, {}}};
    for (const double row : rows.values) {
        axes[0].values.insert(axes[0].values.end(), columns.values.size(), row);
        axes[1].values.insert(axes[1].values.end(), columns.values.begin(), columns.values.end());
    }
    return axes;
}

}  // namespace figure
