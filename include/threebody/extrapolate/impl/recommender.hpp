#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/extrapolate/detail/convergence_features.hpp>
#include <threebody/extrapolate/detail/ensemble_training.hpp>
#include <threebody/extrapolate/recommender.hpp>
#include <threebody/numerics/statistics.hpp>

namespace threebody::extrapolate {

namespace detail {

/// The median of the target, and its distances from the 16% and 84% quantiles.
struct PredictedQuantiles {
    double median;
    double below;
    double above;
};

/// The mean over the networks. Their scatter, which grows on tables unlike those of the training,
/// adds to both distances in quadrature.
[[nodiscard]] inline PredictedQuantiles predict_quantiles(std::span<const ml::Network<>> networks,
                                                          const ConvergenceFeatures& features) {
    constexpr double least_scatter = 1e-6;  // the calibration divides by the distances
    numerics::require(!networks.empty(), "Recommender: it has no networks");
    const ml::Rows<> inputs = as_rows(features.inputs(), ConvergenceFeatures::size);
    Eigen::ArrayX3d outputs(std::ssize(networks), 3);
    for (Eigen::Index i = 0; const ml::Network<>& network : networks)
        outputs.row(i++) = ml::run(network, inputs).cast<double>();
    const Eigen::Array3d mean = outputs.colwise().mean();
    const double scatter = std::sqrt((outputs.col(1) - mean[1]).square().mean()) + least_scatter;
    return {mean[1], std::hypot(mean[1] - mean[0], scatter),
            std::hypot(mean[2] - mean[1], scatter)};
}

/// A random part of a table, such as a user with less computer time would have. It keeps the last
/// three to six Nmax. Either it lacks up to a quarter of the frequencies at each end; or it is
/// sparse, with one to three frequencies, at the last Nmax or at all of them.
[[nodiscard]] inline BasisTable random_subtable(const BasisTable& table, Random& random) {
    constexpr double sparse_share = 0.4;
    const std::vector<Point>& mesh = table.curves().back().points();
    const int nmax = table.curves().back().nmax();
    const bool sparse = random.uniform() < sparse_share;
    const std::size_t quarter = (mesh.size() + 3) / 4;
    const std::size_t first = random.index(sparse ? mesh.size() - quarter + 1 : quarter);
    const std::size_t last = sparse ? std::min(first + random.index(3), mesh.size() - 1)
                                    : mesh.size() - 1 - random.index(quarter);
    const int narrow_from = sparse && random.uniform() < 0.5 ? nmax : 0;
    const int least_nmax = nmax - 4 - 2 * static_cast<int>(random.index(4));
    std::vector<Point> points = table.points();
    std::erase_if(points, [&](const Point& point) {
        const bool outside = point.hw < mesh[first].hw || point.hw > mesh[last].hw;
        return point.nmax < least_nmax || (point.nmax >= narrow_from && outside);
    });
    return {points, table.observable()};
}

}  // namespace detail

THREEBODY_HEAVY std::vector<ml::Shape> Recommender::shapes() {
    return ml::perceptron({detail::ConvergenceFeatures::size, 48, 48, 3});
}

THREEBODY_HEAVY Estimate Recommender::operator()(const BasisTable& table) const {
    const detail::ConvergenceFeatures features(table);
    const auto [median, below, above] = detail::predict_quantiles(networks, features);
    return {features.limit_of(median), Interval{features.limit_of(median - widening * below),
                                                features.limit_of(median + widening * above)}};
}

THREEBODY_HEAVY void Recommender::calibrate(std::span<const SolvedTable> tables,
                                            const Progress& progress) {
    constexpr std::size_t least_cases = 20;
    std::vector<double> needed;  // for each case, the widening that just covers its limit
    detail::for_truncations(tables, progress, [&](const BasisTable& part, double limit) {
        const detail::ConvergenceFeatures features(part);
        const auto [median, below, above] = detail::predict_quantiles(networks, features);
        const double error = features.target_of(limit) - median;
        needed.push_back(error < 0 ? -error / below : error / above);
    });
    detail::need(needed.size() >= least_cases, "calibration needs ", least_cases,
                 " truncated tables, and has ", needed.size());
    widening = numerics::quantile(needed, interval_coverage);
}

THREEBODY_HEAVY Recommender train_recommender(std::span<const SolvedTable> tables,
                                              const RecommenderOptions& options,
                                              const Progress& progress) {
    constexpr int subtables = 5;  // beside each whole table
    constexpr ml::Index batch = 64;
    const Random streams(~options.seed);  // apart from those of TUDa, which has the same seed
    Random random = streams.stream(0);
    std::vector<float> rows;
    const auto add_example = [&](const BasisTable& table, double limit) {
        const detail::ConvergenceFeatures features(table);
        rows.insert(rows.end(), features.inputs().begin(), features.inputs().end());
        rows.push_back(static_cast<float>(features.target_of(limit)));
    };
    detail::for_truncations(tables, numerics::unknown_stage_of(progress),
                            [&](const BasisTable& part, double limit) {
                                add_example(part, limit);
                                for (int i = 0; i < subtables; ++i)
                                    add_example(detail::random_subtable(part, random), limit);
                            });
    detail::need(!rows.empty(), "no training table has three Nmax in steps of 2");
    return {detail::train_members(Recommender::shapes(),
                                  detail::as_rows(rows, detail::ConvergenceFeatures::size + 1),
                                  ml::QuantileLoss{{0.16F, 0.5F, 0.84F}}, options.draws, batch,
                                  streams.stream(1), 0, options.networks, progress)};
}

}  // namespace threebody::extrapolate
