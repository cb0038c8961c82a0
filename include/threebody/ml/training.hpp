#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <threebody/ml/adam.hpp>
#include <threebody/progress.hpp>

namespace threebody::ml {

/// How the targets are scaled once their mean is taken off.
enum class Scaling : unsigned char {
    by_feature,  ///< each feature by its own deviation
    common,      ///< all alike, so that the loss weighs the features as the data's units do
};

enum class Decay : unsigned char {
    by_epoch,  ///< rate factor^epoch, as in the paper
    linear,    ///< from the rate to zero, step by step
};

struct Schedule {
    int epochs = 10;
    Index batch = 30;
    double rate = 1e-3;
    Decay decay = Decay::by_epoch;
    double factor = 0.5;

    /// The learning rate after `time` epochs.
    [[nodiscard]] double rate_at(double time) const {
        return rate *
               (decay == Decay::linear ? 1 - time / epochs : std::pow(factor, std::floor(time)));
    }
};

/// Calls step(rows, rate) for each batch of each epoch, with the rows shuffled anew each epoch.
template <class Step>
void for_batches(Index samples, const Schedule& schedule, Random& random, const Progress& progress,
                 Step step) {
    numerics::require(
        schedule.epochs > 0 && schedule.batch > 0 && schedule.rate > 0 && schedule.factor > 0,
        "train: the epochs, batch size, rate and decay factor must be positive");
    std::vector<Index> order(static_cast<std::size_t>(samples));
    std::iota(order.begin(), order.end(), 0);
    for (int epoch = 0; epoch < schedule.epochs; ++epoch) {
        random.choose(order, order.size());
        for (Index first = 0; first < samples; first += schedule.batch) {
            const double time = epoch + static_cast<double>(first) / static_cast<double>(samples);
            const auto count = static_cast<std::size_t>(std::min(schedule.batch, samples - first));
            step(std::span<const Index>(&order[static_cast<std::size_t>(first)], count),
                 schedule.rate_at(time));
            numerics::report(progress, time / schedule.epochs);
        }
    }
}

namespace detail {

inline constexpr Index feature_parts = 8;

/// Runs task(part, first, count) on runs of features. A thread keeps the features that the layers
/// give it.
template <class Task>
void for_feature_parts(Index features, Task task) {
    const auto run = [&](std::size_t index) {
        const auto part = static_cast<Index>(index);
        const Index first = features * part / feature_parts;
        task(part, first, features * (part + 1) / feature_parts - first);
    };
    parallel_for(feature_parts, run, features < 200 ? Sharing::serial : Sharing::pinned);
}

}  // namespace detail

/// Copies chosen rows of a data set into the first columns of `batch`, as many features as it has.
template <class Real>
void gather_batch(const RowsView<Real>& data, std::span<const Index> rows, Rows<Real>& batch) {
    detail::for_feature_parts(batch.rows(), [&](Index, Index first, Index count) {
        // Across the samples first, so that their cache misses overlap.
        for (Index i = first; i < first + count; ++i) {
            for (Index j = 0; const Index row : rows) batch(i, j++) = data(row, i);
        }
    });
}

/// How a sample's output is compared with its target.
enum class Distance : unsigned char {
    l1,   ///< the mean absolute difference, Eq. (56)
    rms,  ///< the root of the mean squared difference
};

/// The mean distance over the first `samples` columns. Its derivative by the output goes into
/// `gradient`.
template <class Real>
double mean_distance(Distance distance, const Rows<Real>& output, const Rows<Real>& target,
                     Index samples, Rows<Real>& gradient) {
    using Sums = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Line = Eigen::Array<Real, 1, Eigen::Dynamic>;
    const auto features = static_cast<Real>(output.rows());
    const Real weight = 1 / (static_cast<Real>(samples) * features);
    Sums sums(detail::feature_parts, output.cols());
    detail::for_feature_parts(output.rows(), [&](Index part, Index first, Index count) {
        auto error = gradient.middleRows(first, count).array();
        error = output.middleRows(first, count) - target.middleRows(first, count);
        error.rightCols(error.cols() - samples) = 0;
        if (distance == Distance::rms) {
            sums.row(part) = error.square().colwise().sum();
        } else {
            sums.row(part) = error.abs().colwise().sum();
            error = weight * error.sign();
        }
    });
    const Line mean = sums.colwise().sum() / features;
    if (distance == Distance::l1) return mean.head(samples).mean();
    const Line factor = weight / mean.sqrt().max(std::numeric_limits<Real>::epsilon());
    detail::for_feature_parts(output.rows(), [&](Index, Index first, Index count) {
        gradient.middleRows(first, count).array().rowwise() *= factor;
    });
    return mean.head(samples).sqrt().mean();
}

}  // namespace threebody::ml
