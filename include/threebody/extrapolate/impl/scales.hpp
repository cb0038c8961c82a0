#pragma once

#include <algorithm>
#include <cmath>

#include <boost/math/special_functions/bessel.hpp>

#include <threebody/extrapolate/scales.hpp>
#include <threebody/numerics/bisect.hpp>

namespace threebody::extrapolate {

namespace detail {

/// The lowest eigenvalue t of the hyperradial p^2 in so many oscillator states, for the Bessel
/// order of the lowest hyperspherical harmonic. The matrix is tridiagonal, and t lies below its
/// spectrum exactly if all pivots of p^2 - t are positive (Sturm's criterion).
[[nodiscard]] inline double least_square_momentum(double order, int states) {
    const auto is_above = [&](double t) {
        double pivot = order + 1 - t;
        for (int n = 1; n < states && pivot > 0; ++n)
            pivot = 2 * n + order + 1 - t - n * (n + order) / pivot;
        return pivot <= 0;
    };
    return numerics::bisect(is_above, {0, order + 2}).low;
}

}  // namespace detail

THREEBODY_HEAVY BasisScales::BasisScales(const Nucleus& nucleus, int nmax) {
    const auto [protons, neutrons] = nucleus;
    numerics::require(std::min(protons, neutrons) >= 0 &&
                          std::max(protons, neutrons) <= Nucleus::max_nucleons &&
                          protons + neutrons >= 2 && nmax >= 0,
                      "BasisScales: it takes two nucleons or more, up to the limit of ",
                      Nucleus::max_nucleons, " of each kind, and an Nmax from 0");
    const double order = nucleus.quanta() + nmax % 2 + 1.5 * (protons + neutrons - 1) - 1;
    factor_ = boost::math::cyl_bessel_j_zero(order, 1) /
              std::sqrt(detail::least_square_momentum(order, nmax / 2 + 1));
}

}  // namespace threebody::extrapolate
