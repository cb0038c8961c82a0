#pragma once

#include <cmath>

#include <threebody/grid.hpp>

namespace threebody {

/// An interval of ln R*.
template <class Real>
struct Window {
    Real lower;
    Real upper;

    [[nodiscard]] Real length() const { return upper - lower; }
};

/// ln R from the first radius of a grid to the last, where r = stretch R.
template <class Real>
[[nodiscard]] Window<Real> log_window(const Grid<Real>& grid, const Real& stretch) {
    using std::log;
    const Real shift = log(stretch);
    return {log(grid.front()) - shift, log(grid.back()) - shift};
}

}  // namespace threebody
