#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/extrapolate/gaussian_fit.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/statistics.hpp>

// eigen.hpp, which the headers above include, must precede the other modules of Eigen.
#include <unsupported/Eigen/LevenbergMarquardt>

namespace threebody::extrapolate {

namespace detail {

/// The normal distribution function minus the empirical one, at each value of a sorted sample. The
/// parameters are the mean and the logarithm of the deviation.
struct GaussianResiduals : Eigen::DenseFunctor<double> {
    explicit GaussianResiduals(const Eigen::ArrayXd& sorted)
        : DenseFunctor(2, static_cast<int>(sorted.size())), sample(sorted) {}

    int operator()(const Eigen::VectorXd& parameters, Eigen::VectorXd& residuals) const {
        const Eigen::ArrayXd z = standard_scores(parameters);
        for (Eigen::Index i = 0; i < z.size(); ++i) {
            residuals[i] = std::erfc(-z[i] / std::numbers::sqrt2) / 2 -
                           (static_cast<double>(i) + 0.5) / static_cast<double>(z.size());
        }
        return 0;
    }

    int df(const Eigen::VectorXd& parameters, Eigen::MatrixXd& jacobian) const {
        const Eigen::ArrayXd z = standard_scores(parameters);
        const Eigen::ArrayXd density = (-z.square() / 2).exp() / std::sqrt(2 * std::numbers::pi);
        jacobian.col(0) = -density * std::exp(-parameters[1]);
        jacobian.col(1) = -density * z;
        return 0;
    }

    [[nodiscard]] Eigen::ArrayXd standard_scores(const Eigen::VectorXd& parameters) const {
        return (sample - parameters[0]) * std::exp(-parameters[1]);
    }

    Eigen::ArrayXd sample;
};

}  // namespace detail

THREEBODY_HEAVY Estimate fit_gaussian(std::vector<double> values) {
    constexpr double normal_interquartile_range = 1.349;
    constexpr double tolerance = 1e-15;  // the fit is cheap, so it runs to rounding
    numerics::require(!values.empty(), "fit_gaussian: it needs values");
    // The quartiles give the start, and the origin and unit of the fit.
    const double origin = numerics::median(values);
    const double unit = (numerics::quantile(values, 0.75) - numerics::quantile(values, 0.25)) /
                        normal_interquartile_range;
    if (unit == 0) return Estimate::symmetric(origin, 0);
    std::ranges::sort(values);
    detail::GaussianResiduals residuals(
        (Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values)) - origin) / unit);
    Eigen::LevenbergMarquardt<detail::GaussianResiduals> solver(residuals);
    solver.setFtol(tolerance);
    solver.setXtol(tolerance);
    Eigen::VectorXd parameters = Eigen::VectorXd::Zero(2);
    if (solver.minimize(parameters) == Eigen::LevenbergMarquardtSpace::TooManyFunctionEvaluation)
        throw NotConverged("the fit of a Gaussian did not converge");
    return Estimate::symmetric(origin + unit * parameters[0], unit * std::exp(parameters[1]));
}

}  // namespace threebody::extrapolate
