#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <threebody/numerics/spline.hpp>
#include <threebody/search/detail/potential_residuals.hpp>
#include <threebody/search/least_squares.hpp>
#include <threebody/search/refine.hpp>

namespace threebody::search {

namespace detail {

inline constexpr ml::Index least_splines = 4;  ///< of a cubic basis

/// A family of scaled potentials is `potential(parameters)`, and `directions(parameters)`, whose
/// columns are its derivatives. This one is the sums of splines.
struct SplineFamily {
    const SplineBasis* basis;

    [[nodiscard]] Eigen::VectorXd potential(const Eigen::VectorXd& weights) const {
        return basis->functions * weights;
    }
    [[nodiscard]] const ml::Rows<double>& directions(const Eigen::VectorXd& /*weights*/) const {
        return basis->functions;
    }
};

/// The family of the potentials that a codec decodes.
class DecodedFamily {
public:
    explicit DecodedFamily(const Codec& codec) : codec_(&codec) {}

    [[nodiscard]] Eigen::VectorXd potential(const Eigen::VectorXd& point) {
        decode_around(point);
        return potential_;
    }
    [[nodiscard]] const ml::Rows<double>& directions(const Eigen::VectorXd& point) {
        decode_around(point);
        return directions_;
    }

private:
    /// One batch decodes a point and its finite differences at the price of the point alone.
    void decode_around(const Eigen::VectorXd& point) {
        constexpr float step = 0.02F;  // long, since the decoder has the digits of float
        if (point_.size() > 0 && point == point_) return;
        const ml::Index size = point.size();
        ml::Rows<> points = point.cast<float>().transpose().replicate(size + 1, 1);
        points.topRows(size).diagonal().array() += step;
        const ml::Rows<double> decoded = codec_->decode(points).cast<double>();
        potential_ = decoded.row(size);
        directions_ = (decoded.topRows(size).rowwise() - decoded.row(size)).transpose() / step;
        point_ = point;
    }

    const Codec* codec_;
    Eigen::VectorXd point_;
    Eigen::VectorXd potential_;
    ml::Rows<double> directions_;
};

struct FittedPotential {
    Eigen::VectorXd potential;
    double norm;  ///< of the residuals
};

template <class Family>
[[nodiscard]] FittedPotential fit_family(PotentialResiduals& residuals, Family family,
                                         const Eigen::VectorXd& start, ml::Index evaluations) {
    // A fit that gains less has arrived, or is stuck and better tried in another basis.
    constexpr double least_gain = 1e-3;
    // The solver's own scaling would take huge steps where the potential is too weak to have poles.
    constexpr double first_step = 0.5;
    const LeastSquaresFit fit = least_squares(
        {[&](const Eigen::VectorXd& x) { return residuals(family.potential(x)); },
         [&](const Eigen::VectorXd& x) {
             return residuals.jacobian(family.potential(x), family.directions(x));
         },
         residuals.max_count()},
        start,
        {.max_evaluations = evaluations, .least_gain = least_gain, .first_step = first_step});
    return {family.potential(fit.parameters), fit.norm};
}

/// The loss jumps when a pole enters the window, and a fine basis can get stuck at such a jump or
/// behind a barrier. So a fit that fails is repeated by way of ever coarser bases, from the start
/// and then from the best so far.
[[nodiscard]] inline FittedPotential fit_splines(PotentialResiduals& residuals,
                                                 const std::vector<SplineBasis>& bases,
                                                 const FittedPotential& start,
                                                 ml::Index evaluations, double tolerance) {
    const auto fit_in = [&](const SplineBasis& basis, const FittedPotential& from) {
        return fit_family(residuals, SplineFamily{&basis}, basis.projection * from.potential,
                          evaluations);
    };
    FittedPotential best = start;
    for (const FittedPotential* from : {&start, &std::as_const(best)}) {
        for (const SplineBasis& basis : bases) {
            FittedPotential fit = fit_in(basis, *from);
            if (&basis != &bases.front()) fit = fit_in(bases.front(), fit);
            if (fit.norm < best.norm) best = std::move(fit);
            if (best.norm < tolerance) return best;
        }
    }
    return best;
}

/// Cubic B-splines with evenly spaced knots.
[[nodiscard]] inline SplineBasis even_splines(ml::Index steps, ml::Index count) {
    const ml::Rows<double> b = numerics::spline_basis(
        Eigen::ArrayXd::LinSpaced(steps, 0, 1), 3,
        Eigen::ArrayXd::LinSpaced(count - 2, 0, 1).segment(1, count - least_splines));
    SplineBasis basis{b, {}};
    numerics::serially([&] { basis.projection = (b.transpose() * b).inverse() * b.transpose(); });
    return basis;
}

}  // namespace detail

THREEBODY_HEAVY Refiner::Refiner(const Codec& codec, const ScoreOptions<>& score,
                                 const RefineOptions& options, Objective objective)
    : codec_(&codec), score_(score), options_(options), objective_(std::move(objective)) {
    using detail::least_splines;
    constexpr ml::Index poles_per_spline = 4;
    numerics::require(options.splines >= least_splines,
                      "RefineOptions: a cubic basis has at least 4 splines");
    check_score_options(codec.shape(), score);
    const auto steps = static_cast<ml::Index>(codec.shape().steps);
    ml::Index count =
        std::clamp(std::min(static_cast<ml::Index>(score.poles), steps) / poles_per_spline,
                   least_splines, options.splines);
    for (; count > least_splines; count /= 2) bases_.push_back(detail::even_splines(steps, count));
    bases_.push_back(detail::even_splines(steps, least_splines));
}

THREEBODY_HEAVY ml::Rows<double> Refiner::operator()(const ml::RowsView<>& latent,
                                                     const Progress& progress) const {
    const GridShape shape = codec_->shape();
    const double tolerance = objective_.tolerance.value_or(loss_tolerance(shape, score_));
    const detail::PotentialResiduals prototype(shape.grid(), score_, objective_.residuals);
    ml::Rows<double> refined(latent.rows(), static_cast<ml::Index>(shape.steps));
    const auto refine_row = [&](ml::Index i, ml::Index /*count*/) {
        detail::PotentialResiduals residuals = prototype;
        const detail::FittedPotential decoded =
            detail::fit_family(residuals, detail::DecodedFamily(*codec_),
                               latent.row(i).cast<double>(), options_.decoder_evaluations);
        refined.row(i) =
            detail::fit_splines(residuals, bases_, decoded, options_.spline_evaluations, tolerance)
                .potential;
    };
    ml::for_row_blocks(latent.rows(), 1, refine_row, progress);
    return refined;
}

}  // namespace threebody::search
