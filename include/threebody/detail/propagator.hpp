#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

#include <threebody/channel.hpp>
#include <threebody/detail/walker.hpp>
#include <threebody/grid.hpp>

namespace threebody::detail {

/// What all potentials on one grid share in one channel and at one hyperangle.
template <class Real>
class Propagator {
public:
    Propagator(const Grid<Real>& grid, const Channel& channel, const Real& alpha)
        : grid_(grid),
          series_(Real(channel.order())),
          weight_(channel.weight<Real>()),
          stretch_(threebody::stretch(alpha)) {
        // The second bound keeps thin cells resolved up to Hankel's threshold, the order squared.
        const double highest = std::min(limits::order, 0.25 / std::sqrt(epsilon<Real>));
        require(channel.order() <= highest, "propagate: the Bessel order ", channel.order(),
                " is past the limit of ", highest);
        constexpr std::size_t steps_that_repay_a_table = 64;
        const std::optional<Real>& width = grid.common_width();
        if (width && *width <= series_.max_width() && grid.size() >= steps_that_repay_a_table) {
            polynomial_ = PolynomialCell<Real>::recent(series_, *width);
        }
    }

    [[nodiscard]] const Grid<Real>& grid() const { return grid_; }
    [[nodiscard]] const Series<Real>& series() const { return series_; }
    [[nodiscard]] const Real& order() const { return series_.order(); }
    [[nodiscard]] const Real& weight() const { return weight_; }
    [[nodiscard]] const Real& stretch() const { return stretch_; }

    template <class Scalar>
    struct Problem {
        const Real* values =
            nullptr;      ///< one for each step; one that is not finite makes `solve` throw
        Real factor = 1;  ///< multiplies c u
        Scalar energy{};
        /// Begin the trace where `regular_amplitude` holds. That is slower, and only the wave
        /// function's amplitude needs it.
        bool from_origin = false;
    };

    /// The state at the last radius. `trace` may be null.
    template <class Scalar>
    State<Scalar> solve(const Problem<Scalar>& problem, Plain<Trace<Scalar>>* trace) const {
        using std::sqrt;
        const Real* r = grid_.radii().data();
        const Real* u = problem.values;
        const Medium<Scalar> medium{in_pair_units(problem.energy),
                                    in_pair_units<Real>(weight_ * problem.factor)};
        require(is_finite(medium.energy), "propagate: the energy must be finite");
        Walker<Scalar> walker(series_, medium, trace);
        if (trace != nullptr) trace->reserve(grid_.size() + 2 * Walker<Scalar>::tile);
        walker.start(r[0], u[0],
                     problem.from_origin ? Real(sqrt(order() + 1))
                                         : Real(Real(1.25) * hankel_threshold(order())));
        walker.cross(r, u + 1, grid_.size() - 1, polynomial_ ? &*polynomial_ : nullptr);
        return walker.finish(grid_.back());
    }

    /// Continues a solution to a radius r beyond the last, where the potential vanishes.
    template <class Scalar>
    [[nodiscard]] Scaled<Scalar> beyond(const Trace<Scalar>& trace, const Scalar& energy,
                                        const Real& r) const {
        Trace<Scalar> outer;
        Walker<Scalar> walker(series_, {in_pair_units(energy), 0}, &outer);
        walker.start(trace.state(trace.cells));
        const std::array<Real, 2> radii{grid_.back(), r};
        const Real nothing = 0;
        walker.cross(radii.data(), &nothing, 1, nullptr);
        Scaled<Scalar> result{walker.finish(r), 0};
        for (const auto& rescaling : outer.rescalings) result.log_scale += rescaling.log_factor;
        return result;
    }

    /// A squared momentum conjugate to R, as one conjugate to r.
    template <class Scalar>
    [[nodiscard]] Scalar in_pair_units(const Scalar& value) const {
        return value / stretch_ / stretch_;
    }

private:
    Grid<Real> grid_;
    Series<Real> series_;
    Real weight_;
    Real stretch_;
    std::optional<PolynomialCell<Real>> polynomial_;
};

}  // namespace threebody::detail
