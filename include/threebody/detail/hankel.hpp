#pragma once

#include <algorithm>
#include <cmath>

#include <threebody/detail/series.hpp>
#include <threebody/numerics/scalar.hpp>

// Where sqrt(|q|) is large, Hankel's expansion (DLMF 10.17, 10.40) crosses any phase at a fixed
// cost. It writes f = sqrt(R) w through a free wave g, with g'' = -(q / R^2) g:
//     (f, R f') = T(q) (g, R g'),   det T = 1.
// T has only even powers of the momentum, so one real formula serves J, Y, I and K.

namespace threebody::detail {

/// The least sqrt(|q|) at which the expansion reaches rounding without cancellation.
template <class Real>
[[nodiscard]] Real hankel_threshold(const Real& order) {
    return std::max<Real>(Real(0.6 * e_folds<Real> + 3), order * order);
}

/// T(q).
template <class Scalar>
[[nodiscard]] Transfer<Scalar> hankel_matrix(const real_t<Scalar>& order, const Scalar& q) {
    using Real = real_t<Scalar>;
    const Real mu = 4 * order * order;
    const Scalar inverse = Real(1) / q;
    const auto& inverses = reciprocals<Real, Series<Real>::max_terms + 1>();
    const auto ratio = [&](int k) {
        return Real((mu - (2 * k - 1) * (2 * k - 1)) * inverses[static_cast<std::size_t>(k)] / 8);
    };
    Scalar even(1);
    Scalar odd(ratio(1));
    Transfer<Scalar> t{even, odd, Scalar(-odd), Scalar(-odd)};
    // The terms fall until k is about 2 sqrt(|q|), which the threshold puts beyond this loop.
    for (int k = 2; k < e_folds<Real> + 4 && size_of(even) > Real(epsilon<Real> / 16); k += 2) {
        even = -ratio(k) * inverse * odd;
        odd = ratio(k + 1) * even;
        t = {t.yy + even, t.yz + odd, t.zy - Real(k) * even - odd, t.zz - Real(k + 1) * odd};
    }
    return {t.yy, t.yz * inverse, t.zy, t.yy + t.zz * inverse};
}

/// (g, R g') for a given state, up to the factor R^(nu + 1/2).
template <class Scalar>
[[nodiscard]] State<Scalar> free_wave(const real_t<Scalar>& order, const Transfer<Scalar>& t,
                                      const State<Scalar>& state) {
    const real_t<Scalar> power = order + real_t<Scalar>(0.5);
    const Scalar slope = state.z + power * state.y;
    return {t.zz * state.y - t.yz * slope, t.yy * slope - t.zy * state.y};
}

/// A state whose true value is `state` times exp(log_scale).
template <class Scalar>
struct Scaled {
    State<Scalar> state;
    real_t<Scalar> log_scale;
};

/// cos(phase) and sin(phase) / sqrt(q) for the phase sqrt(q) x, without their growth.
template <class Scalar>
[[nodiscard]] Scaled<Scalar> cosine_and_sine(const Scalar& q, const real_t<Scalar>& x) {
    using Real = real_t<Scalar>;
    using std::abs, std::cos, std::expm1, std::sin, std::sqrt;
    if constexpr (is_complex<Scalar>) {
        const Scalar principal = sqrt(q);
        const Scalar root = principal.imag() < 0 ? -principal : principal;
        const Real turn = root.real() * x;
        const Real growth = root.imag() * x;
        const Real odd = -expm1(-2 * growth) / 2;
        const Real even = 1 - odd;
        return {{Scalar(cos(turn) * even, -sin(turn) * odd),
                 Scalar(sin(turn) * even, cos(turn) * odd) / root},
                growth};
    } else {
        const Real root = sqrt(abs(q));
        const Real phase = root * x;
        if (q > 0) return {{cos(phase), sin(phase) / root}, 0};
        const Real odd = -expm1(-2 * phase) / 2;
        return {{1 - odd, odd / root}, phase};
    }
}

/// The state at R (1 + x), from the state and q at R.
template <class Scalar>
[[nodiscard]] Scaled<Scalar> hankel_advance(const real_t<Scalar>& order, const State<Scalar>& start,
                                            const Scalar& q, const real_t<Scalar>& x) {
    using Real = real_t<Scalar>;
    using std::log;
    const Real ratio = 1 + x;
    const Real power = order + Real(0.5);
    const auto [wave, growth] = cosine_and_sine(q, x);
    const Transfer<Scalar> free{wave.y, wave.z, Scalar(-ratio * (q * wave.z)),
                                Scalar(ratio * wave.y)};
    const State<Scalar> end = hankel_matrix<Scalar>(order, q * ratio * ratio) *
                              (free * free_wave(order, hankel_matrix(order, q), start));
    return {{end.y, end.z - power * end.y}, growth - power * log(ratio)};
}

}  // namespace threebody::detail
