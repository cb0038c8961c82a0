#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/search/least_squares.hpp>
#include <threebody/search/period_fit.hpp>
// These must follow numerics/eigen.hpp.
#include <Eigen/LU>

namespace threebody::search {

THREEBODY_HEAVY PeriodFit fit_log_period(std::span<const double> displacements,
                                         std::span<const double> alphas,
                                         const Array<double>& periods) {
    struct Point {
        double s;
        double alpha;
        double period;
    };
    using numerics::require;
    require(periods.shape(0) == displacements.size() && periods.shape(1) == alphas.size(),
            "fit_log_period: the scan does not fit its axes");
    std::vector<Point> points;
    for (std::size_t i = 0; i < displacements.size(); ++i) {
        for (std::size_t j = 0; j < alphas.size(); ++j) {
            if (!std::isnan(periods(i, j)))
                points.push_back({displacements[i], alphas[j], periods(i, j)});
        }
    }
    require(points.size() > 10 && displacements.size() > 3 && alphas.size() > 2,
            "fit_log_period: the scan has too few points");

    const auto rows = std::ssize(points);
    const auto residuals = [&](const Eigen::VectorXd& x) {
        const PeriodFit model{x, {}};
        Eigen::VectorXd misses(rows);
        for (ml::Index i = 0; const Point& p : points) misses[i++] = model(p.s, p.alpha) - p.period;
        return misses;
    };
    const auto jacobian = [&](const Eigen::VectorXd& x) {
        const PeriodFit model{x, {}};
        Eigen::MatrixXd slopes(rows, x.size());
        for (ml::Index i = 0; const Point& p : points)
            slopes.row(i++) = model.gradient(p.s, p.alpha);
        return slopes;
    };
    Eigen::VectorXd start = PeriodFit::Parameters::Zero();
    start.head(2) << -4, 1;  // the period falls like alpha exp(-4 s)
    const LeastSquaresFit least =
        least_squares({residuals, jacobian, rows}, start, {.max_evaluations = 5000});
    if (!least.converged()) throw NotConverged("fit_log_period: " + least.failure);

    const Eigen::MatrixXd slopes = jacobian(least.parameters);
    const double variance = least.norm * least.norm / static_cast<double>(rows - start.size());
    PeriodFit fit{least.parameters, {}};
    numerics::serially(
        [&] { fit.covariance = (slopes.transpose() * slopes).inverse() * variance; });
    return fit;
}

}  // namespace threebody::search
