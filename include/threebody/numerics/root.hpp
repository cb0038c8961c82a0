#pragma once

#include <cstdint>
#include <functional>
#include <numeric>

#include <boost/math/tools/toms748_solve.hpp>

#include <threebody/numerics/ieee.hpp>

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

}  // namespace threebody::numerics
