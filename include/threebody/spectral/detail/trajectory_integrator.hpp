#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <boost/numeric/odeint/algebra/array_algebra.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <threebody/numerics/root.hpp>
#include <threebody/spectral/detail/flow_problem.hpp>
#include <threebody/spectral/trajectory.hpp>

namespace threebody::spectral::detail {

/// One trajectory, by Dormand and Prince's adaptive method.
template <class Equations>
class TrajectoryIntegrator {
public:
    TrajectoryIntegrator(const FlowProblem& problem, Equations equations, const Couplings& start)
        : problem_(problem),
          equations_(equations),
          initial_u4_(start.quartic),
          u_(Equations::state(start.leading, start.quartic, start.sextic)) {}

    [[nodiscard]] Trajectory run() && {
        points_.reserve(usual_points);
        for (const Interval& interval : problem_.intervals()) {
            if (const std::optional<Status> status = integrate(interval)) {
                const char* const failure =
                    status == Status::unconverged ? "the trajectory has not converged" : "";
                return {{failure}, *status, std::move(points_)};
            }
        }
        points_.back().scale = problem_.end();
        return {{}, Status::reached_end, std::move(points_)};
    }

private:
    using State = typename Equations::template State<double>;

    static constexpr std::size_t usual_points = 128;
    static constexpr int max_attempts = 100'000;  ///< in one interval
    static constexpr double first_step = 0.05;    ///< this and the next are in ln x
    static constexpr double longest_step = 0.5;

    /// The status, if the trajectory ends within this interval.
    std::optional<Status> integrate(const Interval& interval) {
        // The last two stages of a step share their scale, and so their coefficients.
        double last_t = interval.from;
        Coefficients at = problem_.at(interval, last_t);
        const auto system = [&](const State& u, State& rate, double t) {
            if (t != last_t) at = problem_.at(interval, t);
            last_t = t;
            rate = equations_.rate(u, at);
        };
        double t = interval.from;
        system(u_, rate_, t);
        if (points_.empty()) record(at.scale);
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            const bool last = step_length_ >= t - interval.to;
            const double step = last ? interval.to - t : -step_length_;
            State next;
            State next_rate;
            State error;
            stepper_.do_step(system, u_, rate_, t, next, next_rate, step, error);
            if (!accept(std::sqrt(squared_error(u_, next, error, at.scale)), -step)) continue;
            if (stop_distance(next, at.scale) <= 0)
                return stop_within(interval, t, step, next, next_rate);
            t += step;
            u_ = next;
            rate_ = next_rate;
            record(at.scale);
            if (last) return std::nullopt;
        }
        return Status::unconverged;
    }

    /// Ends the trajectory inside the last step, at the place that its dense output gives.
    Status stop_within(const Interval& interval, double t, double step, const State& next,
                       const State& next_rate) {
        const auto state_at = [&](double share) {
            State inside;
            stepper_.calc_state(share * step, inside, u_, rate_, 0., next, next_rate, step);
            return inside;
        };
        const double part = root(
            [&](double share) {
                return stop_distance(state_at(share), std::exp(t + share * step));
            },
            0, 1);
        u_ = state_at(part);
        const Coefficients at = problem_.at(interval, t + part * step);
        const double distance = Equations::boundary_distance(u_, at.scale);
        const bool at_boundary = distance < Equations::singularity_distance(u_, initial_u4_);
        if (at_boundary) u_[0] -= distance;  // which is only rounding
        rate_ = equations_.rate(u_, at);
        record(at.scale);
        return at_boundary ? Equations::status_at_boundary : Status::singular;
    }

    /// Judges a step by its error, and chooses the length of the next.
    bool accept(double error, double length) {
        const double excess = error / problem_.options().tolerance;
        const double factor = std::isnan(excess) ? 0 : 0.9 * std::pow(excess, -0.2);
        // A step that the end of an interval has cut short says little about a longer one.
        if (length == step_length_ || factor < 1)
            step_length_ = std::min(length * std::clamp(factor, 0.2, 5.0), longest_step);
        return excess <= 1;
    }

    [[nodiscard]] double stop_distance(const State& u, double scale) const {
        return std::min(Equations::boundary_distance(u, scale),
                        Equations::singularity_distance(u, initial_u4_));
    }

    void record(double scale) {
        const Couplings unit = coupling_units(problem_.options().model.scheme, problem_.units());
        points_.push_back({scale * problem_.units().scale,
                           {u_[0] * unit.leading, u_[1] * unit.quartic, u_[2] * unit.sextic},
                           u_.size() == 3 ? 1 : u_.back(),
                           anomalous_dimension(u_, rate_)});
    }

    const FlowProblem& problem_;
    Equations equations_;
    double initial_u4_;
    State u_;
    State rate_{};
    double step_length_ = first_step;
    boost::numeric::odeint::runge_kutta_dopri5<State, double, State, double,
                                               boost::numeric::odeint::array_algebra>
        stepper_;
    std::vector<Point> points_;
};

[[nodiscard]] inline Trajectory integrate_one(const FlowProblem& problem, const Couplings& start) {
    problem.check(start);
    if (!problem.is_defined())
        return {{"the spectrum has no modes at the start"}, Status::undefined, {}};
    return with_equations(problem.options().model, [&](auto equations) {
        return TrajectoryIntegrator(problem, equations, start).run();
    });
}

}  // namespace threebody::spectral::detail
