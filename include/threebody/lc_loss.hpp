#pragma once

#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>

#include <boost/math/constants/constants.hpp>

#include <threebody/channel.hpp>
#include <threebody/window.hpp>

// `log_poles` is an ascending vector, array or span of ln R*.

namespace threebody {

/// The mean distance between neighbouring poles, or nothing under two poles.
template <class Range, class Real = typename Range::value_type>
[[nodiscard]] std::optional<Real> log_period(const Range& log_poles) {
    const std::size_t count = std::size(log_poles);
    if (count < 2) return std::nullopt;
    return (log_poles[count - 1] - log_poles[0]) / Real(count - 1);
}

/// LCLoss, Eq. (60): the population standard deviation of the gaps between poles, over their mean.
/// There is none under three poles, because a single gap would always pass for a limit cycle.
template <class Range, class Real = typename Range::value_type>
std::optional<Real> lc_loss(const Range& log_poles) {
    using std::sqrt;
    const std::size_t count = std::size(log_poles);
    if (count < 3) return std::nullopt;
    const Real mean = (log_poles[count - 1] - log_poles[0]) / Real(count - 1);
    numerics::require(mean > 0 && numerics::is_finite(mean),
                      "lc_loss: the poles must be finite and ascend");
    Real sum = 0;
    for (std::size_t i = 1; i < count; ++i) {
        const Real gap = log_poles[i] - log_poles[i - 1];
        numerics::require(gap >= 0, "lc_loss: the poles must be finite and ascend");
        sum += (gap - mean) * (gap - mean);
    }
    return sqrt(sum / Real(count - 1)) / mean;
}

/// The share of the window between the first pole and the last. A small loss shows a limit cycle
/// only if this is near 1.
template <class Range, class Real = typename Range::value_type>
[[nodiscard]] Real coverage(const Range& log_poles, const Window<Real>& window) {
    const std::size_t count = std::size(log_poles);
    if (count < 2) return 0;
    return (log_poles[count - 1] - log_poles[0]) / window.length();
}

/// The distance in ln R* between the poles for U = -strength / r^2, or nothing where the attraction
/// is too weak for a limit cycle. It is exact; Eq. (71) is a fit to it.
template <class Real>
[[nodiscard]] std::optional<Real> log_period(const Real& strength, const Channel& channel,
                                             const numerics::Plain<Real>& alpha) {
    using std::sqrt;
    numerics::require(numerics::is_finite(strength), "log_period: the strength must be finite");
    // At zero energy the hyperangle only rescales the strength.
    const Real ratio = stretch(alpha);
    const Real order(channel.order());
    const Real excess = channel.weight<Real>() * strength / (ratio * ratio) - order * order;
    if (excess <= 0) return std::nullopt;
    return boost::math::constants::pi<Real>() / sqrt(excess);
}

}  // namespace threebody
