#pragma once

#include <functional>
#include <optional>

#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/progress.hpp>

namespace threebody::search {

/// Residuals as a function of some parameters. Both functions are called on the caller's thread.
struct LeastSquaresProblem {
    /// Nothing, or a value that is not finite, marks parameters that are out of bounds.
    std::function<std::optional<Eigen::VectorXd>(const Eigen::VectorXd& parameters)> residuals;

    /// A row for each residual and a column for each parameter. It is called only within bounds.
    /// If it is empty, central differences take its place.
    std::function<Eigen::MatrixXd(const Eigen::VectorXd& parameters)> jacobian{};

    /// The number of residuals may vary, as that of poles in a window does. More than this, by
    /// default twice the number at the start, counts as out of bounds.
    std::optional<Eigen::Index> max_residuals{};
};

struct LeastSquaresOptions {
    /// The norm of the residuals must end below this. If it is not set, any minimum will do.
    std::optional<double> tolerance{};
    Eigen::Index max_evaluations = 1000;  ///< of the residuals, apart from those for differences
    double least_gain =
        1e-10;  ///< it ends when a step lowers the sum of squares by a smaller share
    /// If set, all parameters count alike, and the first step is at most so long. Otherwise each is
    /// scaled by its effect on the residuals, which takes long steps along those that have little.
    std::optional<double> first_step{};
    double difference_step = 1e-6;  ///< times the size of a parameter, or times 1 if that is more
};

struct LeastSquaresFit : Outcome {
    Eigen::VectorXd parameters{};
    double norm = 0;  ///< of the residuals; infinite if the start is out of bounds
};

/// Minimises the norm of the residuals by Eigen's Levenberg-Marquardt method.
[[nodiscard]] THREEBODY_HEAVY LeastSquaresFit least_squares(const LeastSquaresProblem& problem,
                                                            const Eigen::VectorXd& start,
                                                            const LeastSquaresOptions& options = {},
                                                            const Progress& progress = {});

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/least_squares.hpp>
#endif
