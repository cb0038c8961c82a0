#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <boost/math/constants/constants.hpp>

#include <threebody/detail/trace.hpp>
#include <threebody/numerics/bisect.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::detail {

/// The zeros in a thick cell. There f = M sin(theta), where theta is the free phase plus a small
/// shift from Hankel's expansion, so each zero is a multiple of pi in a nearly linear function.
template <class Real>
class ThickZeros {
public:
    ThickZeros(const Trace<Real>& trace, const Real& order, std::size_t cell)
        : order_(order), from_(trace.radius[cell]), to_(trace.radius[cell + 1]) {
        using std::abs, std::atan2, std::floor, std::sqrt;
        const bool negative = is_negative(trace.y[cell]);
        const int parity = negative != is_negative(trace.y[cell + 1]) ? 1 : 0;
        const Real& q = trace.q[cell];
        root_ = sqrt(abs(q));
        length_ = root_ * trace.width(cell);
        if (q < 0) {
            if (parity == 1) find_repulsive_zero(trace, cell);
            return;
        }
        const Transfer<Real> t = hankel_matrix(order, q);
        const State<Real> g = free_wave(order, t, trace.state(cell));
        const Real cosine = t.yy * g.z / root_ - t.yz * root_ * g.y;
        offset_ =
            atan2(Real(abs(trace.y[cell])), negative ? Real(-cosine) : cosine) - shift(0).angle;
        // Round to the nearest count that agrees with the stored signs, so that a zero on the edge
        // belongs to exactly one cell.
        const Real turns = (offset_ + length_ + shift(length_).angle) / pi();
        const Real pairs = std::max<Real>(0, floor((turns + Real(0.5) - parity) / 2));
        count_ = 2 * static_cast<std::size_t>(pairs) + static_cast<std::size_t>(parity);
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    /// Writes the radii of the zeros numbered from `first` to `last - 1`.
    void locate(std::size_t first, std::size_t last, Real* radii) const {
        if (repulsive_) {
            *radii = radius(offset_);
            return;
        }
        Real d = Real(first + 1) * pi() - offset_;
        for (std::size_t zero = first; zero < last; ++zero) {
            const Real slope = solve(Real(zero + 1) * pi() - offset_, d);
            *radii++ = radius(d);
            d += pi() * slope;
        }
    }

private:
    struct Shift {
        Real angle;
        Real inverse_slope;  ///< 1 / (d theta / d sqrt(q))
    };

    static Real pi() { return boost::math::constants::pi<Real>(); }

    [[nodiscard]] Real radius(const Real& d) const {
        return std::clamp<Real>(from_ + from_ * (d / root_), from_, to_);
    }

    /// The shift where sqrt(q) has grown by d.
    [[nodiscard]] Shift shift(const Real& d) const {
        using std::atan;
        const Real root = root_ + d;
        const Transfer<Real> t = hankel_matrix<Real>(order_, root * root);
        const Real sine = t.yz * root;
        return {atan(sine / t.yy), t.yy * t.yy + sine * sine};
    }

    /// Newton's method for d + shift(d) = target. Returns the inverse slope there.
    Real solve(const Real& target, Real& d) const {
        for (int iteration = 0; iteration < 30; ++iteration) {
            d = std::max<Real>(d, 0);
            const auto [angle, inverse_slope] = shift(d);
            const Real step = (target - d - angle) * inverse_slope;
            const bool at_edge = d == 0 && step < 0;
            d += step;
            // The curvature of the shift is below (nu^2 + 1) / root^3.
            const Real root = root_ + d;
            const Real scaled = step / root / root;
            if (at_edge || scaled * scaled * (order_ * order_ + 1) < Real(epsilon<Real> / 4)) {
                return inverse_slope;
            }
        }
        throw NotConverged("log_poles: a pole did not converge");
    }

    /// A solution that enters a barrier falling steeply crosses zero once. That is rare enough for
    /// bisection.
    void find_repulsive_zero(const Trace<Real>& trace, std::size_t cell) {
        const bool negative = is_negative(trace.y[cell]);
        // The growing wave has taken over after e_folds, so the zero lies before that.
        const Real end = std::min<Real>(length_, Real(e_folds<Real>));
        const auto has_crossed = [&](const Real& phase) {
            const auto there =
                hankel_advance(order_, trace.state(cell), trace.q[cell], Real(phase / root_));
            return is_negative(there.state.y) != negative;
        };
        offset_ = bisect<Real>(has_crossed, {0, end}, end * Real(epsilon<Real> / 256)).high;
        repulsive_ = true;
        count_ = 1;
    }

    Real order_;
    Real from_;
    Real to_;
    Real root_ = 0;    ///< sqrt(|q|) at the start
    Real length_ = 0;  ///< the free phase across the cell
    Real offset_ = 0;  ///< theta - shift at the start; for a barrier, the phase up to its zero
    bool repulsive_ = false;
    std::size_t count_ = 0;
};

}  // namespace threebody::detail
