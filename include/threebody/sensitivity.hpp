#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <threebody/detail/cell_integrals.hpp>
#include <threebody/detail/propagator.hpp>
#include <threebody/detail/zeros.hpp>
#include <threebody/lc_loss.hpp>
#include <threebody/potential.hpp>

namespace threebody {

/// The poles of H and their derivatives by the values u_i of the steps. For a zero R_j of w,
///     d ln R_j / d u_i = c (integral of w^2 R dR over step i, below R_j) / (R_j w'(R_j))^2.
/// The matrix is never formed: a product with it costs O(steps + poles).
template <class Real>
class PoleSensitivity {
public:
    PoleSensitivity(const Potential<Real>& potential, const Channel& channel,
                    const numerics::Plain<Real>& alpha) {
        const detail::Propagator<Real> propagator(potential.grid(), channel, alpha);
        detail::Trace<Real> trace;
        propagator.template solve<Real>({.values = potential.values().data()}, &trace);
        detail::ZeroFinder<Real>().locate(trace, propagator.series(), log_poles_);
        weight_ = propagator.in_pair_units(propagator.weight());
        collect(trace, propagator, log_poles_);
        detail::to_log_hyperradii(log_poles_, propagator.stretch());
    }

    /// As `Coupling::log_poles`.
    [[nodiscard]] const std::vector<Real>& log_poles() const { return log_poles_; }

    /// The gradient of sum_j weights[j] ln R_j: one derivative for each step.
    [[nodiscard]] std::vector<Real> gradient(std::span<const Real> weights) const {
        numerics::require(weights.size() == poles_.size(),
                          "gradient: it needs one weight for each pole");
        std::vector<Real> result(integrals_.size());
        Real beyond = 0;  // sum_j weights[j] / (R_j w'(R_j))^2 over the poles past this step
        std::size_t j = poles_.size();
        for (std::size_t i = integrals_.size(); i-- > 0;) {
            Real sum = beyond * integrals_[i];
            beyond *= carries_[i];
            for (; j > 0 && pole_steps_[j - 1] == i; --j) {
                sum += weights[j - 1] * poles_[j - 1].integral;
                beyond += weights[j - 1] * poles_[j - 1].carry;
            }
            result[i] = weight_ * sum;
        }
        return result;
    }

    /// The derivative of one pole, counted from 0, by each step.
    [[nodiscard]] std::vector<Real> gradient(std::size_t pole) const {
        numerics::require(pole < poles_.size(), "gradient: there is no pole number ", pole);
        std::vector<Real> weights(poles_.size());
        weights[pole] = 1;
        return gradient(weights);
    }

    /// How the poles move, to first order, when the steps change. `changes` has a row of
    /// `directions` numbers for each step, and the result has such a row for each pole.
    [[nodiscard]] std::vector<Real> shifts(std::span<const Real> changes,
                                           std::size_t directions = 1) const {
        numerics::require(changes.size() == integrals_.size() * directions,
                          "shifts: it needs one row of changes for each step");
        std::vector<Real> result(poles_.size() * directions);
        std::vector<Real> below(directions);
        std::size_t j = 0;
        for (std::size_t i = 0; j < poles_.size(); ++i) {
            const auto add = [&](const detail::Segment<Real>& segment, Real* target) {
                using V = numerics::Lanes<Real>;
                const V carry(segment.carry);
                const V integral(Real(weight_ * segment.integral));
                numerics::transform_lanes(
                    directions, target,
                    [&](const V& sum, const V& change) {
                        return V(carry * sum + integral * change);
                    },
                    below.data(), changes.data() + i * directions);
            };
            for (; j < poles_.size() && pole_steps_[j] == i; ++j)
                add(poles_[j], result.data() + j * directions);
            add(step(i), below.data());
        }
        return result;
    }

private:
    [[nodiscard]] detail::Segment<Real> step(std::size_t i) const {
        return {integrals_[i], carries_[i]};
    }

    static detail::Segment<Real> join(const detail::Segment<Real>& inner,
                                      const detail::Segment<Real>& outer) {
        return {inner.integral * outer.carry + outer.integral, inner.carry * outer.carry};
    }

    /// Joins the cells into steps, and into the part of its step that lies below each pole.
    void collect(const detail::Trace<Real>& trace, const detail::Propagator<Real>& propagator,
                 const std::vector<Real>& radii) {
        const detail::CellIntegrals<Real> integrals(trace, propagator.series());
        // The origin and the cells go into the arrays first, and the steps then overwrite them.
        integrals_.resize(trace.cells + 1);
        carries_.resize(trace.cells + 1);
        integrals.cells(integrals_.data() + 1, carries_.data() + 1);

        std::vector<std::size_t> cells(radii.size());
        for (std::size_t j = 0, cell = trace.first_window_cell; j < radii.size(); ++j) {
            while (cell + 1 < trace.cells && trace.radius[cell + 1] < radii[j]) ++cell;
            cells[j] = cell;
        }
        poles_.resize(radii.size());
        pole_steps_.resize(radii.size());
        integrals.up_to_zeros(cells, radii, poles_.data());

        const std::span<const Real> ends = propagator.grid().radii();
        detail::Segment<Real> part{integrals.origin(), 0};
        for (std::size_t i = 0, cell = 0, j = 0; i < ends.size(); ++i) {
            for (; trace.radius[cell] < ends[i]; ++cell) {
                for (; j < cells.size() && cells[j] == cell; ++j) {
                    poles_[j] = join(part, poles_[j]);
                    pole_steps_[j] = i;
                }
                part = join(part, step(cell + 1));
            }
            integrals_[i] = part.integral;
            carries_[i] = part.carry;
            part = {0, 1};
        }
        integrals_.resize(ends.size());
    }

    std::vector<Real> log_poles_;
    Real weight_;
    detail::Buffer<Real> integrals_;
    detail::Buffer<Real> carries_;
    std::vector<detail::Segment<Real>> poles_;
    std::vector<std::size_t> pole_steps_;
};

/// The derivative of each pole by the displacement s of Eq. (62). `potential` is the one that
/// `sensitivity` was made from.
template <class Real>
[[nodiscard]] std::vector<Real> poles_by_displacement(const PoleSensitivity<Real>& sensitivity,
                                                      const Potential<Real>& potential) {
    std::vector<Real> shifts = sensitivity.shifts(potential.values());
    for (Real& shift : shifts) shift *= 8;
    return shifts;
}

template <class Real>
struct LossGradient {
    Real lc_loss;
    std::vector<Real>
        by_step;  ///< d LCLoss / d u_i; times 8 u_i, it is that by the scaled potential
    Real by_displacement;
};

/// LCLoss and its derivatives at a fixed number of poles, or nothing under three poles. Where the
/// loss is exactly 0 it has a kink, and the derivatives are given as 0.
template <class Real>
[[nodiscard]] std::optional<LossGradient<Real>> lc_loss_gradient(
    const Potential<Real>& potential, const Channel& channel, const numerics::Plain<Real>& alpha) {
    const PoleSensitivity<Real> sensitivity(potential, channel, alpha);
    const std::vector<Real>& poles = sensitivity.log_poles();
    const std::optional<Real> loss = lc_loss(poles);
    if (!loss) return std::nullopt;

    // With n gaps g of mean m: d loss / d g_j = ((g_j - m) / (loss m) - loss) / (n m).
    const Real span = poles.back() - poles.front();
    const Real mean = span / Real(poles.size() - 1);
    std::vector<Real> weights(poles.size());
    for (std::size_t j = 1; j < poles.size() && *loss > 0; ++j) {
        const Real slope = ((poles[j] - poles[j - 1] - mean) / (*loss * mean) - *loss) / span;
        weights[j] += slope;
        weights[j - 1] -= slope;
    }
    LossGradient<Real> result{*loss, sensitivity.gradient(weights), 0};
    result.by_displacement =
        8 * numerics::dot(result.by_step.data(), potential.values().data(), potential.size());
    return result;
}

}  // namespace threebody
