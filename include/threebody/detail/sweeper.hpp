#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include <threebody/detail/polynomial_cell.hpp>
#include <threebody/detail/trace.hpp>
#include <threebody/numerics/complex_lanes.hpp>

namespace threebody::detail {

/// q = (energy - weight u) r^2 on a step with the value u.
template <class Scalar>
struct Medium {
    Scalar energy;
    real_t<Scalar> weight;

    [[nodiscard]] Scalar kappa2(const real_t<Scalar>& value) const {
        return energy - real_t<Scalar>(weight * value);
    }
};

/// Carries a state across a tile of thin cells on SIMD lanes, and writes it into a trace.
/// Cell i runs from radii[i] to radii[i + 1], and the potential on it is values[i].
template <class Scalar>
class Sweeper {
    using Real = real_t<Scalar>;
    using Part = typename LaneArray<Scalar, 1>::Part;
    using V = typename LaneArray<Scalar, 1>::V;
    static constexpr std::size_t lanes = lane_count<Part>;
    // A lane must not overflow between two checks of its range: float allows 16 cells.
    static constexpr std::size_t depth = lanes == 1 ? 4 : std::min<std::size_t>(16, 128 / lanes);

public:
    static constexpr std::size_t tile = lanes * depth;

    /// `trace` may be null, if only the final state is wanted.
    Sweeper(const Series<Real>& series, const Medium<Scalar>& medium, Trace<Scalar>* trace)
        : series_(series), medium_(medium), trace_(trace) {}

    [[nodiscard]] const State<Scalar>& state() const { return state_; }

    void set(const State<Scalar>& state) {
        state_ = state;
        normalise(state_, 0);
    }

    /// Crosses `count <= tile` cells if they are all thin, and tells whether it did. `polynomial`
    /// is null unless they all have its width.
    bool cross(const Real* radii, const Real* values, std::size_t count,
               const PolynomialCell<Real>* polynomial) {
        if (polynomial == nullptr)
            return as_kernel<Real>([&] { return by_series(radii, values, count); });
        return as_kernel<Real>([&] { return by_polynomial(*polynomial, radii, values, count); });
    }

private:
    bool by_polynomial(const PolynomialCell<Real>& cell, const Real* radii, const Real* values,
                       std::size_t count) {
        // Here q_ holds the squared phases q x^2.
        const Real width2 = cell.width() * cell.width();
        const Medium<Scalar> scaled{medium_.energy * width2, medium_.weight * width2};
        Part size(Real(0));
        for_lanes<Part>(count, [&](std::size_t i, std::size_t left) THREEBODY_INLINE_LAMBDA {
            size = larger(size, sizes(set_q(i, scaled, load_some<Part>(radii + i, left),
                                            load_some<Part>(values + i, left))));
        });
        const Real phase2 = largest(size);
        if (!(phase2 <= max_phase * max_phase)) return false;

        const std::size_t degree = cell.degree(phase2);
        const std::size_t stride = (count + lanes - 1) / lanes;
        for (std::size_t i = 0; i < stride; ++i)
            product_[i] = cell.transfer(q_.get(i, stride), degree);
        if (count % lanes != 0) blank_beyond(count, stride);
        sweep(radii, count, stride, 1 / width2);
        return true;
    }

    bool by_series(const Real* radii, const Real* values, std::size_t count) {
        std::array<Real, tile> x;
        Part widest(Real(0));
        Part deepest(Real(0));
        for_lanes<Part>(count, [&](std::size_t i, std::size_t left) THREEBODY_INLINE_LAMBDA {
            const Part r = load_some<Part>(radii + i, left);
            const Part width = (load_some<Part>(radii + i + 1, left) - r) / r;
            store(&x[i], width);
            widest = larger(widest, width);
            deepest = larger(deepest,
                             Part(sizes(set_q(i, medium_, r, load_some<Part>(values + i, left))) *
                                  width * width));
        });
        const Real width = largest(widest);
        const Real phase2 = largest(deepest);
        if (!(width <= Real(1.01) * series_.max_width() && Trace<Scalar>::is_thin(phase2)))
            return false;

        const std::size_t terms = series_.terms(width, phase2);
        const std::size_t stride = (count + lanes - 1) / lanes;
        // A cell of no width is the identity.
        std::fill(x.data() + count, x.data() + stride * lanes, Real(0));
        for (std::size_t i = 0; i < stride; ++i) {
            product_[i] = series_.transfer(q_.get(i, stride), gather<Part>(&x[i], stride), terms);
        }
        sweep(radii, count, stride, 1);
        return true;
    }

    THREEBODY_INLINE V set_q(std::size_t i, const Medium<Scalar>& medium, const Part& r,
                             const Part& value) {
        const V kappa2 = mad(value, V(Real(-medium.weight)), broadcast<V>(medium.energy));
        const V q = r * V(r * kappa2);
        q_.put(i, q);
        return q;
    }

    /// Replaces the matrices of the cells from `count` on by the identity.
    THREEBODY_INLINE void blank_beyond(std::size_t count, std::size_t stride) {
        std::array<Real, lanes> first;
        for (std::size_t i = 0; i < lanes; ++i) first[i] = Real(i * stride);
        const Part zero(Real(0));
        for (std::size_t i = 0; i < stride; ++i) {
            const Part keep =
                if_less(load<Part>(first.data()), Part(Real(count - i)), Part(Real(1)), zero);
            const V one = Part(Part(Real(1)) - keep) * V(Real(1));
            Transfer<V>& m = product_[i];
            m = {mad(keep, m.yy, one), keep * m.yz, keep * m.zy, mad(keep, m.zz, one)};
        }
    }

    /// Lane j of product_[i] is the matrix of cell j stride + i. Each lane multiplies its own
    /// cells, so that only one product a lane is left for the serial recurrence.
    THREEBODY_INLINE void sweep(const Real* radii, std::size_t count, std::size_t stride,
                                const Real& q_unit) {
        Transfer<V> whole = product_[0];
        if (trace_ == nullptr) {
            for (std::size_t i = 1; i < stride; ++i) whole = product_[i] * whole;
        } else {
            for (std::size_t i = 1; i < stride; ++i) product_[i] = whole = product_[i] * whole;
        }
        Transfer<LaneArray<Scalar, lanes>> lane;
        lane.yy.put(0, whole.yy);
        lane.yz.put(0, whole.yz);
        lane.zy.put(0, whole.zy);
        lane.zz.put(0, whole.zz);
        State<LaneArray<Scalar, lanes>> starts;
        State<Scalar> state = state_;
        for (std::size_t j = 0; j < lanes; ++j) {
            starts.y.set(j, state.y);
            starts.z.set(j, state.z);
            state = Transfer<Scalar>{lane.yy.at(j), lane.yz.at(j), lane.zy.at(j), lane.zz.at(j)} *
                    state;
            normalise(state, std::min((j + 1) * stride, count));
        }
        state_ = state;
        if (trace_ == nullptr) return;

        trace_->reserve(tile);
        const std::size_t node = trace_->cells;
        std::copy_n(radii, count, &trace_->radius[node]);
        Scalar* q = &trace_->q[node];
        for (std::size_t i = 0; i < count; ++i) q[i] = q_unit * q_.at(i);
        const State<V> start{starts.y.get(0, 1), starts.z.get(0, 1)};
        Scalar* y = &trace_->y[node];
        Scalar* z = &trace_->z[node];
        for (std::size_t i = 0; i < stride; ++i) {
            const State<V> inner = i == 0 ? start : product_[i - 1] * start;
            scatter(y + i, stride, inner.y);
            scatter(z + i, stride, inner.z);
        }
        trace_->cells += count;
    }

    /// Keeps a state within the range of the number type. It stands `ahead` nodes past the trace.
    THREEBODY_INLINE void normalise(State<Scalar>& state, std::size_t ahead) {
        constexpr double range = std::numeric_limits<Real>::max_exponent10 < 100 ? 0x1p16 : 0x1p128;
        const Real size = size_of(state.y) + size_of(state.z);
        if (size > Real(range) || size < Real(1 / range)) [[unlikely]] {
            state = {state.y / size, state.z / size};
            if (trace_ != nullptr) trace_->rescale(ahead, size);
        }
    }

    Series<Real> series_;
    Medium<Scalar> medium_;
    Trace<Scalar>* trace_;
    State<Scalar> state_{};
    LaneArray<Scalar, tile> q_;
    std::array<Transfer<V>, depth> product_;
};

}  // namespace threebody::detail
