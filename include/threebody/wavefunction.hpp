#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

#include <threebody/propagate.hpp>

namespace threebody {

enum class Normalisation : unsigned char {
    /// |w|^2 + |R w'|^2 = 1 at the last radius. It stays in range behind any core.
    edge,
    /// A = 1 and B = 0 on the first step, as in Eqs. (41) and (42) and `bessel_coefficients`.
    origin,
};

/// The regular solution at a real or complex energy k^2 = 2mE, for any hyperradius R > 0.
/// `Scalar` is a real type or its std::complex. A value beyond its range throws
/// std::overflow_error.
template <class Scalar>
class Wavefunction {
public:
    using Real = numerics::real_t<Scalar>;

    Wavefunction(const Potential<Real>& potential, const Channel& channel,
                 const numerics::Plain<Real>& alpha, const Scalar& energy = Scalar(0),
                 Normalisation normalisation = Normalisation::edge)
        : propagator_(potential.grid(), channel, alpha),
          energy_(energy),
          alpha_(alpha),
          node_(channel.node()) {
        propagator_.template solve<Scalar>(
            {.values = potential.values().data(), .energy = energy, .from_origin = true}, &trace_);
        log_scale_.assign(trace_.cells + 1, Real(0));
        for (const auto& [node, log_factor] : trace_.rescalings) log_scale_[node] += log_factor;
        // Make the stored solution positive at the origin.
        const Scalar start = detail::regular_amplitude(order(), trace_.origin_q) / trace_.y[0];
        phase_ = start / modulus(start);
        if (normalisation == Normalisation::edge) {
            normalise_at_edge();
        } else {
            normalise_at_origin(modulus(start),
                                energy - Real(propagator_.weight() * potential.values()[0]));
        }
    }

    /// w(R), the combination of Bessel functions in Eq. (34).
    [[nodiscard]] Scalar w(const Real& hyperradius) const { return value(hyperradius, 0); }

    /// The hyperradial function f = sqrt(R) w, Eq. (29).
    [[nodiscard]] Scalar f(const Real& hyperradius) const { return value(hyperradius, Real(0.5)); }

    /// The Faddeev component psi(R, alpha), Eq. (30). Throws for a channel without a node index.
    [[nodiscard]] Scalar psi(const Real& hyperradius) const {
        return value(hyperradius, -2) * angular_factor(node_, alpha_);
    }

    /// R w'/w.
    [[nodiscard]] Scalar log_derivative(const Real& hyperradius) const {
        const auto [y, z] = at(hyperradius).state;
        return order() + z / y;
    }

private:
    static Real modulus(const Scalar& value) {
        using std::abs;
        return abs(value);
    }

    [[nodiscard]] const Real& order() const { return propagator_.order(); }

    // The scales are summed away from the point of normalisation, so that the huge exponent of a
    // hard core costs no digits on this side of it.
    void normalise_at_edge() {
        using std::hypot, std::log;
        const auto [y, z] = trace_.state(trace_.cells);
        Real scale = -log(hypot(modulus(y), modulus(Scalar(z + order() * y))));
        reference_ = trace_.radius[trace_.cells];
        for (std::size_t node = log_scale_.size(); node-- > 0;) {
            const Real jump = log_scale_[node];
            log_scale_[node] = scale;
            scale -= jump;
        }
    }

    void normalise_at_origin(const Real& start, const Scalar& kappa2) {
        using std::log;
        reference_ = trace_.radius[0];
        const Real log_hyperradius = log(reference_ / propagator_.stretch());
        // J_nu and I_nu begin with (kappa R / 2)^nu / Gamma(nu + 1).
        Real scale = log(start) + order() * log_hyperradius;
        if (kappa2 != Scalar(0)) {
            scale +=
                order() * log(modulus(kappa2) / 4) / 2 - boost::math::lgamma(Real(order() + 1));
            if constexpr (numerics::is_complex<Scalar>) {
                const bool modified = kappa2.imag() == 0 && kappa2.real() < 0;
                if (!modified) phase_ *= std::polar<Real>(1, order() * std::arg(kappa2) / 2);
            }
        }
        for (Real& entry : log_scale_) {
            scale += entry;
            entry = scale;
        }
    }

    [[nodiscard]] detail::Scaled<Scalar> at(const Real& hyperradius) const {
        const Real r = hyperradius * propagator_.stretch();
        numerics::require(r > 0 && numerics::is_finite(r),
                          "Wavefunction: the hyperradius must be positive and finite, not ",
                          hyperradius);
        if (r < trace_.radius[0]) {
            const Scalar q = trace_.q_near_origin(r);
            const auto regular = detail::regular_solution(order(), q);
            const Scalar y = trace_.y[0] * detail::regular_amplitude(order(), q) /
                             detail::regular_amplitude(order(), trace_.origin_q);
            return {{y, -q * y * regular.next / regular.y}, log_scale_[0]};
        }
        if (!trace_.covers(r)) {
            const auto [state, log_scale] = propagator_.beyond(trace_, energy_, r);
            return {state, log_scale + log_scale_.back()};
        }
        const std::size_t cell = trace_.cell_of(r);
        const auto [state, log_scale] =
            trace_.inside(propagator_.series(), cell, trace_.offset(cell, r));
        return {state, log_scale + log_scale_[cell]};
    }

    /// w R^power.
    [[nodiscard]] Scalar value(const Real& hyperradius, const Real& power) const {
        using std::exp, std::log;
        const auto [state, log_scale] = at(hyperradius);
        const Real size = modulus(state.y);
        if (size == 0) return state.y;
        const Real amplitude = exp(log_scale + log(size) + power * log(hyperradius) +
                                   order() * log(hyperradius * propagator_.stretch() / reference_));
        if (!numerics::is_finite(amplitude)) {
            throw std::overflow_error(numerics::text("Wavefunction: the value at R = ", hyperradius,
                                                     " overflows the number type"));
        }
        return phase_ * (state.y / size) * amplitude;
    }

    detail::Propagator<Real> propagator_;
    Scalar energy_;
    Real alpha_;
    int node_;
    detail::Trace<Scalar> trace_;
    // At a node, w = phase_ y exp(log_scale_) (r / reference_)^nu.
    Scalar phase_;
    Real reference_;
    std::vector<Real> log_scale_;
};

template <class Real, class Alpha, class Energy = Real>
Wavefunction(const Potential<Real>&, const Channel&, const Alpha&, const Energy& = Energy(0),
             Normalisation = Normalisation::edge) -> Wavefunction<detail::Solution<Real, Energy>>;

}  // namespace threebody
