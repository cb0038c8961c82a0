#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/bessel.hpp>

#include <threebody/channel.hpp>
#include <threebody/potential.hpp>

// The paper's own method, on Boost.Math. It gives the coefficients A and B, and it is the
// independent path against which the propagator is tested.

namespace threebody {

/// The coefficients of Eq. (34) on one step. With kappa^2 = k^2 - c u, they multiply
///  - J_nu(kappa R) and Y_nu(kappa R) where kappa^2 > 0,
///  - I_nu(|kappa| R) and K_nu(|kappa| R) where kappa^2 < 0,
///  - R^nu and R^-nu where kappa^2 = 0 (1 and ln R if nu = 0).
template <class Real>
struct BesselCoefficients {
    Real a;
    Real b;
};

/// A 2x2 matrix that acts on (A, B), by rows.
template <class Real>
using TransferMatrix = std::array<std::array<Real, 2>, 2>;

/// The two solutions on a step and their derivatives R d/dR, at one hyperradius.
template <class Real>
struct BesselBasis {
    Real regular;
    Real irregular;
    Real regular_slope;
    Real irregular_slope;
    Real wronskian;  ///< regular * irregular_slope - irregular * regular_slope, in closed form

    /// The coefficients of the solution that has this w and R w' here.
    [[nodiscard]] BesselCoefficients<Real> match(const Real& w, const Real& slope) const {
        return {(w * irregular_slope - slope * irregular) / wronskian,
                (slope * regular - w * regular_slope) / wronskian};
    }
};

/// Boost throws std::overflow_error where a function leaves the range of `Real`.
template <class Real>
[[nodiscard]] BesselBasis<Real> bessel_basis(const Real& order, const Real& kappa2,
                                             const Real& hyperradius) {
    namespace math = boost::math;
    using std::abs, std::log, std::pow, std::sqrt;
    if (kappa2 == 0) {
        if (order == 0) return {1, log(hyperradius), 0, 1, 1};
        const Real power = pow(hyperradius, order);
        return {power, 1 / power, order * power, -order / power, -2 * order};
    }
    const Real x = sqrt(abs(kappa2)) * hyperradius;
    const Real next = order + 1;
    if (kappa2 > 0) {
        const Real j = math::cyl_bessel_j(order, x);
        const Real y = math::cyl_neumann(order, x);
        return {j, y, order * j - x * math::cyl_bessel_j(next, x),
                order * y - x * math::cyl_neumann(next, x), 1 / math::constants::half_pi<Real>()};
    }
    const Real i = math::cyl_bessel_i(order, x);
    const Real k = math::cyl_bessel_k(order, x);
    return {i, k, order * i + x * math::cyl_bessel_i(next, x),
            order * k - x * math::cyl_bessel_k(next, x), -1};
}

/// The matrix T of Eqs. (37)-(40), which carries (A, B) from the step with the value `inner` to the
/// one with the value `outer`, across their common hyperradius. `energy` is k^2.
template <class Real>
[[nodiscard]] TransferMatrix<Real> transfer_matrix(const Channel& channel, const Real& hyperradius,
                                                   const numerics::Plain<Real>& inner,
                                                   const numerics::Plain<Real>& outer,
                                                   const numerics::Plain<Real>& energy = 0) {
    numerics::require(hyperradius > 0, "transfer_matrix: the hyperradius must be positive");
    const Real order(channel.order());
    const Real weight = channel.weight<Real>();
    const auto from = bessel_basis<Real>(order, energy - weight * inner, hyperradius);
    const auto to = bessel_basis<Real>(order, energy - weight * outer, hyperradius);
    const auto first = to.match(from.regular, from.regular_slope);
    const auto second = to.match(from.irregular, from.irregular_slope);
    return {{{first.a, second.a}, {first.b, second.b}}};
}

/// A and B of Eqs. (41) and (42) on every step, starting from (1, 0), and last on the free region
/// beyond the potential. Throws std::overflow_error where they leave the range of `Real`, as behind
/// a hard core; `Wavefunction` has no such limit.
template <class Real>
[[nodiscard]] std::vector<BesselCoefficients<Real>> bessel_coefficients(
    const Potential<Real>& potential, const Channel& channel, const numerics::Plain<Real>& alpha,
    const numerics::Plain<Real>& energy = 0) {
    numerics::require(numerics::is_finite(energy),
                      "bessel_coefficients: the energy must be finite");
    const Real ratio = stretch(alpha);
    const auto u = potential.values();
    std::vector<BesselCoefficients<Real>> result{{1, 0}};
    result.reserve(u.size() + 1);
    for (std::size_t i = 0; i < u.size(); ++i) {
        const auto t = transfer_matrix<Real>(channel, potential.grid()[i] / ratio, u[i],
                                             i + 1 < u.size() ? u[i + 1] : Real(0), energy);
        const auto [a, b] = result.back();
        result.push_back({t[0][0] * a + t[0][1] * b, t[1][0] * a + t[1][1] * b});
        if (!numerics::is_finite(result.back().a) || !numerics::is_finite(result.back().b)) {
            throw std::overflow_error(
                numerics::text("bessel_coefficients: overflow after step ", i + 1));
        }
    }
    return result;
}

}  // namespace threebody
