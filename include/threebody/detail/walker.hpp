#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include <threebody/detail/hankel.hpp>
#include <threebody/detail/origin.hpp>
#include <threebody/detail/sweeper.hpp>
#include <threebody/limits.hpp>

namespace threebody::detail {

/// Carries a solution outwards across steps of any width and depth. Runs of thin steps go straight
/// to the Sweeper; the others are first cut into thin cells and at most one thick cell.
template <class Scalar>
class Walker {
    using Real = real_t<Scalar>;

public:
    static constexpr std::size_t tile = Sweeper<Scalar>::tile;

    /// `trace` may be null, if only the final state is wanted.
    Walker(const Series<Real>& series, const Medium<Scalar>& medium, Trace<Scalar>* trace)
        : series_(series), medium_(medium), trace_(trace), sweeper_(series, medium, trace) {
        if (trace_ != nullptr) trace_->clear();
    }

    void start(const State<Scalar>& state) { sweeper_.set(state); }

    /// Crosses the first step, from the origin. If sqrt(|q|) exceeds `reach` by far, the recurrence
    /// stops at `reach` and the rest of the step becomes cells.
    void start(const Real& radius, const Real& value, const Real& reach) {
        using std::sqrt;
        const Real root = sqrt(size_of(checked_q(value, radius)));
        const Real inner = root > reach * Real(1.5) ? Real(radius * (reach / root)) : radius;
        const Scalar q = checked_q(value, inner);
        const Regular<Scalar> regular = regular_solution(series_.order(), q);
        const Real size = size_of(regular.y) + size_of(regular.next);
        sweeper_.set({regular.y / size, -q * (regular.next / size)});
        if (inner < radius) cut(inner, radius, value);
        if (trace_ == nullptr) return;
        trace_->origin_zeros = regular.zeros;
        trace_->origin_q = q;
        trace_->first_window_cell = trace_->cells + pending_;
    }

    /// Crosses `count` steps. Step i runs from radii[i] to radii[i + 1]. `polynomial` is null
    /// unless all steps have its width.
    void cross(const Real* radii, const Real* values, std::size_t count,
               const PolynomialCell<Real>* polynomial) {
        const auto swept = [&](std::size_t first, std::size_t size) {
            flush();
            return sweeper_.cross(radii + first, values + first, size, polynomial);
        };
        for (std::size_t i = 0; i < count;) {
            // Find the run of thin steps one by one only after a whole tile has failed.
            const std::size_t size = std::min(tile, count - i);
            if (pending_ == 0 && swept(i, size)) {
                i += size;
                continue;
            }
            std::size_t run = 0;
            while (run < size && is_thin(radii[i + run], radii[i + run + 1], values[i + run]))
                ++run;
            constexpr std::size_t run_worth_a_sweep = std::min<std::size_t>(tile, 12);
            if (run < run_worth_a_sweep || !swept(i, run)) {
                for (std::size_t j = i; j < i + run; ++j) push(radii[j], radii[j + 1], values[j]);
            }
            for (i += run; i < count && !is_thin(radii[i], radii[i + 1], values[i]); ++i) {
                cut(radii[i], radii[i + 1], values[i]);
            }
        }
    }

    /// The state at `radius`, the end of the last step.
    State<Scalar> finish(const Real& radius) {
        flush();
        const State<Scalar> state = sweeper_.state();
        require(is_finite(state.y) && is_finite(state.z),
                "propagate: the steps are too narrow and deep for the range of the number type");
        if (trace_ != nullptr) trace_->record(radius, Scalar(0), state);
        return state;
    }

private:
    [[nodiscard]] bool is_thin(const Real& from, const Real& to, const Real& value) const {
        const Real length = to - from;
        return length <= series_.max_width() * from &&
               size_of(medium_.kappa2(value)) * length * length <= max_phase * max_phase;
    }

    [[nodiscard]] Scalar checked_q(const Real& value, const Real& radius) const {
        const Scalar q = medium_.kappa2(value) * radius * radius;
        require(is_finite(q),
                "propagate: (k^2 - c U) R^2 overflows the number type at r = ", radius);
        return q;
    }

    void push(const Real& from, const Real& to, const Real& value) {
        radii_[pending_] = from;
        radii_[pending_ + 1] = to;
        values_[pending_] = value;
        if (++pending_ == tile) flush();
    }

    void flush() {
        if (pending_ == 0) return;
        require(sweeper_.cross(radii_.data(), values_.data(), pending_, nullptr),
                "propagate: the number type cannot resolve the steps near r = ", radii_[0]);
        pending_ = 0;
    }

    /// Cuts a step into thin cells, until the rest is better crossed as one thick cell.
    void cut(Real from, const Real& to, const Real& value) {
        using std::sqrt;
        const Real momentum = sqrt(size_of(checked_q(value, to))) / to;
        const Real threshold =
            hankel_threshold(series_.order()) * Real(is_complex<Scalar> ? 1.2 : 1);
        const Real longest = momentum * to > max_phase ? Real(max_phase / momentum) : to;
        // Near 1/epsilon, a thin cell would be narrower than the spacing of the numbers.
        const Real cells_worth_cutting = momentum * to * Real(16 * epsilon<Real>) > 1 ? 1 : 5;
        while (from < to) {
            if (momentum * from >= threshold && to - from > cells_worth_cutting * longest) {
                cross_thick(from, to, value);
                return;
            }
            require(++extra_cells_ <= limits::cells, "propagate: the steps need more than ",
                    limits::cells, " cells; the order is too high for so deep or wide a potential");
            const Real next =
                std::min<Real>(to, from + std::min<Real>(longest, series_.max_width() * from));
            push(from, next, value);
            from = next;
        }
    }

    void cross_thick(const Real& from, const Real& to, const Real& value) {
        using std::sqrt;
        const Scalar q = checked_q(value, from);
        const Real x = (to - from) / from;
        Real turning = 0;
        if constexpr (is_complex<Scalar>) {
            // Once the solution has grown by 1/epsilon, it has forgotten its phase.
            const Scalar phase = sqrt(q) * x;
            if (size_of(phase.imag()) < Real(e_folds<Real>)) turning = size_of(phase.real());
        } else if (q > 0) {
            turning = sqrt(q) * x;
        }
        const double limit = std::min(limits::phase, 0.25 / epsilon<Real>);
        require(turning <= Real(limit), "propagate: too many poles: the step that ends at r = ", to,
                " has a phase of ", turning, ", past the limit of ", limit);
        flush();
        const auto [end, growth] = hankel_advance(series_.order(), sweeper_.state(), q, x);
        if (trace_ != nullptr) trace_->record_thick(from, q, sweeper_.state(), growth);
        sweeper_.set(end);
    }

    Series<Real> series_;
    Medium<Scalar> medium_;
    Trace<Scalar>* trace_;
    Sweeper<Scalar> sweeper_;
    std::size_t extra_cells_ = 0;

    // The thin cells that wait for a sweep.
    std::size_t pending_ = 0;
    std::array<Real, tile + 1> radii_;
    std::array<Real, tile> values_;
};

}  // namespace threebody::detail
