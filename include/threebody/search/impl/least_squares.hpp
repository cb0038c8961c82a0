#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <threebody/numerics/checks.hpp>
#include <threebody/search/least_squares.hpp>
// It must follow numerics/eigen.hpp.
#include <unsupported/Eigen/LevenbergMarquardt>

namespace threebody::search {

namespace detail {

/// A problem as Eigen's solver takes it: a function of the change from the start, with a fixed
/// number of residuals, of which the last are 0.
class PaddedProblem : public Eigen::DenseFunctor<double> {
public:
    PaddedProblem(const LeastSquaresProblem& problem, const Eigen::VectorXd& start,
                  Eigen::Index rows, double difference_step, const Progress& progress)
        : DenseFunctor(static_cast<int>(start.size()), static_cast<int>(rows)),
          problem_(&problem),
          start_(&start),
          difference_step_(difference_step),
          progress_(&progress) {}

    int operator()(const Eigen::VectorXd& change, Eigen::VectorXd& residuals) const {
        // Out of bounds, huge residuals make the solver shorten its step.
        constexpr double huge = 1e100;
        residuals = at(*start_ + change).value_or(Eigen::VectorXd::Constant(values(), huge));
        return 0;
    }

    int df(const Eigen::VectorXd& change, Eigen::MatrixXd& jacobian) const {
        const Eigen::VectorXd point = *start_ + change;
        if (!problem_->jacobian) {
            for (Eigen::Index k = 0; k < inputs(); ++k) jacobian.col(k) = difference(point, k);
            return 0;
        }
        const Eigen::MatrixXd given = problem_->jacobian(point);
        numerics::require(given.cols() == inputs() && given.rows() <= values(),
                          "least_squares: the Jacobian needs a row for each residual and a column "
                          "for each parameter");
        jacobian.setZero();
        jacobian.topRows(given.rows()) = given;
        return 0;
    }

private:
    [[nodiscard]] std::optional<Eigen::VectorXd> at(const Eigen::VectorXd& point) const {
        numerics::report(*progress_);
        const std::optional<Eigen::VectorXd> given = problem_->residuals(point);
        if (!given || given->size() > values() || !given->allFinite()) return std::nullopt;
        Eigen::VectorXd padded = Eigen::VectorXd::Zero(values());
        padded.head(given->size()) = *given;
        return padded;
    }

    /// The derivative by parameter k. Next to a bound, the difference is one-sided.
    [[nodiscard]] Eigen::VectorXd difference(const Eigen::VectorXd& point, Eigen::Index k) const {
        const double step = difference_step_ * std::max(1.0, std::abs(point[k]));
        const Eigen::VectorXd shift = step * Eigen::VectorXd::Unit(inputs(), k);
        const std::optional<Eigen::VectorXd> above = at(point + shift);
        const std::optional<Eigen::VectorXd> below = at(point - shift);
        if (above && below) return (*above - *below) / (2 * step);
        const std::optional<Eigen::VectorXd> middle = at(point);
        if (!middle) return Eigen::VectorXd::Zero(values());
        return (above.value_or(*middle) - below.value_or(*middle)) / step;
    }

    const LeastSquaresProblem* problem_;
    const Eigen::VectorXd* start_;
    double difference_step_;
    const Progress* progress_;
};

}  // namespace detail

THREEBODY_HEAVY LeastSquaresFit least_squares(const LeastSquaresProblem& problem,
                                              const Eigen::VectorXd& start,
                                              const LeastSquaresOptions& options,
                                              const Progress& progress) {
    constexpr double least_step = 1e-13;  // relative to the change so far: rounding
    numerics::require(problem.residuals && start.size() > 0 && start.allFinite(),
                      "least_squares: it needs residuals, and finite parameters to start from");
    numerics::require(options.tolerance.value_or(1) > 0 && options.first_step.value_or(1) > 0 &&
                          options.difference_step > 0 && options.least_gain >= 0,
                      "least_squares: the tolerance and the steps must be positive, and the least "
                      "gain not negative");
    const std::optional<Eigen::VectorXd> initial = problem.residuals(start);
    const Eigen::Index room = problem.max_residuals.value_or(initial ? 2 * initial->size() : 0);
    if (!initial || !initial->allFinite() || initial->size() > room)
        return {{"the start is out of bounds"}, start, std::numeric_limits<double>::infinity()};

    LeastSquaresFit fit{{}, start, initial->norm()};
    bool at_minimum = false;
    if (options.max_evaluations > 1) {
        detail::PaddedProblem padded(problem, start, std::max(room, start.size()),
                                     options.difference_step, progress);
        Eigen::LevenbergMarquardt<detail::PaddedProblem> solver(padded);
        solver.setMaxfev(options.max_evaluations);
        solver.setFtol(options.least_gain);
        solver.setXtol(least_step);
        if (options.first_step) {
            solver.setExternalScaling(true);
            solver.diag().setOnes(start.size());
            solver.setFactor(*options.first_step);
        }
        Eigen::VectorXd change = Eigen::VectorXd::Zero(start.size());
        solver.minimize(change);
        fit.parameters += change;
        fit.norm = solver.fnorm();
        at_minimum = solver.info() == Eigen::Success;
    }
    if (options.tolerance && !(fit.norm < *options.tolerance)) {
        fit.failure = numerics::text("the norm of the residuals is ", fit.norm, ", not below ",
                                     *options.tolerance);
    } else if (!options.tolerance && !at_minimum) {
        fit.failure =
            numerics::text("no minimum was reached in ", options.max_evaluations, " evaluations");
    }
    numerics::report(progress, 1);
    return fit;
}

}  // namespace threebody::search
