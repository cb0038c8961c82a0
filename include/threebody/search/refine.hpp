#pragma once

#include <vector>

#include <threebody/numerics/compiled.hpp>
#include <threebody/search/codec.hpp>
#include <threebody/search/finding.hpp>

namespace threebody::search {

struct RefineOptions {
    ml::Index decoder_evaluations = 8;  ///< of the residuals, in the latent space
    ml::Index spline_evaluations = 60;  ///< of the residuals, for each spline basis
    ml::Index splines = 24;             ///< cubic B-splines in ln r; at most one for four poles
};

namespace detail {

struct SplineBasis {
    ml::Rows<double> functions;  ///< a row for each step and a column for each spline
    Eigen::MatrixXd projection;  ///< from a potential to the weights that fit it best
};

}  // namespace detail

/// Least squares on the residuals of an objective: first in the latent space of a codec, then in
/// cubic splines of ln r, which the roughness of the decoder no longer limits.
class Refiner {
public:
    /// The codec must outlive it.
    THREEBODY_HEAVY Refiner(const Codec& codec, const ScoreOptions<>& score,
                            const RefineOptions& options = {}, Objective objective = {});

    /// The refined scaled potential for each latent point, on all threads.
    [[nodiscard]] THREEBODY_HEAVY ml::Rows<double> operator()(const ml::RowsView<>& latent,
                                                              const Progress& progress = {}) const;

private:
    const Codec* codec_;
    ScoreOptions<> score_;
    RefineOptions options_;
    Objective objective_;
    std::vector<detail::SplineBasis> bases_;  ///< the finest first
};

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/refine.hpp>
#endif
