#pragma once

#include <cstdint>
#include <numeric>

#include <boost/math/tools/toms748_solve.hpp>

namespace threebody::faddeev::detail {

/// The zero of a function that changes its sign in a bracket, to rounding.
template <class Function>
[[nodiscard]] double root(Function function, double low, double high) {
    std::uintmax_t steps = 200;
    const auto [left, right] = boost::math::tools::toms748_solve(
        function, low, high, boost::math::tools::eps_tolerance<double>(), steps);
    return std::midpoint(left, right);
}

}  // namespace threebody::faddeev::detail
