#pragma once

#include <cmath>
#include <span>

#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/search/arrays.hpp>

namespace threebody::search {

/// The paper's model for the log-period of 1/r^2, Eq. (71):
///     exp( exp(b s) sum_(i,j=0..2) c_ij s^i alpha^(2j+1) ) - 1.
/// `threebody::log_period` is the exact function that it approximates.
struct PeriodFit {
    /// b, then c_00, c_01, c_02, c_10, ...
    using Parameters = Eigen::Matrix<double, 10, 1>;

    Parameters parameters;
    Eigen::Matrix<double, 10, 10> covariance;

    /// The paper's b and Table 1, with their errors taken as independent.
    [[nodiscard]] static PeriodFit published() {
        const Parameters errors{0.027, 0.004, 0.005, 0.002, 0.090,
                                0.121, 0.039, 0.460, 0.478, 0.155};
        return {{-6.230, 1.709, -0.345, 0.039, 5.775, -3.386, 0.658, 10.422, 1.954, -0.782},
                errors.cwiseAbs2().asDiagonal()};
    }

    [[nodiscard]] Parameters errors() const { return covariance.diagonal().cwiseSqrt(); }

    [[nodiscard]] double operator()(double displacement, double alpha) const {
        return std::expm1(terms(displacement, alpha).dot(parameters));
    }

    /// The derivatives of the model by its parameters.
    [[nodiscard]] Parameters gradient(double displacement, double alpha) const {
        Parameters slopes = terms(displacement, alpha);
        const double exponent = slopes.dot(parameters);
        slopes[0] = displacement * exponent;
        return std::exp(exponent) * slopes;
    }

    /// The error of the model's value that follows from the covariance.
    [[nodiscard]] double error(double displacement, double alpha) const {
        const Parameters slopes = gradient(displacement, alpha);
        return std::sqrt(slopes.dot(covariance * slopes));
    }

private:
    /// What multiplies each c_ij in the exponent.
    [[nodiscard]] Parameters terms(double s, double alpha) const {
        Parameters result = Parameters::Zero();
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j)
                result[1 + 3 * i + j] =
                    std::exp(parameters[0] * s) * std::pow(s, i) * std::pow(alpha, 2 * j + 1);
        }
        return result;
    }
};

/// The number of poles that a log-period gives in a window, Eq. (70).
[[nodiscard]] inline double estimated_pole_count(double log_period, double log_range = 12) {
    return std::ceil(log_range / log_period);
}

/// Least squares on a `scan` over displacements and hyperangles; NaN entries are left out. The
/// covariance is scaled by the residual variance. Throws NotConverged if it finds no minimum.
[[nodiscard]] THREEBODY_HEAVY PeriodFit fit_log_period(std::span<const double> displacements,
                                                       std::span<const double> alphas,
                                                       const Array<double>& periods);

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/period_fit.hpp>
#endif
