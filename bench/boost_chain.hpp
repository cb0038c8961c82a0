#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <threebody/channel.hpp>
#include <threebody/potential.hpp>

namespace bench {

/// The peer: Eqs. (37)-(42) and (51) on Boost.Math at its fastest, without promotion and with whole
/// orders. It takes attractive steps at zero energy and alpha = pi/2.
template <class Real>
class BoostChain {
public:
    BoostChain(const threebody::Potential<Real>& potential, const threebody::Channel& channel)
        : order_(static_cast<int>(channel.order())), weight_(channel.weight<Real>()) {
        steps_.reserve(potential.size());
        for (std::size_t i = 0; i < potential.size(); ++i) {
            Step step{potential.grid()[i] / std::numbers::sqrt2_v<Real>,
                      std::sqrt(-weight_ * potential.values()[i]), 1, 0};
            if (i > 0) {
                const Step& inner = steps_.back();
                const Real x = step.momentum * inner.end;
                const Real w = wave(inner, order_, inner.end);
                const Real lower = inner.momentum * inner.end * wave(inner, order_ - 1, inner.end);
                constexpr Real half_pi = std::numbers::pi_v<Real> / 2;
                step.a = half_pi * (w * x * y(order_ - 1, x) - lower * y(order_, x));
                step.b = half_pi * (lower * j(order_, x) - w * x * j(order_ - 1, x));
            }
            steps_.push_back(step);
        }
    }

    Real operator()(Real cutoff) const {
        const Step& step =
            *std::ranges::lower_bound(steps_.begin(), steps_.end() - 1, cutoff, {}, &Step::end);
        const Real ratio = wave(step, order_ - 1, cutoff) / wave(step, order_, cutoff);
        return 2 / weight_ * (static_cast<Real>(2 * order_) - step.momentum * cutoff * ratio);
    }

    /// Brackets less than half a wave apart, each closed by Boost's TOMS 748.
    [[nodiscard]] std::vector<Real> log_poles() const {
        std::vector<Real> poles;
        Real left = steps_.front().end;
        Real at_left = wave(steps_.front(), order_, left);
        for (const Step& step : steps_) {
            const auto w = [&](Real r) { return wave(step, order_, r); };
            while (left < step.end) {
                const Real right = std::min(step.end, left + 3 / step.momentum);
                const Real at_right = w(right);
                std::uintmax_t iterations = 50;
                if ((at_left < 0) != (at_right < 0)) {
                    poles.push_back(
                        std::log(boost::math::tools::toms748_solve(
                                     w, left, right, at_left, at_right,
                                     boost::math::tools::eps_tolerance<Real>(), iterations)
                                     .first));
                }
                left = right;
                at_left = at_right;
            }
        }
        return poles;
    }

private:
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                                 boost::math::policies::promote_float<false>>;

    struct Step {
        Real end;
        Real momentum;
        Real a;
        Real b;
    };

    static Real j(int order, Real x) {
        return static_cast<Real>(boost::math::cyl_bessel_j(order, x, Policy()));
    }
    static Real y(int order, Real x) {
        return static_cast<Real>(boost::math::cyl_neumann(order, x, Policy()));
    }

    static Real wave(const Step& step, int order, Real hyperradius) {
        const Real x = step.momentum * hyperradius;
        return step.a * j(order, x) + step.b * y(order, x);
    }

    int order_;
    Real weight_;
    std::vector<Step> steps_;
};

}  // namespace bench
