#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <threebody/extrapolate/detail/examples.hpp>
#include <threebody/extrapolate/detail/pattern.hpp>
#include <threebody/extrapolate/statistics.hpp>

namespace threebody::extrapolate {

/// Networks that read the median of the limit and its 16% and 84% quantiles off the end of a table.
/// They need three Nmax, and use up to five. An energy never lies above the variational bound.
struct Recommender {
    std::vector<ml::Network<>> networks;
    double widening = 1;  ///< of the interval, from `calibrate`

    [[nodiscard]] static std::vector<ml::Shape> shapes() {
        return ml::perceptron({detail::Pattern::size, 48, 48, 3});
    }

    /// The table's observable must be that of the training.
    [[nodiscard]] Estimate operator()(const BasisTable& table) const {
        const detail::Pattern pattern(table);
        const auto [middle, below, above] = read(pattern);
        return {pattern.decode(middle), Interval{pattern.decode(middle - widening * below),
                                                 pattern.decode(middle + widening * above)}};
    }

    /// Sets the widening so that the interval covers 68% of the limits of these tables, cut off at
    /// each Nmax. Their interactions must not have been in the training.
    void calibrate(std::span<const SolvedTable> tables) {
        std::vector<double> needed;
        for (const SolvedTable& solved : tables) {
            detail::for_truncations(solved.table, [&](const BasisTable& part) {
                const detail::Pattern pattern(part);
                const auto [middle, below, above] = read(pattern);
                const double miss = pattern.encode(solved.limit) - middle;
                needed.push_back(miss < 0 ? -miss / below : miss / above);
            });
        }
        detail::need(needed.size() >= 20, "calibration needs 20 truncated tables, and has ",
                     needed.size());
        widening = numerics::quantile(needed, 0.68);
    }

private:
    struct Reading {
        double middle;
        double below;
        double above;
    };

    /// The networks' mean. Their disagreement, which grows on tables unlike those that they know,
    /// adds to the distances of the quantiles.
    [[nodiscard]] Reading read(const detail::Pattern& pattern) const {
        numerics::require(!networks.empty(), "Recommender: it has no networks");
        const ml::Rows<> inputs = detail::as_rows(pattern.inputs(), detail::Pattern::size);
        Eigen::ArrayX3d outputs(std::ssize(networks), 3);
        for (Eigen::Index i = 0; const ml::Network<>& network : networks)
            outputs.row(i++) = ml::run(network, inputs).cast<double>();
        const Eigen::Array3d mean = outputs.colwise().mean();
        const double scatter = std::sqrt((outputs.col(1) - mean[1]).square().mean()) + 1e-6;
        return {mean[1], std::hypot(mean[1] - mean[0], scatter),
                std::hypot(mean[2] - mean[1], scatter)};
    }
};

struct RecommenderOptions {
    std::size_t networks = 16;
    ml::Index draws = 1'000'000;  ///< examples that each network sees
    std::uint64_t seed = 0;
};

namespace detail {

/// A table as a user might have less of it: it starts at a later Nmax, and either lacks some outer
/// frequencies, or has only one to three of them, at its last Nmax or throughout.
[[nodiscard]] inline BasisTable thinned(const BasisTable& table, Random& random) {
    const std::vector<Point>& last = table.curves().back().points();
    const bool sparse = random.uniform() < 0.4;
    const std::size_t trim = (last.size() + 3) / 4;
    const std::size_t first = random.index(sparse ? last.size() - trim + 1 : trim);
    const std::size_t end = sparse ? first + random.index(3) : last.size() - 1 - random.index(trim);
    const int from = sparse && random.uniform() < 0.5 ? last[0].nmax : 0;
    const int least_nmax = last[0].nmax - 4 - 2 * static_cast<int>(random.index(4));
    std::vector<Point> points = table.points();
    std::erase_if(points, [&](const Point& point) {
        const bool outside =
            point.hw < last[first].hw || point.hw > last[std::min(end, last.size() - 1)].hw;
        return point.nmax < least_nmax || (point.nmax >= from && outside);
    });
    return {points, table.observable()};
}

}  // namespace detail

/// Trains on each table at each Nmax, whole and thinned out. Calibrate the result afterwards.
[[nodiscard]] inline Recommender train_recommender(std::span<const SolvedTable> tables,
                                                   const RecommenderOptions& options = {}) {
    constexpr int views = 6;
    std::vector<float> rows;
    Random random = Random(~options.seed).stream(0);
    for (const SolvedTable& solved : tables) {
        detail::for_truncations(solved.table, [&](const BasisTable& part) {
            for (int view = 0; view < views; ++view) {
                const detail::Pattern pattern(view == 0 ? part : detail::thinned(part, random));
                rows.insert(rows.end(), pattern.inputs().begin(), pattern.inputs().end());
                rows.push_back(static_cast<float>(pattern.encode(solved.limit)));
            }
        });
    }
    detail::need(!rows.empty(), "no training table has three Nmax in steps of 2");
    return {detail::train_members(Recommender::shapes(),
                                  detail::as_rows(rows, detail::Pattern::size + 1),
                                  ml::QuantileLoss{{0.16F, 0.5F, 0.84F}}, options.draws, 64,
                                  Random(~options.seed).stream(1), 0, options.networks)};
}

}  // namespace threebody::extrapolate
