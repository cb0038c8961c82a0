#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <boost/math/constants/constants.hpp>

#include <threebody/channel.hpp>
#include <threebody/potential.hpp>

namespace threebody {

/// The WKB phase that the window needs for a number of poles, sqrt((P pi)^2 + (nu L)^2).
template <class Real>
[[nodiscard]] Real phase_for_poles(const Grid<Real>& grid, const Channel& channel,
                                   const Real& poles) {
    using std::hypot;
    numerics::require(poles > 0 && poles <= Real(limits::poles),
                      "displacement: the pole count must lie in (0, ", limits::poles, "], not ",
                      poles);
    return hypot(Real(poles * boost::math::constants::pi<Real>()),
                 Real(Real(channel.order()) * grid.log_range()));
}

/// The displacement s for which exp(8 s) U has about `poles` poles in its window:
///     s = ln( sqrt((P pi)^2 + (nu L)^2) / Phi ) / 4,   Phi = sum_(i>=2) sqrt(-c u_i) (R_i -
///     R_(i-1)),
/// with L the length of the window in ln R. The paper asks for the s that gives exactly P poles,
/// but a whole range does; this one is unique and smooth. Only attractive steps count, and it
/// throws if the window has none.
template <class Real>
[[nodiscard]] Real displacement(const Potential<Real>& potential, const Channel& channel,
                                const numerics::Plain<Real>& alpha,
                                const numerics::Plain<Real>& poles = 100) {
    using std::log, std::sqrt;
    const Grid<Real>& r = potential.grid();
    const Real weight = channel.weight<Real>();
    Real phase = 0;
    for (std::size_t i = 1; i < r.size(); ++i) {
        phase += sqrt(std::max<Real>(0, -weight * potential.values()[i])) * (r[i] - r[i - 1]);
    }
    phase /= stretch(alpha);
    numerics::require(phase > 0, "displacement: no step of the window attracts in this channel");
    return log(phase_for_poles(r, channel, poles) / phase) / 4;
}

}  // namespace threebody
