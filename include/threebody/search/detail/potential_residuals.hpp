#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <threebody/ml/rows.hpp>
#include <threebody/search/gap_residuals.hpp>
#include <threebody/search/objective.hpp>
#include <threebody/sensitivity.hpp>

namespace threebody::search::detail {

/// The residuals of an objective as a function of the scaled potential, with the displacement
/// following in closed form. It reuses its buffers, so each thread needs its own copy.
class PotentialResiduals {
public:
    /// Without residuals of one's `own`, they are those of the gaps.
    PotentialResiduals(const Grid<double>& grid, const ScoreOptions<>& options,
                       PoleResiduals own = {})
        : scorer_(grid, options), options_(options), own_(std::move(own)) {}

    /// A bound on their number, if one is known.
    [[nodiscard]] std::optional<ml::Index> max_count() const {
        if (own_) return std::nullopt;
        // There is a pole for each pi of the WKB phase, but for the error of that approximation.
        constexpr double excess = 1.1;
        constexpr ml::Index spare = 16;
        const double phase = phase_for_poles(scorer_.grid(), options_.channel, options_.poles);
        return static_cast<ml::Index>(excess * phase / std::numbers::pi) + spare;
    }

    /// Nothing for a potential with under three poles, or one past the `limits`.
    [[nodiscard]] std::optional<Eigen::VectorXd> operator()(const Eigen::VectorXd& scaled) {
        Score<> score;
        try {
            score = scorer_(scaled);
        } catch (const std::invalid_argument&) {
            return std::nullopt;
        }
        if (!score.lc_loss) return std::nullopt;
        return own_ ? own_residuals(score.displacement, scorer_.log_poles())
                    : gap_residuals(scorer_.log_poles(), scorer_.window());
    }

    /// The derivatives along the columns of `directions`, at a potential that has residuals.
    [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& scaled,
                                           const ml::Rows<double>& directions) {
        const Derivatives at = differentiate(scaled, directions);
        return own_ ? own_jacobian(at) : gap_jacobian(at.log_poles, scorer_.window(), at.shifts);
    }

private:
    /// The displacement and the poles, and their derivatives with a column for each direction.
    struct Derivatives {
        double displacement;
        Eigen::RowVectorXd displacement_shifts;
        std::vector<double> log_poles;
        Eigen::MatrixXd shifts;
    };

    [[nodiscard]] Derivatives differentiate(const Eigen::VectorXd& scaled,
                                            const ml::Rows<double>& directions) {
        const Grid<double>& grid = scorer_.grid();
        const ml::Index steps = scaled.size();
        const double displacement = scorer_(scaled).displacement;
        const Eigen::Map<const Eigen::ArrayXd> r(grid.radii().data(), steps);
        const Eigen::ArrayXd root = (4 * (scaled.array() + displacement)).exp();
        const Eigen::ArrayXd u = -root.square();
        const PoleSensitivity sensitivity(Potential(grid, std::vector(u.begin(), u.end())),
                                          options_.channel, options_.alpha);

        // The displacement takes back the mean change, weighted by each step's share of the phase.
        const Eigen::VectorXd shares =
            root.tail(steps - 1) * (r.tail(steps - 1) - r.head(steps - 1));
        const Eigen::RowVectorXd mean =
            shares.transpose() * directions.bottomRows(steps - 1) / shares.sum();
        changes_.resize(steps, directions.cols());
        for (ml::Index i = 0; i < steps; ++i)
            changes_.row(i) = 8 * u[i] * (directions.row(i) - mean);
        const std::vector<double> shifts =
            sensitivity.shifts(ml::as_span(changes_), static_cast<std::size_t>(changes_.cols()));
        return {displacement, -mean, sensitivity.log_poles(),
                Eigen::Map<const ml::Rows<double>>(
                    shifts.data(), std::ssize(sensitivity.log_poles()), directions.cols())};
    }

    [[nodiscard]] Eigen::VectorXd own_residuals(double displacement,
                                                const std::vector<double>& log_poles) const {
        const std::vector<double> values =
            own_({lc_loss(log_poles), displacement, coverage(log_poles, scorer_.window()),
                  log_poles.size()},
                 log_poles);
        return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
    }

    /// Central differences of the user's function alone: the poles move along their exact
    /// derivatives, so none is searched anew, and none enters or leaves the window.
    [[nodiscard]] Eigen::MatrixXd own_jacobian(const Derivatives& at) const {
        constexpr double reach = 1e-4;  // of a step: in the least gap, or in the displacement
        const Eigen::Map<const Eigen::VectorXd> poles(at.log_poles.data(), at.shifts.rows());
        const ml::Index inner = poles.size() - 1;
        const double least_gap = (poles.tail(inner) - poles.head(inner)).minCoeff();
        const ml::Index count = own_residuals(at.displacement, at.log_poles).size();
        Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(count, at.shifts.cols());
        for (ml::Index k = 0; k < jacobian.cols(); ++k) {
            const double speed = std::max(at.shifts.col(k).cwiseAbs().maxCoeff() / least_gap,
                                          std::abs(at.displacement_shifts[k]));
            if (!std::isnormal(speed)) continue;
            const auto moved = [&](double step) {
                const Eigen::VectorXd shifted = poles + step * at.shifts.col(k);
                return own_residuals(at.displacement + step * at.displacement_shifts[k],
                                     {shifted.begin(), shifted.end()});
            };
            const double step = reach / speed;
            const Eigen::VectorXd above = moved(step);
            const Eigen::VectorXd below = moved(-step);
            // Where the residuals jump in number or end, there is no slope to follow.
            if (above.size() == count && below.size() == count && (above - below).allFinite())
                jacobian.col(k) = (above - below) / (2 * step);
        }
        return jacobian;
    }

    Scorer<> scorer_;
    ScoreOptions<> options_;
    PoleResiduals own_;
    ml::Rows<double> changes_;
};

}  // namespace threebody::search::detail
