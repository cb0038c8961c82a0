#pragma once

#include <cmath>
#include <span>

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/eigen.hpp>
#include <threebody/window.hpp>

// LCLoss as a least-squares problem, for poles from any source.

namespace threebody::search {

namespace detail {

/// The two margins of the window, then the gaps between the poles.
[[nodiscard]] inline Eigen::VectorXd margins_and_gaps(std::span<const double> log_poles,
                                                      const Window<double>& window) {
    numerics::require(log_poles.size() >= 2, "gap_residuals: it needs two poles");
    const Eigen::Map<const Eigen::VectorXd> poles(log_poles.data(), std::ssize(log_poles));
    const Eigen::Index inner = poles.size() - 1;
    Eigen::VectorXd gaps(inner + 2);
    gaps << poles[0] - window.lower, window.upper - poles[inner],
        poles.tail(inner) - poles.head(inner);
    return gaps;
}

}  // namespace detail

/// Each gap between the ascending poles gives ln(gap / mean gap) / sqrt(number of gaps). Near a
/// limit cycle the norm of these is LCLoss; far from one, the logarithm keeps them nearly linear in
/// a scaled potential. The first two residuals are for the empty margins of the window, which count
/// in the same way once they exceed the mean gap. Without them, evenly spaced poles in a corner of
/// the window would do.
[[nodiscard]] inline Eigen::VectorXd gap_residuals(std::span<const double> log_poles,
                                                   const Window<double>& window) {
    const Eigen::VectorXd gaps = detail::margins_and_gaps(log_poles, window);
    const Eigen::Index inner = gaps.size() - 2;
    Eigen::VectorXd residuals = (gaps.array() / gaps.tail(inner).mean()).log() / std::sqrt(inner);
    residuals.head(2) = residuals.head(2).cwiseMax(0);
    return residuals;
}

/// The derivatives of `gap_residuals`. Those of the poles are `shifts`, with a row for each pole
/// and a column for each parameter.
[[nodiscard]] inline Eigen::MatrixXd gap_jacobian(std::span<const double> log_poles,
                                                  const Window<double>& window,
                                                  const Eigen::MatrixXd& shifts) {
    numerics::require(shifts.rows() == std::ssize(log_poles),
                      "gap_jacobian: each pole needs a row of shifts");
    const Eigen::VectorXd gaps = detail::margins_and_gaps(log_poles, window);
    const Eigen::Index inner = gaps.size() - 2;
    const double mean_gap = gaps.tail(inner).mean();
    Eigen::MatrixXd jacobian(gaps.size(), shifts.cols());
    jacobian << shifts.row(0), -shifts.row(inner), shifts.bottomRows(inner) - shifts.topRows(inner);
    jacobian.array().colwise() /= gaps.array();
    jacobian.rowwise() -=
        (shifts.row(inner) - shifts.row(0)) / (mean_gap * static_cast<double>(inner));
    jacobian /= std::sqrt(inner);
    for (const Eigen::Index margin : {0, 1}) {
        if (gaps[margin] <= mean_gap) jacobian.row(margin).setZero();
    }
    return jacobian;
}

}  // namespace threebody::search
