#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include <threebody/spectral/detail/step_tree.hpp>

namespace threebody::spectral::detail {

struct LaneOptions {
    double tolerance;      ///< relative, for each step
    double shortest_step;  ///< in ln x; a lane that needs a shorter one is given up
    bool phase_only;       ///< whether a lane may stop as soon as it cannot end symmetric
};

/// The end of one lane.
struct LaneResult {
    bool certain;    ///< if not, the status or the sign of `leading` is within the error
    bool stopped;    ///< at the boundary of its equations, or early by `phase_only`
    double leading;  ///< dimensionful
    double error;
};

/// Trajectories on SIMD lanes. They share their steps, which are the intervals of the flow halved
/// as often as the worst lane needs.
template <class Equations>
class LaneIntegrator {
public:
    using V = Lanes<double, 3>;
    static constexpr std::size_t width = lane_count<V>;

    /// Takes up to `width` chosen trajectories to their ends.
    LaneIntegrator(StepTree& tree, Equations equations, const LaneOptions& options,
                   std::span<const Couplings> starts, std::span<const std::size_t> chosen)
        : tree_(tree), equations_(equations), options_(options) {
        const auto lanes = [&](double Couplings::* member) {
            std::array<double, width> values{};
            for (std::size_t i = 0; i < width; ++i)
                values[i] = starts[chosen[std::min(i, chosen.size() - 1)]].*member;
            return load<V>(values.data());
        };
        initial_u4_ = lanes(&Couplings::quartic);
        u_ = Equations::state(lanes(&Couplings::leading), initial_u4_, lanes(&Couplings::sextic));
        for (std::size_t root = 0; root < tree.roots(); ++root) integrate(root);
    }

    [[nodiscard]] std::array<LaneResult, width> results(double unit) const {
        const auto active = unpack<double>(active_);
        const auto stopped = unpack<double>(stopped_);
        const auto near_boundary = unpack<double>(near_boundary_);
        const auto leading = unpack<double>(u_[0]);
        const auto errors = unpack<double>(error());
        std::array<LaneResult, width> result{};
        for (std::size_t i = 0; i < width; ++i) {
            const bool clear =
                active[i] > 0 && near_boundary[i] == 0 && std::abs(leading[i]) > errors[i];
            result[i] = {clear || stopped[i] > 0, stopped[i] > 0, leading[i] * unit,
                         errors[i] * unit};
        }
        return result;
    }

private:
    using State = typename Equations::template State<V>;

    /// The error of the couplings is taken as so many times the sum of the steps' estimates.
    static constexpr double error_safety = 10;
    /// Between the ends of two steps, a lane may come closer to the boundary by this share of x.
    static constexpr double boundary_margin = 0.01;
    /// A step that failed is tried in halves. One whose squared error is below this share of the
    /// allowed one may be doubled, as the error grows with the fifth power of the length.
    static constexpr double doubling_share = 1.0 / 1024;
    /// Factors of a step's length that admit its half, or its double, whatever their rounding.
    static constexpr double admit_half = 0.6;
    static constexpr double admit_double = 2.4;
    static constexpr double longest_step = 1;

    /// Takes a step of the tree whole, or else its two halves.
    void integrate(std::size_t step) {
        if (finished_) return;
        const double length = tree_.length(step);
        if ((length <= step_limit_ || length < options_.shortest_step) &&
            attempt(tree_.coefficients(step), length))
            return;
        const std::size_t first = tree_.halves(step);
        integrate(first);
        integrate(first + 1);
    }

    /// Generous bounds on the relative error of the couplings, and on the error of the leading one.
    [[nodiscard]] THREEBODY_INLINE V relative_error() const {
        return V(error_safety) * (V(options_.tolerance) + summed_error_);
    }
    [[nodiscard]] THREEBODY_INLINE V error() const { return relative_error() * largest_leading_; }

    /// One step of Cash and Karp, unless it is too long for an active lane.
    THREEBODY_KERNEL bool attempt(const std::array<Coefficients, CashKarp::stages>& coefficients,
                                  double length) {
        std::array<State, CashKarp::stages> rates;
        const auto combine = [&](State sum, const CashKarp::Row& row) THREEBODY_INLINE_LAMBDA {
            THREEBODY_UNROLL
            for (std::size_t j = 0; j < CashKarp::stages; ++j) {
                if (row[j] == 0) continue;
                THREEBODY_UNROLL
                for (std::size_t i = 0; i < sum.size(); ++i)
                    sum[i] = mad(V(-length * row[j]), rates[j][i], sum[i]);
            }
            return sum;
        };
        THREEBODY_UNROLL
        for (std::size_t j = 0; j < CashKarp::stages; ++j)
            rates[j] = equations_.rate(combine(u_, CashKarp::matrix[j]), coefficients[j]);
        const State next = combine(u_, CashKarp::weights);
        State nothing;
        nothing.fill(V(0.0));
        const double scale = coefficients[CashKarp::end_stage].scale;
        const V squared = squared_error(u_, next, combine(nothing, CashKarp::errors), scale);

        const double allowed = options_.tolerance * options_.tolerance;
        // A lane that fails, by NaN too, counts as 1.
        const double worst = largest(if_less(squared, V(allowed), squared, V(1.0)) * active_);
        if (worst == 1 && length >= options_.shortest_step) {
            step_limit_ = admit_half * length;
            return false;
        }
        if (worst < doubling_share * allowed)
            step_limit_ = std::clamp(admit_double * length, step_limit_, longest_step);

        advance(next, squared);
        stop_lanes(coefficients[CashKarp::end_stage]);
        return true;
    }

    /// Gives up the lanes that are inaccurate or singular after a step, and moves the others.
    THREEBODY_INLINE void advance(const State& next, const V& squared) {
        using std::abs, std::sqrt;
        const V zero(0.0);
        active_ = if_less(squared, V(options_.tolerance * options_.tolerance), active_, zero);
        active_ = if_less(zero, Equations::singularity_distance(next, initial_u4_), active_, zero);
        largest_leading_ = larger(
            largest_leading_, larger(V(abs(u_[0])), if_less(zero, active_, V(abs(next[0])), zero)));
        summed_error_ = summed_error_ + if_less(zero, active_, V(sqrt(squared)), zero);
        THREEBODY_UNROLL
        for (std::size_t i = 0; i < u_.size(); ++i) u_[i] = if_less(zero, active_, next[i], u_[i]);
    }

    /// Stops the lanes that are beyond the boundary by more than their error.
    THREEBODY_INLINE void stop_lanes(const Coefficients& at) {
        const V zero(0.0);
        const V distance = Equations::boundary_distance(u_, at.scale);
        // NOLINTNEXTLINE(misc-const-correctness): it changes in some of the schemes
        V beyond = if_less(distance, V(-error()), active_, zero);
        if constexpr (Equations::status_at_boundary == Status::singular) {
            if (options_.phase_only) {
                const V margin = Equations::broken_phase_margin(u_, at, relative_error());
                beyond = if_less(zero, margin, active_, beyond);
            }
        }
        near_boundary_ =
            if_less(distance, V(error() + V(boundary_margin * at.scale)), V(1.0), near_boundary_);
        stopped_ = stopped_ + beyond;
        active_ = active_ - beyond;
        finished_ = largest(active_) == 0;
    }

    StepTree& tree_;
    Equations equations_;
    LaneOptions options_;
    State u_;
    V initial_u4_;
    V active_{1.0};  ///< this and the next two are 1 or 0 in each lane
    V stopped_{0.0};
    V near_boundary_{0.0};
    V largest_leading_{0.0};  ///< the largest size that the leading coupling has had
    V summed_error_{0.0};     ///< the sum of the steps' relative errors
    double step_limit_ = longest_step / 2;
    bool finished_ = false;
};

}  // namespace threebody::spectral::detail
