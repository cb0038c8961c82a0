#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/ml/perceptron.hpp>

// What the TUDa networks and the recommender share in their training.

namespace threebody::extrapolate::detail {

/// Calls use(part) for the table cut off at each of its Nmax. A part for which it throws
/// TooLittleData is passed over.
template <class Use>
void for_truncations(const BasisTable& table, Use use) {
    for (const Curve& curve : table.curves()) {
        static_cast<void>(attempt([&] {
            use(table.select({.nmax = curve.nmax()}));
            return true;
        }));
    }
}

[[nodiscard]] inline ml::Rows<> as_rows(const std::vector<float>& values, ml::Index columns) {
    return Eigen::Map<const ml::Rows<>>(values.data(), std::ssize(values) / columns, columns);
}

/// Trains the members `first` to `first + count - 1` of an ensemble, on all threads. Each sees
/// about `draws` examples, whether that is a share of them all or many epochs.
template <class Loss>
[[nodiscard]] std::vector<ml::Network<>> train_members(const std::vector<ml::Shape>& shapes,
                                                       const ml::Rows<>& examples, const Loss& loss,
                                                       ml::Index draws, ml::Index batch,
                                                       const Random& random, std::size_t first,
                                                       std::size_t count) {
    require(draws > 0 && examples.rows() > 0, "training needs examples, and draws from them");
    const ml::Index size = std::min(draws, examples.rows());
    const ml::Schedule schedule{.epochs = static_cast<int>((draws + size / 2) / size),
                                .batch = batch,
                                .rate = 5e-3,
                                .decay = ml::Decay::linear};
    std::vector<ml::Network<>> members(count);
    parallel_for(count, [&](std::size_t i) {
        Random own = random.stream(first + i);
        ml::Rows<> share(size < examples.rows() ? size : 0, examples.cols());
        for (auto row : share.rowwise()) {
            row = examples.row(
                static_cast<ml::Index>(own.index(static_cast<std::size_t>(examples.rows()))));
        }
        const ml::Rows<>& rows = share.rows() > 0 ? share : examples;
        members[i] = ml::fit(shapes, rows.leftCols(rows.cols() - 1), rows.rightCols(1), loss,
                             {schedule, {.shrinkage = 0.01}}, own);
    });
    return members;
}

}  // namespace threebody::extrapolate::detail
