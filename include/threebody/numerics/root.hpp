#pragma once

#include <cstdint>
#include <functional>
#include <numeric>

#include <boost/math/tools/toms748_solve.hpp>

namespace threebody::numerics {

/// The zero of a function that changes its sign in a bracket, to rounding.
[[nodiscard]] inline double root(const std::function<double(double)>& function, double low,
                                 double high) {
    // The bracket at least halves in every four steps, so this is never reached.
    std::uintmax_t steps = 10'000;
    const auto [left, right] = boost::math::tools::toms748_solve(
        function, low, high, boost::math::tools::eps_tolerance<double>(), steps);
    return std::midpoint(left, right);
}

struct Bracket {
    double low;
    double high;
};

/// Narrows a bracket of the point from which `is_above` holds, to this width or to neighbouring
/// numbers. This is for a count, or for a root that may lie outside the bracket: the ends are never
/// tried, and such a search stops at one of them.
[[nodiscard]] inline Bracket bisect(const std::function<bool(double)>& is_above, Bracket bracket,
                                    double width = 0) {
    while (bracket.high - bracket.low > width) {
        const double middle = std::midpoint(bracket.low, bracket.high);
        if (middle == bracket.low || middle == bracket.high) break;
        (is_above(middle) ? bracket.high : bracket.low) = middle;
    }
    return bracket;
}

}  // namespace threebody::numerics
