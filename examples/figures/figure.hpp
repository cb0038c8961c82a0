#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "support/plot.hpp"
#include "support/statistics.hpp"

// A program in one of the papers' folders defines `figure::draw`, and gets its `main` from here.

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

struct Drawing {
    std::string paper;  ///< the folder below build/figures
    std::vector<Figure> figures;
};

/// `reduced` asks for small models and scans, for a quick check.
[[nodiscard]] Drawing draw(bool reduced);

/// The two axes of a map as columns, in the order of a row-major array.
[[nodiscard]] std::vector<Column> mesh(const Column& rows, const Column& columns);

}  // namespace figure
