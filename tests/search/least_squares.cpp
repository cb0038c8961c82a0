#include <cmath>
#include <optional>
#include <stdexcept>
#include <vector>

#include <threebody/search/gap_residuals.hpp>
#include <threebody/search/least_squares.hpp>

#include "support/check.hpp"

using namespace threebody;
using namespace threebody::search;

namespace {

Eigen::VectorXd rosenbrock(const Eigen::VectorXd& x) {
    return Eigen::Vector2d(10 * (x[1] - x[0] * x[0]), 1 - x[0]);
}

Eigen::MatrixXd rosenbrock_jacobian(const Eigen::VectorXd& x) {
    return (Eigen::Matrix2d() << -20 * x[0], 10, -1, 0).finished();
}

}  // namespace

TEST_CASE("least squares finds the end of Rosenbrock's valley, with or without a Jacobian") {
    const Eigen::Vector2d start(-1.2, 1);
    for (const LeastSquaresProblem& problem :
         {LeastSquaresProblem{rosenbrock}, LeastSquaresProblem{rosenbrock, rosenbrock_jacobian}}) {
        const LeastSquaresFit fit = least_squares(problem, start, {.tolerance = 1e-10});
        CHECK(fit.converged());
        CHECK((fit.parameters - Eigen::Vector2d(1, 1)).norm() < 1e-10);
        CHECK_FALSE(least_squares(problem, start, {.max_evaluations = 3}).converged());
    }
    const Progress stop = [](double /*share*/) { throw std::runtime_error("stop"); };
    CHECK_THROWS_AS(least_squares({rosenbrock}, start, {}, stop), std::runtime_error);
    CHECK_REFUSES("positive", least_squares({rosenbrock}, start, {.tolerance = NAN}));
    CHECK_REFUSES("Jacobian", least_squares({rosenbrock, rosenbrock}, start));
}

TEST_CASE("least squares keeps within bounds, and tells a minimum from a solution") {
    // The first Gauss-Newton step from 10 ends below 0. The minimum is at the geometric mean.
    const auto logarithms = [](const Eigen::VectorXd& x) -> std::optional<Eigen::VectorXd> {
        if (x[0] <= 0) return std::nullopt;
        return Eigen::Vector2d(std::log(x[0] / 0.25), std::log(x[0]));
    };
    const Eigen::VectorXd start = Eigen::VectorXd::Constant(1, 10);
    const LeastSquaresFit fit = least_squares({logarithms}, start);
    CHECK(fit.converged());
    CHECK(std::abs(fit.parameters[0] - 0.5) < 1e-5);  // the root of the least gain
    CHECK(test::error(fit.norm, std::sqrt(2) * std::log(2)) < 1e-10);
    CHECK_FALSE(least_squares({logarithms}, start, {.tolerance = 0.1}).converged());
    const LeastSquaresFit outside = least_squares({logarithms}, -start);
    CHECK_FALSE(outside.converged());
    CHECK(std::isinf(outside.norm));
}

TEST_CASE("the gaps of poles from another source are evened out, though their number varies") {
    // The poles lie at t + bend t^2 for t = 0.5, 1.5, ..., as far as the window reaches.
    const Window<double> window{0, 10};
    const auto poles = [&](double bend) {
        std::vector<double> log_poles;
        for (int n = 0; n < 15; ++n) {
            const double t = n + 0.5;
            if (t + bend * t * t < window.upper) log_poles.push_back(t + bend * t * t);
        }
        return log_poles;
    };
    const LeastSquaresProblem problem{
        [&](const Eigen::VectorXd& x) { return gap_residuals(poles(x[0]), window); },
        [&](const Eigen::VectorXd& x) {
            const auto count = std::ssize(poles(x[0]));
            const Eigen::ArrayXd t =
                Eigen::ArrayXd::LinSpaced(count, 1, static_cast<double>(count));
            return gap_jacobian(poles(x[0]), window, (t - 0.5).square().matrix());
        }};
    const LeastSquaresFit fit =
        least_squares(problem, Eigen::VectorXd::Constant(1, 0.04), {.tolerance = 1e-12});
    CHECK(fit.converged());
    CHECK(std::abs(fit.parameters[0]) < 1e-12);
    CHECK(poles(fit.parameters[0]).size() > poles(0.04).size());
}
