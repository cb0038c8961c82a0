#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <boost/numeric/odeint/algebra/array_algebra.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <threebody/spectral/detail/course.hpp>

namespace threebody::spectral {

struct Point {
    double scale;
    Couplings couplings;  ///< dimensionful
    double z = 1;
    double eta = 0;
};

struct Trajectory {
    Status status;
    std::vector<Point> points;  ///< the start and every step; empty if the status is `undefined`
};

namespace detail {

/// One trajectory, by Dormand and Prince's adaptive method.
template <class Equations>
class Tracer {
public:
    Tracer(const Course& course, Equations equations, const Couplings& start)
        : course_(course),
          equations_(equations),
          first_u4_(start.quartic),
          u_(Equations::state(start.leading, start.quartic, start.sextic)) {}

    [[nodiscard]] Trajectory run() && {
        points_.reserve(128);
        for (const Piece& piece : course_.pieces()) {
            if (const std::optional<Status> status = cross(piece))
                return {*status, std::move(points_)};
        }
        points_.back().scale = course_.end();
        return {Status::reached_end, std::move(points_)};
    }

private:
    using State = typename Equations::template State<double>;

    /// The status, if the trajectory ends within this piece.
    std::optional<Status> cross(const Piece& piece) {
        // The last two stages of a step share their scale.
        double known = piece.from;
        Drive drive = course_.at(piece, known);
        const auto system = [&](const State& u, State& rate, double t) {
            if (t != known) drive = course_.at(piece, known = t);
            rate = equations_.rate(u, drive);
        };
        double t = piece.from;
        system(u_, rate_, t);
        if (points_.empty()) record(drive.scale);
        for (int attempt = 0; attempt < 100'000; ++attempt) {
            const bool last = reach_ >= t - piece.to;
            const double step = last ? piece.to - t : -reach_;
            State next;
            State next_rate;
            State error;
            stepper_.do_step(system, u_, rate_, t, next, next_rate, step, error);
            if (!accept(std::sqrt(squared_error(u_, next, error, drive.scale)), -step)) continue;
            if (clearance(next, drive.scale) <= 0) {
                const auto state_at = [&](double share) {
                    State inside;
                    stepper_.calc_state(share * step, inside, u_, rate_, 0., next, next_rate, step);
                    return inside;
                };
                const double part = root(
                    [&](double share) {
                        return clearance(state_at(share), std::exp(t + share * step));
                    },
                    0, 1);
                u_ = state_at(part);
                const double wall = Equations::wall(u_, std::exp(t + part * step));
                const bool at_wall = wall < Equations::health(u_, first_u4_);
                if (at_wall) u_[0] -= wall;  // what is left of it is rounding
                system(u_, rate_, t + part * step);
                record(drive.scale);
                return at_wall ? Equations::at_wall : Status::singular;
            }
            t += step;
            u_ = next;
            rate_ = next_rate;
            record(drive.scale);
            if (last) return std::nullopt;
        }
        return Status::unconverged;
    }

    /// Judges a step by its error, and chooses the length of the next.
    bool accept(double error, double length) {
        const double excess = error / course_.options().tolerance;
        const double factor = std::isnan(excess) ? 0 : 0.9 * std::pow(excess, -0.2);
        // A step that a stair has cut short says little about a longer one.
        if (length == reach_ || factor < 1)
            reach_ = std::min(length * std::clamp(factor, 0.2, 5.0), 0.5);
        return excess <= 1;
    }

    [[nodiscard]] double clearance(const State& u, double scale) const {
        return std::min(Equations::wall(u, scale), Equations::health(u, first_u4_));
    }

    void record(double scale) {
        const Couplings unit = coupling_units(course_.options().model.scheme, course_.units());
        points_.push_back({scale * course_.units().scale,
                           {u_[0] * unit.leading, u_[1] * unit.quartic, u_[2] * unit.sextic},
                           u_.size() == 3 ? 1 : u_.back(),
                           anomalous_dimension(u_, rate_)});
    }

    const Course& course_;
    Equations equations_;
    double first_u4_;
    State u_;
    State rate_{};
    double reach_ = 0.05;
    boost::numeric::odeint::runge_kutta_dopri5<State, double, State, double,
                                               boost::numeric::odeint::array_algebra>
        stepper_;
    std::vector<Point> points_;
};

[[nodiscard]] inline Trajectory trace(const Course& course, const Couplings& start) {
    course.check(start);
    if (!course.is_defined()) return {Status::undefined, {}};
    return with_equations(course.options().model,
                          [&](auto equations) { return Tracer(course, equations, start).run(); });
}

}  // namespace detail

/// Follows barred couplings from `scales.start` towards the infrared.
[[nodiscard]] inline Trajectory flow(const Spectrum& spectrum, const Couplings& start,
                                     const Scales& scales, const FlowOptions& options = {}) {
    return detail::trace({spectrum, scales, options}, start);
}

/// The barred couplings of a point, in the spectrum's own units. Nothing where it has no modes.
[[nodiscard]] inline std::optional<Couplings> barred(const Spectrum& spectrum, Scheme scheme,
                                                     const Point& point) {
    const Couplings unit =
        detail::coupling_units(scheme, {point.scale, field_unit(spectrum, point.scale)}, point.z);
    if (!(unit.sextic > 0)) return std::nullopt;
    const auto [leading, u4, u6] = point.couplings;
    return Couplings{leading / unit.leading, u4 / unit.quartic, u6 / unit.sextic};
}

}  // namespace threebody::spectral
