#pragma once

#include <threebody/numerics/scalar.hpp>

namespace threebody::numerics {

template <class Real = double>
struct Bracket {
    Real low;
    Real high;
};

/// Narrows a bracket of the point from which `is_above` holds, to this width or to neighbouring
/// numbers. This is for a count, or for a root that may lie outside the bracket: the ends are never
/// tried, and such a search stops at one of them.
template <class Real = double, class Predicate>
[[nodiscard]] Bracket<Real> bisect(Predicate is_above, Bracket<Real> bracket,
                                   const Plain<Real>& width = 0) {
    while (bracket.high - bracket.low > width) {
        const Real middle = bracket.low / 2 + bracket.high / 2;
        if (middle <= bracket.low || middle >= bracket.high) break;
        (is_above(middle) ? bracket.high : bracket.low) = middle;
    }
    return bracket;
}

}  // namespace threebody::numerics
