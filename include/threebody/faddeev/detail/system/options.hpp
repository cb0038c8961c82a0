#pragma once

#include <algorithm>

#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/numerics/checks.hpp>

namespace threebody::faddeev::detail {

/// The options, with a tolerance no looser than the error estimates need.
[[nodiscard]] inline TrimerOptions validated(TrimerOptions options) {
    using numerics::require;
    constexpr double loosest = 1e-3;
    require(options.tolerance >= 1e-10 && options.tolerance <= 0.1,
            "trimers: the tolerance must lie in [1e-10, 0.1]");
    require(options.states >= 1 && options.states <= TrimerOptions::max_states,
            "trimers: the number of states must lie between 1 and the limit of ",
            TrimerOptions::max_states);
    const int l_max = options.l_max.value_or(0);
    require(l_max >= 0 && l_max <= TrimerOptions::max_l && l_max % 2 == 0,
            "trimers: l_max must be even, from 0 to the limit of ", TrimerOptions::max_l);
    require(!options.l_max || options.method != Method::perimetric,
            "trimers: the perimetric mesh has all pair waves, so it takes no l_max");
    options.tolerance = std::min(options.tolerance, loosest);
    return options;
}

}  // namespace threebody::faddeev::detail
