#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <boost/math/quadrature/gauss_kronrod.hpp>

#include <threebody/numerics/lanes.hpp>
#include <threebody/spectral/model.hpp>
#include <threebody/spectral/spectrum.hpp>

// The flow equations, for plain numbers, SIMD lanes and complex steps alike. They are the
// dimensionful ones, in the units of a reference scale, at which the couplings equal the barred
// ones. A rate is a derivative with respect to ln x.
//
// `AroundOrigin` and `AroundMinimum` have the same members. A flow goes on while its
// `boundary_distance` and its `singularity_distance` are both positive.

namespace threebody::spectral::detail {

/// The symmetric flow stops where the barred u2 falls to minus this, just before the pole of the
/// propagator at -1.
inline constexpr double pole_approach = 0.95;

/// A coupling of this size has blown up.
inline constexpr double huge_coupling = 1e8;

/// In LPA, u4 has vanished at this share of its initial value.
inline constexpr double vanishing_share = 1e-6;

/// The coefficients of the flow equations at one scale: all that they need from a spectrum.
struct Coefficients {
    double scale;          ///< x, over the reference scale
    double loop;           ///< x F / 2, the factor of each loop
    double eta = 0;        ///< x^2 rho times the angular average, the factor of eta
    double regulator = 0;  ///< `regulator_weight`, if the regulator runs
};

/// The reference scale, and the unit of chi there.
struct Units {
    double scale;
    double field;
};

/// 1 - <p^2> / x over the modes below x. By parts, it is the mean of F over [0, x], over F(x).
[[nodiscard]] inline double regulator_weight(const Spectrum& spectrum, double x) {
    const auto integrand = [&](double u) { return 2 * u * spectrum.modes(x * u * u).share; };
    using Rule = boost::math::quadrature::gauss_kronrod<double, 15>;
    return Rule::integrate(integrand, 0., 1., 15, 1e-10) / spectrum.modes(x).share;
}

/// At `relative` times the reference scale, where F = `share`.
[[nodiscard]] THREEBODY_INLINE Coefficients coefficients_at(const Spectrum& spectrum,
                                                            const Model& model, const Units& units,
                                                            double relative, double share) {
    Coefficients result{relative, relative * share / (2 * units.field * units.scale)};
    if (model.scheme != Scheme::lpa_prime) return result;
    const double x = relative * units.scale;
    result.eta = model.kinematics == Kinematics::isotropic
                     ? result.loop
                     : relative * relative * spectrum.modes(x).density / units.field;
    if (model.running_regulator) result.regulator = regulator_weight(spectrum, x);
    return result;
}

/// Positive until u4 or u6 has blown up.
template <class V>
[[nodiscard]] THREEBODY_INLINE V blow_up_distance(const V& u4, const V& u6) {
    using std::abs;
    return V(huge_coupling) - larger(V(abs(u4)), V(abs(u6)));
}

/// (u2, u4, u6): [LOT] Sec. 3.1, with -180 u4^3 for the -108 u6^3 of Eq. (37).
struct AroundOrigin {
    template <class V>
    using State = std::array<V, 3>;
    static constexpr Status status_at_boundary = Status::singular;

    bool sextic;

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static State<V> state(const V& u2, const V& u4, const V& u6) {
        return {u2, u4, u6};
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE State<V> rate(const State<V>& u, const Coefficients& at) const {
        const V g = V(1.0) / (V(at.scale) + u[0]);
        const V a = u[1] * g;
        const V b = u[2] * g;
        const V weight = V(at.loop) * g;
        const V wa = weight * a;
        const V aa = a * a;
        return {-wa, weight * (V(6.0) * aa - b), V(sextic ? 30.0 : 0.0) * wa * (b - V(3.0) * aa)};
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static V boundary_distance(const State<V>& u, double scale) {
        return u[0] + V(pole_approach * scale);
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static V singularity_distance(const State<V>& u,
                                                                 const V& /*initial_u4*/) {
        return blow_up_distance(u[1], u[2]);
    }

    /// Positive only if the flow cannot end symmetric, for any spectrum. Let m = x + u2,
    /// l = -du2/dx = F u4 / 2m^2 and r = m u6 / u4^2. Since F only falls along the flow, no
    /// trajectory leaves the set 0 <= l <= L, 0 <= r <= 8 - 2 / L for an L of 4/9 or more. In it u2
    /// gains at most L x. The couplings may have the relative error `error`.
    template <class V>
    [[nodiscard]] THREEBODY_INLINE static V broken_phase_margin(const State<V>& u,
                                                                const Coefficients& at,
                                                                const V& error) {
        const V x(at.scale);
        const V safety = V(1.0) + error;
        const V bound = -u[0] / (x * safety);  // the largest L that keeps u2 negative
        const V m = x + u[0];
        const V rate_margin = bound * m * m - safety * V(at.loop / at.scale) * u[1];
        const V ratio_margin = (V(8.0) * bound - V(2.0)) * u[1] * u[1] - safety * bound * m * u[2];
        const V signs = if_less(u[2], V(0.0), u[2], u[1]);
        return smaller(smaller(V(bound - V(4.0 / 9)), signs), smaller(rate_margin, ratio_margin));
    }
};

/// (kappa, u4, u6, Z): [LOT] Eqs. (66) to (68) and (73), with the term u6 kappa' that (67) omits,
/// and 60 for the 40 of (68).
struct AroundMinimum {
    template <class V>
    using State = std::array<V, 4>;
    static constexpr Status status_at_boundary = Status::restored;

    bool sextic;

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static State<V> state(const V& kappa, const V& u4, const V& u6) {
        return {kappa, u4, u6, V(1.0)};
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE State<V> rate(const State<V>& u, const Coefficients& at) const {
        const auto& [kappa, u4, u6, z] = u;
        const V g = V(1.0) / (z * V(at.scale) + V(2.0) * kappa * u4);
        const V q = V(3.0) * u4 + V(2.0) * kappa * u6;
        const V qg = q * g;
        const V half_eta = V(2 * at.eta) * z * kappa * (qg * g) * (qg * g);
        const V weight = V(at.loop) * z * (V(1.0) - V(at.regulator) * half_eta) * g * g;
        const V drift = weight * q / u4;
        return {drift, weight * (V(2.0) * q * qg - V(5.0) * u6) + u6 * drift,
                V(sextic ? 6.0 : 0.0) * weight * qg * (V(5.0) * u6 - q * qg), -half_eta * z};
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static V boundary_distance(const State<V>& u, double /*scale*/) {
        return u[0];
    }

    template <class V>
    [[nodiscard]] THREEBODY_INLINE static V singularity_distance(const State<V>& u,
                                                                 const V& initial_u4) {
        return smaller(V(u[1] - V(vanishing_share) * initial_u4), blow_up_distance(u[1], u[2]));
    }
};

/// Calls `action` with the equations of a model.
template <class Action>
auto with_equations(const Model& model, Action action) {
    const bool sextic = model.truncation == Truncation::sextic;
    return model.scheme == Scheme::symmetric ? action(AroundOrigin{sextic})
                                             : action(AroundMinimum{sextic});
}

/// eta = -d ln Z / d ln k, from a state and its rate.
template <class V, std::size_t Size>
[[nodiscard]] V anomalous_dimension(const std::array<V, Size>& u, const std::array<V, Size>& rate) {
    return Size == 3 ? V(0.0) : V(0.0) - V(2.0) * rate.back() / u.back();
}

/// The mean squared relative error of a step. It is NaN if the step has overflowed.
template <class V, std::size_t Size>
[[nodiscard]] THREEBODY_INLINE V squared_error(const std::array<V, Size>& before,
                                               const std::array<V, Size>& after,
                                               const std::array<V, Size>& error, double scale) {
    using std::abs;
    const V floor(1e-4 * scale);  // for a coupling that passes through 0
    V sum(0.0);
    THREEBODY_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
        const V part = error[i] / (larger(V(abs(before[i])), V(abs(after[i]))) + floor);
        sum = mad(part, part, sum);
    }
    return sum * V(1.0 / Size);
}

}  // namespace threebody::spectral::detail
