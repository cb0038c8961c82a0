#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <threebody/io/csv.hpp>

#include "support/outputs.hpp"

namespace support {

using threebody::io::Column;
using threebody::io::Path;

struct Dataset {
    std::string name;  ///< the script's variable for it, as in `plot curve using "x":"y"`
    std::vector<Column> columns;
};

/// A gnuplot script and its data. Line types 1 to 8 and the palette are safe for colour-blind
/// readers.
struct Plot {
    int width = 1100;
    int height = 700;
    std::string script{};
    std::vector<Dataset> data{};
};

struct NoGnuplot : std::runtime_error {
    NoGnuplot() : std::runtime_error("gnuplot is not installed, so no picture was drawn") {}
};

/// A gnuplot string that shows this text and runs nothing. Use it with `noenhanced`.
[[nodiscard]] std::string literal(std::string_view text);

/// Throws std::invalid_argument unless the name ends in .png, .svg or .pdf.
void check_picture_name(const Path& picture);

/// Draws the plot. No file name reaches gnuplot, and no shell is involved.
[[nodiscard]] Output draw(const Plot& plot, const Path& picture);

/// STEM.gp and the data, as STEM.csv or STEM_NAME.csv. In their folder, `gnuplot STEM.gp`
/// draws STEM.png.
[[nodiscard]] std::vector<Output> sources(const Plot& plot, const Path& stem);

}  // namespace support
