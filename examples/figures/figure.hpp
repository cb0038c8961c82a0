#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "support/number_lists.hpp"
#include "support/plot.hpp"

// What the figure programs share: their options, and the way in which they write their files.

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

struct Program {
    std::string name;
    std::string paper;  ///< the folder below build/figures
    /// `reduced` asks for small models and scans, for a quick check.
    std::function<Figures(bool reduced)> draw;
};

/// The body of a figure's `main`: it takes --out, --reduced and --no-picture.
[[nodiscard]] int run(const Program& program, int count, char** words);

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
