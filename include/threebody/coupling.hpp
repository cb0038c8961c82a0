#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include <threebody/channel.hpp>
#include <threebody/detail/propagator.hpp>
#include <threebody/detail/zeros.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/potential.hpp>
#include <threebody/window.hpp>

namespace threebody {

/// The delta-shell coupling of Eq. (51), H(R*, alpha) = (2 sin^2(alpha) / c) (nu - R w'/w), where w
/// is the regular solution at zero energy. For c = 0 it is the finite limit, which has no poles.
/// The constructor propagates once; all members are const and safe to call from several threads.
template <class Real>
class Coupling {
public:
    /// Throws std::invalid_argument unless alpha lies in (0, pi/2], and past the `limits`.
    Coupling(const Potential<Real>& potential, const Channel& channel,
             const numerics::Plain<Real>& alpha)
        : propagator_(potential.grid(), without_zero_weight(channel), alpha) {
        const Real factor = channel.weight() == 0 ? vanishing_weight(potential) : Real(1);
        scale_ = -1 / propagator_.in_pair_units(Real(propagator_.weight() * factor));
        propagator_.template solve<Real>({.values = potential.values().data(), .factor = factor},
                                         &trace_);
    }

    /// H at a cutoff hyperradius R* > 0, inside the window or not.
    Real operator()(const Real& cutoff) const {
        const auto [y, z] = state(pair_radius(cutoff));
        return scale_ * z / y;
    }

    /// H at many cutoffs, on SIMD lanes and threads. Ascending cutoffs are fastest.
    [[nodiscard]] std::vector<Real> operator()(std::span<const Real> cutoffs) const {
        std::vector<Real> values(cutoffs.size());
        numerics::parallel_blocks(cutoffs.size(), 4096, [&](std::size_t begin, std::size_t end) {
            std::size_t cell = 0;
            for (std::size_t i = begin; i < end; i += lanes) {
                evaluate(cutoffs.subspan(i, std::min(lanes, end - i)), cell, &values[i]);
            }
        });
        return values;
    }

    /// ln R* from the first transition radius to the last.
    [[nodiscard]] Window<Real> window() const {
        return log_window(propagator_.grid(), propagator_.stretch());
    }

    /// ln R* of every pole in the window, ascending and accurate to rounding.
    /// Throws std::invalid_argument if there are more than `limits::poles`.
    [[nodiscard]] std::vector<Real> log_poles() const {
        std::vector<Real> poles;
        detail::ZeroFinder<Real>().locate(trace_, propagator_.series(), poles);
        detail::to_log_hyperradii(poles, propagator_.stretch());
        return poles;
    }

    /// The number of poles in the window, without locating them.
    [[nodiscard]] std::size_t pole_count() const {
        return count_zeros(trace_.first_window_cell, trace_.cells);
    }

    /// The number of poles inside the first step.
    [[nodiscard]] std::size_t poles_below_window() const {
        return trace_.origin_zeros + count_zeros(0, trace_.first_window_cell);
    }

private:
    using V = numerics::Lanes<Real>;
    static constexpr std::size_t lanes = numerics::lane_count<V>;

    // H is analytic in c, and z keeps its relative accuracy for any c. So a weight whose second
    // order lies far below rounding gives the limit c -> 0.
    static Channel without_zero_weight(const Channel& channel) {
        return channel.weight() == 0 ? Channel(channel.order(), 1) : channel;
    }

    [[nodiscard]] Real vanishing_weight(const Potential<Real>& potential) const {
        Real deepest = 1;
        for (std::size_t i = 0; i < potential.size(); ++i) {
            const Real& r = potential.grid()[i];
            deepest = std::max(deepest, numerics::size_of(Real(potential.values()[i] * r * r)));
        }
        const Real weight =
            Real(numerics::epsilon<Real> / 1024) / propagator_.in_pair_units(deepest);
        numerics::require(weight >= 4 * std::numeric_limits<Real>::min(),
                          "Coupling: U R^2 is too large for the number type");
        return weight;
    }

    [[nodiscard]] Real pair_radius(const Real& cutoff) const {
        const Real r = cutoff * propagator_.stretch();
        numerics::require(r > 0 && numerics::is_finite(r),
                          "Coupling: the cutoff R* must be positive and finite, not ", cutoff);
        return r;
    }

    [[nodiscard]] std::size_t count_zeros(std::size_t first, std::size_t last) const {
        return detail::ZeroFinder<Real>().count(trace_, propagator_.order(), first, last);
    }

    [[nodiscard]] detail::State<Real> state(const Real& r) const {
        if (trace_.covers(r)) {
            const std::size_t cell = trace_.cell_of(r);
            return trace_.inside(propagator_.series(), cell, trace_.offset(cell, r)).state;
        }
        if (r >= trace_.radius[0]) return propagator_.beyond(trace_, Real(0), r).state;
        const Real q = trace_.q_near_origin(r);
        const auto regular = detail::regular_solution(propagator_.order(), q);
        return {regular.y, -q * regular.next};
    }

    /// H at up to one cutoff a lane. `cell` carries the last cell found to the next call.
    void evaluate(std::span<const Real> cutoffs, std::size_t& cell, Real* values) const {
        using numerics::load, numerics::largest, std::abs;
        std::array<Real, lanes> y{};
        std::array<Real, lanes> z{};
        std::array<Real, lanes> q{};
        std::array<Real, lanes> x{};
        y.fill(1);
        for (std::size_t i = 0; i < cutoffs.size(); ++i) {
            const Real r = pair_radius(cutoffs[i]);
            if (trace_.covers(r)) {
                cell = trace_.cell_of(r, cell);
                const Real offset = trace_.offset(cell, r);
                if (trace_.is_thin(trace_.phase_squared(cell, offset))) {
                    y[i] = trace_.y[cell];
                    z[i] = trace_.z[cell];
                    q[i] = trace_.q[cell];
                    x[i] = offset;
                    continue;
                }
            }
            // Beyond the series: the lane gets its final state and a cell of no width.
            const detail::State<Real> found = state(r);
            y[i] = found.y;
            z[i] = found.z;
        }
        const V qs = load<V>(q.data());
        const V xs = load<V>(x.data());
        const auto& series = propagator_.series();
        const std::size_t terms = series.terms(largest(xs), largest(V(abs(qs) * xs * xs)));
        const auto end = series.advance({load<V>(y.data()), load<V>(z.data())}, qs, xs, terms);
        numerics::store_some(values, cutoffs.size(), V(V(scale_) * end.z / end.y));
    }

    detail::Propagator<Real> propagator_;
    detail::Trace<Real> trace_;
    Real scale_;  ///< -2 sin^2(alpha) / c
};

}  // namespace threebody
