#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <thread>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/ml/perceptron.hpp>
#include <threebody/progress.hpp>

// What the TUDa networks and the recommender share in their training.

namespace threebody::extrapolate::detail {

/// Calls use(part, limit) for each table cut off at each of its Nmax. A part for which it throws
/// TooLittleData is passed over.
template <class Use>
void for_truncations(std::span<const SolvedTable> tables, const Progress& progress, Use use) {
    for (std::size_t i = 0; i < tables.size(); ++i) {
        for (const Curve& curve : tables[i].table.curves()) {
            numerics::report(progress, static_cast<double>(i) / static_cast<double>(tables.size()));
            static_cast<void>(attempt([&] {
                use(tables[i].table.select({.nmax = curve.nmax()}), tables[i].limit);
                return true;
            }));
        }
    }
    numerics::report(progress, 1);
}

[[nodiscard]] inline ml::Rows<> as_rows(const std::vector<float>& values, ml::Index columns) {
    return Eigen::Map<const ml::Rows<>>(values.data(), std::ssize(values) / columns, columns);
}

/// Trains the members `first` to `first + count - 1` of an ensemble, on all threads. Each sees
/// about `draws` examples, as one epoch on a random subset or as several epochs on all.
template <class Loss>
[[nodiscard]] std::vector<ml::Network<>> train_members(const std::vector<ml::Shape>& shapes,
                                                       const ml::Rows<>& examples, const Loss& loss,
                                                       ml::Index draws, ml::Index batch,
                                                       const Random& random, std::size_t first,
                                                       std::size_t count,
                                                       const Progress& progress) {
    constexpr double learning_rate = 5e-3;
    constexpr double weight_decay = 0.01;  // of AdamW
    numerics::require(draws > 0 && examples.rows() > 0,
                      "training needs examples, and draws from them");
    const ml::Index size = std::min(draws, examples.rows());
    const ml::Schedule schedule{.epochs = static_cast<int>((draws + size / 2) / size),
                                .batch = batch,
                                .rate = learning_rate,
                                .decay = ml::Decay::linear};
    std::vector<ml::Network<>> members(count);
    // One member may take long, so the calling thread also reports while it trains one.
    const std::thread::id caller = std::this_thread::get_id();
    double finished = 0;
    const Progress between_members = [&](double share) {
        numerics::report(progress, finished = share);
    };
    const Progress within_member = [&](double /*share*/) {
        if (std::this_thread::get_id() == caller) numerics::report(progress, finished);
    };
    const auto train = [&](std::size_t i) {
        Random own = random.stream(first + i);
        ml::Rows<> subset(size < examples.rows() ? size : 0, examples.cols());
        for (auto row : subset.rowwise()) {
            row = examples.row(
                static_cast<ml::Index>(own.index(static_cast<std::size_t>(examples.rows()))));
        }
        const ml::Rows<>& rows = subset.rows() > 0 ? subset : examples;
        members[i] = ml::fit(shapes, rows.leftCols(rows.cols() - 1), rows.rightCols(1), loss,
                             {schedule, {.shrinkage = weight_decay}}, own, within_member);
    };
    numerics::parallel_for(count, train, between_members);
    return members;
}

}  // namespace threebody::extrapolate::detail
