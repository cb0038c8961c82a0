#pragma once

#include <cstddef>

#include <threebody/grid.hpp>

namespace threebody::search {

/// The grid of Eq. (52): radii evenly spaced in ln r, from exp(-log_range) to 1.
struct GridShape {
    std::size_t steps = 1000;
    double log_range = 12;

    [[nodiscard]] Grid<double> grid() const { return log_grid<double>(steps, log_range); }
};

}  // namespace threebody::search
