#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <unsupported/Eigen/LevenbergMarquardt>

#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/spline.hpp>
#include <threebody/search/codec.hpp>
#include <threebody/search/finding.hpp>
#include <threebody/search/gap_residuals.hpp>

namespace threebody::search {

struct RefineOptions {
    ml::Index decoder_evaluations = 8;  ///< of the residuals, in the latent space
    ml::Index spline_evaluations = 60;  ///< of the residuals, for each spline basis
    ml::Index splines = 24;             ///< cubic B-splines in ln r; at most one for four poles
};

namespace detail {

using namespace numerics;

/// The potential at some parameters, and its derivatives by them as columns.
struct Tangent {
    Eigen::VectorXd potential;
    const ml::Rows<double>* directions;
};

struct Fit {
    Eigen::VectorXd potential;
    double norm;  ///< of the residuals
};

/// Eigen's Levenberg-Marquardt on the gap residuals of the potentials family(parameters).
template <class Family>
Fit minimise(GapResiduals& residuals, Family family, const Eigen::VectorXd& start,
             ml::Index evaluations) {
    const auto at = [&](const Eigen::VectorXd& change) { return family(start + change); };
    struct Problem : Eigen::DenseFunctor<double> {
        Problem(GapResiduals& of, decltype(at)& along, ml::Index size)
            : DenseFunctor(static_cast<int>(size), static_cast<int>(std::max(of.size(), size))),
              gaps(&of),
              tangents(&along) {}

        int operator()(const Eigen::VectorXd& x, Eigen::VectorXd& values) const {
            // A huge residual makes the solver shorten its step.
            if (!gaps->evaluate((*tangents)(x).potential, values)) values.setConstant(1e6);
            return 0;
        }
        int df(const Eigen::VectorXd& x, Eigen::MatrixXd& jacobian) const {
            const Tangent tangent = (*tangents)(x);
            gaps->differentiate(tangent.potential, *tangent.directions, jacobian);
            return 0;
        }

        GapResiduals* gaps;
        decltype(at)* tangents;
    };
    Problem problem(residuals, at, start.size());
    Eigen::VectorXd change = Eigen::VectorXd::Zero(start.size());
    Eigen::VectorXd values(problem.values());
    const Eigen::VectorXd initial = at(change).potential;
    if (!residuals.evaluate(initial, values))
        return {initial, std::numeric_limits<double>::infinity()};
    if (evaluations < 2) return {initial, values.norm()};
    Eigen::LevenbergMarquardt<Problem> solver(problem);
    solver.setMaxfev(evaluations);
    solver.setFtol(1e-3);
    solver.setXtol(1e-13);
    // The solver's own scaling would take huge steps where the potential is too weak to have poles.
    solver.setExternalScaling(true);
    solver.diag().setOnes(start.size());
    solver.setFactor(0.5);
    solver.minimize(change);
    return {at(change).potential, solver.fnorm()};
}

}  // namespace detail

/// Least squares on the gaps between the poles: first in the latent space of a codec, then in cubic
/// splines of ln r, which the roughness of the decoder no longer limits.
class Refiner {
public:
    /// The codec must outlive it.
    Refiner(const Codec& codec, const ScoreOptions<>& score, const RefineOptions& options = {})
        : codec_(&codec),
          options_(options),
          tolerance_(loss_tolerance(codec.shape(), score)),
          residuals_(codec.shape().grid(), score) {
        numerics::require(options.splines >= 4,
                          "RefineOptions: a cubic basis has at least 4 splines");
        const auto steps = static_cast<ml::Index>(codec.shape().steps);
        ml::Index count = std::clamp<ml::Index>(
            std::min(static_cast<ml::Index>(score.poles), steps) / 4, 4, options.splines);
        for (;; count = std::max<ml::Index>(4, count / 2)) {
            Basis& basis = bases_.emplace_back();
            const ml::Rows<double>& b = basis.functions = numerics::spline_basis(
                Eigen::ArrayXd::LinSpaced(steps, 0, 1), 3,
                Eigen::ArrayXd::LinSpaced(count - 2, 0, 1).segment(1, count - 4));
            numerics::serially(
                [&] { basis.projection = (b.transpose() * b).inverse() * b.transpose(); });
            if (count == 4) break;
        }
    }

    /// The refined scaled potential for each latent point, on all threads.
    [[nodiscard]] ml::Rows<double> operator()(const ml::RowsView<>& latent) const {
        ml::Rows<double> refined(latent.rows(), bases_.front().functions.rows());
        ml::detail::for_row_blocks(latent.rows(), 1, [&](ml::Index i, ml::Index) {
            GapResiduals residuals = residuals_;
            refined.row(i) =
                in_splines(residuals, in_latent_space(residuals, latent.row(i).cast<double>()))
                    .potential;
        });
        return refined;
    }

private:
    struct Basis {
        ml::Rows<double> functions;
        Eigen::MatrixXd projection;
    };

    [[nodiscard]] detail::Fit in_latent_space(GapResiduals& residuals,
                                              const Eigen::VectorXd& start) const {
        // One batch decodes a point and its finite differences at the price of the point alone.
        constexpr float step = 0.02F;
        const ml::Index size = start.size();
        Eigen::VectorXd last;
        ml::Rows<double> directions;
        detail::Tangent tangent{{}, &directions};
        const auto family = [&](const Eigen::VectorXd& point) {
            if (last.size() == 0 || point != last) {
                ml::Rows<> points = point.cast<float>().transpose().replicate(size + 1, 1);
                points.topRows(size).diagonal().array() += step;
                const ml::Rows<double> decoded = codec_->decode(points).cast<double>();
                tangent.potential = decoded.row(size);
                directions =
                    (decoded.topRows(size).rowwise() - decoded.row(size)).transpose() / step;
                last = point;
            }
            return tangent;
        };
        return detail::minimise(residuals, family, start, options_.decoder_evaluations);
    }

    [[nodiscard]] detail::Fit in_basis(GapResiduals& residuals, const Basis& basis,
                                       const detail::Fit& start) const {
        const auto family = [&](const Eigen::VectorXd& weights) {
            return detail::Tangent{basis.functions * weights, &basis.functions};
        };
        return detail::minimise(residuals, family, basis.projection * start.potential,
                                options_.spline_evaluations);
    }

    /// The loss jumps when a pole enters the window, and a fine basis can get stuck at such a jump
    /// or behind a barrier. So a fit that fails is repeated by way of ever coarser bases.
    [[nodiscard]] detail::Fit in_splines(GapResiduals& residuals, const detail::Fit& start) const {
        detail::Fit best = start;
        for (const detail::Fit* from : {&start, &std::as_const(best)}) {
            for (const Basis& basis : bases_) {
                detail::Fit fit = in_basis(residuals, basis, *from);
                if (&basis != &bases_.front()) fit = in_basis(residuals, bases_.front(), fit);
                if (fit.norm < best.norm) best = std::move(fit);
                if (best.norm < tolerance_) return best;
            }
        }
        return best;
    }

    const Codec* codec_;
    RefineOptions options_;
    double tolerance_;
    GapResiduals residuals_;
    std::vector<Basis> bases_;  ///< the finest first
};

}  // namespace threebody::search
