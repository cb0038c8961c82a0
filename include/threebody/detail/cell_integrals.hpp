#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

#include <threebody/detail/jet.hpp>
#include <threebody/detail/origin.hpp>
#include <threebody/detail/trace.hpp>

namespace threebody::detail {

/// A stretch of a solution, in units in which w = y at its far end.
template <class V>
struct Segment {
    V integral;  ///< of w^2 r dr
    V carry;     ///< turns an integral in the units of the near end into these
};

/// The integrals of w^2 r dr over the cells of a trace, from which the derivatives of its zeros
/// follow.
template <class Real>
class CellIntegrals {
public:
    CellIntegrals(const Trace<Real>& trace, const Series<Real>& series)
        : trace_(&trace), series_(series) {
        binomial_[0] = 1;
        for (std::size_t n = 1; n < binomial_.size(); ++n) {
            binomial_[n] = -binomial_[n - 1] * (2 * order() + Real(n - 1)) / Real(n);
        }
    }

    /// From the origin to node 0: r^2 (J_nu^2 - J_(nu-1) J_(nu+1)) / 2, which does not cancel.
    [[nodiscard]] Real origin() const {
        const Real& q = trace_->origin_q;
        const auto [y, next, zeros] = regular_solution(order(), q);
        const Real scale = trace_->radius[0] * (size_of(trace_->y[0]) + size_of(trace_->z[0])) /
                           (size_of(y) + size_of(Real(q * next)));
        return (y * (y - 2 * order() * next) + q * next * next) * scale * scale / 2;
    }

    /// Each whole cell, on the scale of the node that ends it.
    void cells(Real* integrals, Real* carries) const {
        using std::exp;
        const Trace<Real>& t = *trace_;
        constexpr std::size_t run = 16 * lanes;
        for (std::size_t first = 0; first < t.cells; first += run) {
            as_kernel<Real>([&] {
                thin_cells(first, std::min(run, t.cells - first), &integrals[first],
                           &carries[first]);
            });
        }
        // Where the scale jumps, which includes every thick cell, the two ends do not compare.
        for (auto jump = t.rescalings.begin(); jump != t.rescalings.end();) {
            const std::size_t node = jump->node;
            Real log_factor = 0;
            for (; jump != t.rescalings.end() && jump->node == node; ++jump)
                log_factor += jump->log_factor;
            if (node == 0) continue;
            const Real x = t.width(node - 1);
            Segment<Real> segment{};
            if (t.is_thin(t.phase_squared(node - 1, x))) {
                segment = thin(t.state(node - 1), t.q[node - 1], x, t.radius[node - 1]).first;
                segment = {segment.integral * exp(-2 * log_factor),
                           segment.carry * exp(-2 * log_factor)};
            } else {
                segment = thick(node - 1, x, {t.state(node), log_factor});
            }
            integrals[node - 1] = segment.integral;
            carries[node - 1] = segment.carry;
        }
    }

    /// From the start of each zero's cell up to the zero, in units in which r w' = 1 there.
    void up_to_zeros(std::span<const std::size_t> cells, std::span<const Real> radii,
                     Segment<Real>* segments) const {
        const Trace<Real>& t = *trace_;
        for (std::size_t first = 0; first < cells.size(); first += lanes) {
            const std::size_t used = std::min(lanes, cells.size() - first);
            const auto pick = [&](const Buffer<Real>& values) {
                return pick_lanes<V>(values.data(), &cells[first], used);
            };
            const V from = pick(t.radius);
            const V q = pick(t.q);
            const V x = (load_some<V>(&radii[first], used) - from) / from;
            const auto [segment, slope] =
                as_kernel<Real>([&] { return thin<V>({pick(t.y), pick(t.z)}, q, x, from); });
            const auto integral = unpack<Real>(V(segment.integral / (slope * slope)));
            const auto carry = unpack<Real>(V(segment.carry / (slope * slope)));
            for (std::size_t i = 0; i < used; ++i) {
                const std::size_t cell = cells[first + i];
                const Real offset = t.offset(cell, radii[first + i]);
                segments[first + i] = t.is_thin(t.phase_squared(cell, offset))
                                          ? Segment<Real>{integral[i], carry[i]}
                                          : thick_up_to_zero(cell, offset);
            }
        }
    }

private:
    using V = Lanes<Real>;
    static constexpr std::size_t lanes = lane_count<V>;

    [[nodiscard]] const Real& order() const { return series_.order(); }

    /// (1 + x)^(-2 nu) for a thin cell.
    template <class T>
    [[nodiscard]] THREEBODY_INLINE T power(const T& x, std::size_t terms) const {
        T sum(binomial_[terms - 1]);
        for (std::size_t n = terms - 1; n-- > 0;) sum = mad(sum, x, T(binomial_[n]));
        return sum;
    }

    /// The largest width and squared phase that the series has to cover.
    template <class T>
    struct Reach {
        T width = T(Real(0));
        T phase2 = T(Real(0));

        /// Returns x, or no width for the lanes that are not thin.
        THREEBODY_INLINE T admit(const T& q, const T& x) {
            using std::abs;
            const T thin =
                if_less(T(Trace<Real>::thin_phase_squared()), T(abs(q) * x * x), T(Real(0)), x);
            width = larger(width, thin);
            phase2 = larger(phase2, T(abs(q) * thin * thin));
            return thin;
        }
    };

    /// The derivative by q starts two orders later than the solution.
    template <class T>
    [[nodiscard]] std::size_t terms_for(const Reach<T>& reach) const {
        return std::min(series_.terms(largest(reach.width), largest(reach.phase2)) + 2,
                        Series<Real>::max_terms);
    }

    /// Lommel's integral is the difference of this between the ends, over 2 kappa^2.
    template <class T>
    [[nodiscard]] THREEBODY_INLINE T lommel(const State<T>& s, const T& q) const {
        return mad(s.z, mad(T(Real(2 * order())), s.y, s.z), T(q * s.y * s.y));
    }

    /// Lommel's closed form where it keeps two thirds of the digits, and the series elsewhere.
    void thin_cells(std::size_t first, std::size_t count, Real* integrals, Real* carries) const {
        using std::abs;
        const Trace<Real>& t = *trace_;
        // The carries hold the widths at first.
        Reach<V> reach;
        for_lanes<V>(count, [&](std::size_t i, std::size_t left) {
            const V from = load_some<V>(&t.radius[first + i], left);
            const V x = (load_some<V>(&t.radius[first + i + 1], left) - from) / from;
            store_some(carries + i, left, reach.admit(load_some<V>(&t.q[first + i], left), x));
        });
        const std::size_t terms = terms_for(reach);
        const std::size_t power_terms = series_.terms(largest(reach.width), 0);
        const V least(Real(std::cbrt(epsilon<Real>)));
        for_lanes<V>(count, [&](std::size_t i, std::size_t left) {
            const auto at = [&](const Buffer<Real>& values, std::size_t ahead) {
                return load_some<V>(&values[first + i + ahead], left);
            };
            const V x = load_some<V>(carries + i, left);
            const V q = at(t.q, 0);
            const V from = at(t.radius, 0);
            const State<V> start{at(t.y, 0), at(t.z, 0)};
            const V carry = power(x, power_terms);
            const V ratio = x + V(Real(1));
            const V difference =
                lommel<V>({at(t.y, 1), at(t.z, 1)}, q * ratio * ratio) - carry * lommel(start, q);
            // The smallest normal number rules out q = 0, and a difference that has underflowed.
            const V noise = mad(least, lommel<V>({abs(start.y), abs(start.z)}, abs(q)),
                                V(std::numeric_limits<Real>::min()));
            const bool accurate = largest(V(noise - abs(difference))) < 0;
            store_some(integrals + i, left,
                       accurate ? V(difference / (q + q) * from * from)
                                : by_series(start, q, x, from, terms).first);
            store_some(carries + i, left, carry);
        });
    }

    /// The integral is the Wronskian of the solution with its derivative by q. Also returns z.
    template <class T>
    [[nodiscard]] std::pair<T, T> by_series(const State<T>& start, const T& q, const T& x,
                                            const T& from, std::size_t terms) const {
        using Dual = Jet<T, 2>;
        const T zero(Real(0));
        const T qx = q * x;
        const auto [y, z] = series_.expand(
            State<Dual>{{start.y, zero}, {start.z, zero}}, x,
            [&](const Dual& v) { return Dual{T(qx * v[0]), mad(qx, v[1], T(x * v[0]))}; }, terms,
            [](std::size_t, const Dual&) {});
        return {(z[0] * y[1] - y[0] * z[1]) * from * from, z[0]};
    }

    /// A thin stretch on its own, and z at its end.
    template <class T>
    [[nodiscard]] std::pair<Segment<T>, T> thin(const State<T>& start, const T& q, const T& width,
                                                const T& from) const {
        Reach<T> reach;
        const T x = reach.admit(q, width);
        const std::size_t terms = terms_for(reach);
        const auto [integral, slope] = by_series(start, q, x, from, terms);
        return {{integral, power(x, terms)}, slope};
    }

    [[nodiscard]] Segment<Real> thick(std::size_t cell, const Real& x,
                                      const Scaled<Real>& end) const {
        using std::exp, std::log, std::sqrt;
        const Real& q = trace_->q[cell];
        const Real& from = trace_->radius[cell];
        const Real ratio = 1 + x;
        const Real carry = exp(-2 * (order() * log(ratio) + end.log_scale));
        // Lommel's form cancels in a very high barrier, where f is a plain exponential instead.
        const Real root = sqrt(size_of(q)) * ratio;
        if (q < 0 && end.log_scale > Real(e_folds<Real>) &&
            root * root * root * Real(epsilon<Real>) > order() * order() + 1) {
            return {end.state.y * end.state.y * from * from * ratio * ratio / (2 * root), carry};
        }
        const Real difference =
            lommel(end.state, Real(q * ratio * ratio)) - carry * lommel(trace_->state(cell), q);
        return {difference / (2 * q) * from * from, carry};
    }

    [[nodiscard]] Segment<Real> thick_up_to_zero(std::size_t cell, const Real& x) const {
        const Scaled<Real> end = trace_->inside(series_, cell, x);
        const Segment<Real> segment = thick(cell, x, end);
        const Real slope2 = end.state.z * end.state.z;
        return {segment.integral / slope2, segment.carry / slope2};
    }

    const Trace<Real>* trace_;
    Series<Real> series_;
    std::array<Real, Series<Real>::max_terms> binomial_;
};

}  // namespace threebody::detail
