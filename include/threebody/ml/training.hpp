#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <threebody/ml/adam.hpp>

namespace threebody::ml {

/// Is told the finished share of a job, from 0 to 1. It may throw to stop the job.
using Progress = std::function<void(double)>;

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
        return rate * (decay == Decay::linear ? 1 - time / epochs : std::pow(factor, std::floor(time)));
    }
};

/// Calls step(rows, rate) for each batch of each epoch, with the rows shuffled anew each epoch.
template <class Step>
void for_batches(Index samples, const Schedule& schedule, Random& random, const Progress& progress, Step step) {
    detail::require(schedule.epochs > 0 && schedule.batch > 0 && schedule.rate > 0 && schedule.factor > 0,
                    "train: the epochs, batch size, rate and decay factor must be positive");
    std::vector<Index> order(static_cast<std::size_t>(samples));
    std::iota(order.begin(), order.end(), 0);
    for (int epoch = 0; epoch < schedule.epochs; ++epoch) {
        random.choose(order, order.size());
        for (Index first = 0; first < samples; first += schedule.batch) {
            const double time = epoch + static_cast<double>(first) / static_cast<double>(samples);
            const auto count = static_cast<std::size_t>(std::min(schedule.batch, samples - first));
            step(std::span<const Index>(&order[static_cast<std::size_t>(first)], count), schedule.rate_at(time));
            if (progress) progress(time / schedule.epochs);
        }
    }
}

/// Copies chosen rows of a data set into the first columns of `batch`, as many features as it has.
template <class Real>
void gather_batch(const RowsView<Real>& data, std::span<const Index> rows, Rows<Real>& batch) {
    detail::parallel_blocks(
        static_cast<std::size_t>(batch.rows()), 256,
        [&](std::size_t begin, std::size_t end) {
            const auto first = static_cast<Index>(begin);
            const auto count = static_cast<Index>(end - begin);
            for (Index j = 0; j < std::ssize(rows); ++j) {
                batch.col(j).segment(first, count) = data.row(rows[static_cast<std::size_t>(j)]).segment(first, count).transpose();
            }
        },
        detail::Schedule::pinned);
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
    using Line = Eigen::Array<Real, 1, Eigen::Dynamic>;
    const Real weight = Real(1) / static_cast<Real>(samples * output.rows());
    gradient = output - target;
    if (distance == Distance::l1) {
        const Real sum = gradient.leftCols(samples).cwiseAbs().sum();
        gradient = weight * gradient.cwiseSign();
        return sum * weight;
    }
    const Line rms = (gradient.colwise().squaredNorm() / static_cast<Real>(output.rows())).cwiseSqrt();
    gradient.array().rowwise() *= Line(weight / rms.max(std::numeric_limits<Real>::epsilon()));
    return rms.head(samples).mean();
}

}  // namespace threebody::ml
