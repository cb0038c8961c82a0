#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <stdexcept>
#include <vector>

#include <threebody/ml/rows.hpp>
#include <threebody/score.hpp>
#include <threebody/sensitivity.hpp>

namespace threebody::search {

/// LCLoss as a least-squares problem in the scaled potential, with the displacement following in
/// closed form. Each gap between poles gives ln(gap / mean gap). Near a limit cycle their norm is
/// LCLoss; far from one, the logarithm keeps them nearly linear in the scaled potential. The empty
/// margins at both ends of the window count in the same way once they exceed the mean gap; without
/// them, evenly spaced poles in a corner of the window would do.
class GapResiduals {
public:
    GapResiduals(const Grid<double>& grid, const ScoreOptions<>& options)
        : scorer_(grid, options),
          options_(options),
          size_(static_cast<ml::Index>(1.1 * phase_for_poles(grid, options.channel, options.poles) /
                                       std::numbers::pi) +
                16) {}

    /// The number of poles varies a little, so the last residuals are 0.
    [[nodiscard]] ml::Index size() const { return size_; }

    /// Tells whether the potential has usable poles.
    bool evaluate(const Eigen::VectorXd& scaled, Eigen::VectorXd& residuals) {
        try {
            if (!scorer_(scaled).lc_loss) return false;
        } catch (const std::invalid_argument&) {
            return false;
        }
        if (std::ssize(scorer_.log_poles()) >= size_ - 1) return false;
        const Eigen::VectorXd gaps = gaps_of(scorer_.log_poles());
        const ml::Index inner = gaps.size() - 2;
        residuals.setZero();
        residuals.head(gaps.size()) =
            (gaps.array() / gaps.tail(inner).mean()).log() / std::sqrt(inner);
        residuals.head(2) = residuals.head(2).cwiseMax(0);
        return residuals.allFinite();
    }

    /// The derivatives of the residuals along the columns of `directions`, at a usable potential.
    void differentiate(const Eigen::VectorXd& scaled, const ml::Rows<double>& directions,
                       Eigen::MatrixXd& jacobian) {
        const Grid<double>& grid = scorer_.grid();
        const ml::Index steps = scaled.size();
        const Eigen::Map<const Eigen::ArrayXd> r(grid.radii().data(), steps);
        const Eigen::ArrayXd root = (4 * (scaled.array() + scorer_(scaled).displacement)).exp();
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
        const std::vector<double> flat =
            sensitivity.shifts({changes_.data(), static_cast<std::size_t>(changes_.size())},
                               static_cast<std::size_t>(changes_.cols()));

        const Eigen::VectorXd gaps = gaps_of(sensitivity.log_poles());
        const ml::Index inner = gaps.size() - 2;
        const Eigen::Map<const ml::Rows<double>> shifts(flat.data(), inner + 1, directions.cols());
        const double mean_gap = gaps.tail(inner).mean();
        jacobian.setZero();
        auto used = jacobian.topRows(gaps.size());
        used << shifts.row(0), -shifts.row(inner), shifts.bottomRows(inner) - shifts.topRows(inner);
        used.array().colwise() /= gaps.array();
        used.rowwise() -=
            (shifts.row(inner) - shifts.row(0)) / (mean_gap * static_cast<double>(inner));
        used /= std::sqrt(inner);
        for (const ml::Index margin : {0, 1}) {
            if (gaps[margin] <= mean_gap) used.row(margin).setZero();
        }
    }

private:
    /// The two margins, then the gaps between the poles.
    [[nodiscard]] Eigen::VectorXd gaps_of(const std::vector<double>& log_poles) const {
        const Eigen::Map<const Eigen::VectorXd> poles(log_poles.data(), std::ssize(log_poles));
        const ml::Index inner = poles.size() - 1;
        Eigen::VectorXd gaps(inner + 2);
        gaps << poles[0] - scorer_.window().lower, scorer_.window().upper - poles[inner],
            poles.tail(inner) - poles.head(inner);
        return gaps;
    }

    Scorer<> scorer_;
    ScoreOptions<> options_;
    ml::Index size_;
    ml::Rows<double> changes_;
};

}  // namespace threebody::search
