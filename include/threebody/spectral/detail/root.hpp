#pragma once

#include <cstdint>
#include <functional>

#include <boost/math/tools/toms748_solve.hpp>

namespace threebody::spectral::detail {

/// A zero of a function whose signs differ at the two ends, to nearly full precision.
[[nodiscard]] inline double root(const std::function<double(double)>& function, double low,
                                 double high) {
    // The bracket at least halves in every four evaluations, so this is never reached.
    std::uintmax_t evaluations = 10'000;
    const auto [left, right] = boost::math::tools::toms748_solve(
        function, low, high, boost::math::tools::eps_tolerance<double>(48), evaluations);
    return (left + right) / 2;
}

}  // namespace threebody::spectral::detail
