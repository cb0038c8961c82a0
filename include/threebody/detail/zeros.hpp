#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include <threebody/detail/thick_zeros.hpp>
#include <threebody/detail/trace.hpp>
#include <threebody/limits.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::detail {

/// Counts and locates the zeros of a real solution. It keeps its buffers from call to call.
template <class Real>
class ZeroFinder {
public:
    /// The number of zeros in the cells from `first` to `last - 1`. A thin cell holds one exactly
    /// if its ends differ in sign, and a thick cell counts by its phase.
    std::size_t count(const Trace<Real>& trace, const Real& order, std::size_t first,
                      std::size_t last) {
        thin_cells_.resize(last - first + 1);
        thin_count_ = 0;
        thick_.clear();
        std::size_t thick_count = 0;
        for (const std::size_t cell : trace.thick) {
            if (cell < first || cell >= last) continue;
            scan(trace, first, cell);
            thick_.push_back(
                {ThickZeros<Real>(trace, order, cell), cell, thin_count_ + thick_count});
            thick_count += thick_.back().zeros.count();
            first = cell + 1;
        }
        scan(trace, first, last);
        return thin_count_ + thick_count;
    }

    /// The radii r of the zeros in the window, ascending.
    void locate(const Trace<Real>& trace, const Series<Real>& series, std::vector<Real>& radii) {
        const std::size_t zeros =
            count(trace, series.order(), trace.first_window_cell, trace.cells);
        require(zeros <= limits::poles, "log_poles: the window holds ", zeros,
                " poles, past the limit of ", limits::poles);
        radii.resize(zeros);
        for (std::size_t i = 0; i < thin_count_; i += lanes) {
            const std::size_t used = std::min(lanes, thin_count_ - i);
            as_kernel<Real>(
                [&] { store_some(&radii[i], used, refine(trace, series, &thin_cells_[i], used)); });
        }
        // Open a gap for each thick cell, from the back.
        std::size_t thin_end = thin_count_;
        std::size_t end = zeros;
        for (auto thick = thick_.rbegin(); thick != thick_.rend(); ++thick) {
            const std::size_t behind = end - thick->position - thick->zeros.count();
            if (thin_end != end) {
                std::move_backward(radii.data() + thin_end - behind, radii.data() + thin_end,
                                   radii.data() + end);
            }
            thin_end -= behind;
            end = thick->position;
            if (thick->zeros.count() > 0) thick->zeros.locate(0, thick->zeros.count(), &radii[end]);
        }
    }

private:
    using V = Lanes<Real, 4>;
    static constexpr std::size_t lanes = lane_count<V>;

    struct Thick {
        ThickZeros<Real> zeros;
        std::size_t cell;
        std::size_t position;  ///< of its first zero among all
    };

    void scan(const Trace<Real>& trace, std::size_t first, std::size_t last) {
        const Real* y = trace.y.data();
        std::size_t* cells = thin_cells_.data();
        std::size_t found = thin_count_;
        bool negative = is_negative(y[first]);
        THREEBODY_UNROLL
        for (std::size_t cell = first; cell < last; ++cell) {
            const bool next = is_negative(y[cell + 1]);
            cells[found] = cell;
            found += negative != next ? 1U : 0U;
            negative = next;
        }
        thin_count_ = found;
    }

    /// The zeros of `used` thin cells, one on each lane.
    static V refine(const Trace<Real>& trace, const Series<Real>& series, const std::size_t* cells,
                    std::size_t used) {
        using std::abs;
        const auto pick = [&](const Buffer<Real>& values, std::size_t ahead) {
            return pick_lanes<V>(values.data() + ahead, cells, used);
        };
        const V zero(Real(0));
        const V one(Real(1));
        const V from = pick(trace.radius, 0);
        const V length = pick(trace.radius, 1) - from;
        const V x = length / from;
        const V qx = pick(trace.q, 0) * x;
        const V phase2 = qx * x;
        // Flip the sign so that y falls through zero.
        const V y = pick(trace.y, 0);
        const V z = pick(trace.z, 0);
        const V tiny(std::numeric_limits<Real>::min());
        const State<V> start{abs(y), if_less(pick(trace.y, 1), y, z, V(-z))};

        const std::size_t terms = series.terms(largest(x), largest(V(abs(phase2))));
        std::array<V, Series<Real>::max_terms> b;
        b[0] = start.y;
        const V end = series
                          .expand(
                              start, x, [&](const V& v) { return V(qx * v); }, terms,
                              [&](std::size_t n, const V& value) { b[n] = value; })
                          .y;

        const V power = V(Real(series.order() + Real(0.5))) * x;
        const V bend = larger(phase2, zero) * V(Real(Real(1) / 3));
        V low = zero;
        V high = one;
        V s = start.y / (start.y + abs(end) + tiny);
        for (int iteration = 0; iteration < 2 * e_folds<Real>; ++iteration) {
            V value = b[terms - 1];
            V slope = zero;
            for (std::size_t n = terms - 1; n-- > 0;) {
                slope = mad(slope, s, value);
                value = mad(value, s, b[n]);
            }
            low = if_less(zero, value, s, low);
            high = if_less(value, zero, s, high);
            // Newton's step for f = y R^(nu + 1/2), which has no curvature at its zero and so
            // converges cubically. `bend` turns the tangent of a sine wave back into its angle.
            const V ratio = mad(x, s, one);
            const V top = value * ratio;
            const V bottom = mad(slope, ratio, V(power * value));
            const V newton = s - top * bottom / (mad(bottom, bottom, V(bend * top * top)) + tiny);
            const V inside = smaller(larger(newton, low), high);
            const V miss = abs(newton - inside);
            const V error = abs(top) / (abs(bottom) + tiny);
            // Bisect where the step leaves the bracket, unless rounding alone put it outside.
            s = if_less(V(tolerance()), miss, V((low + high) * V(Real(0.5))), inside);
            if (largest(smaller(
                    error, V((high - low) * V(Real(tolerance() / Real(epsilon<Real>) / 8))))) <=
                tolerance()) {
                return mad(length, s, from);
            }
        }
        throw NotConverged("log_poles: a pole did not converge");
    }

    /// A Newton step this small leaves an error at the level of rounding.
    static Real tolerance() {
        static const Real value(std::cbrt(epsilon<Real>) / 2);
        return value;
    }

    Buffer<std::size_t> thin_cells_;
    std::size_t thin_count_ = 0;
    std::vector<Thick> thick_;
};

/// Turns radii r into ln R.
template <class Real>
void to_log_hyperradii(std::vector<Real>& radii, const Real& stretch) {
    using std::log;
    using V = Lanes<Real>;
    const V shift(Real(log(stretch)));
    transform_lanes(
        radii.size(), radii.data(), [&](const V& r) { return V(log(r) - shift); }, radii.data());
}

}  // namespace threebody::detail
