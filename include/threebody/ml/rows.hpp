#pragma once

#include <cstddef>
#include <span>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody::ml {

using Eigen::Index;

/// A data set, one sample a row.
template <class Real = float>
using Rows = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Rows that are read in place: a `Rows`, a block of one, or a map of other memory.
template <class Real = float>
using RowsView = Eigen::Ref<const Rows<numerics::Plain<Real>>>;

using RowVector = Eigen::Matrix<float, 1, Eigen::Dynamic>;

struct Moments {
    RowVector mean;
    RowVector deviation;  ///< the sample standard deviation

    /// A column that never varies, like the last of a scaled potential, becomes 0.
    void standardise(Rows<>& rows) const {
        const RowVector inverse = (deviation.array() > 0).select(deviation.array().inverse(), 0);
        for (Index i = 0; i < rows.rows(); ++i)
            rows.row(i) = (rows.row(i) - mean).cwiseProduct(inverse);
    }

    void restore(Rows<>& rows) const {
        // Eigen would treat the ends of a row by its alignment, and so by its place in the batch.
        for (Index i = 0; i < rows.rows(); ++i) {
            numerics::transform_lanes(
                static_cast<std::size_t>(rows.cols()), rows.row(i).data(),
                [](const auto& x, const auto& scale, const auto& shift) {
                    return x * scale + shift;
                },
                rows.row(i).data(), deviation.data(), mean.data());
        }
    }
};

/// The moments of each column of at least two rows.
[[nodiscard]] inline Moments column_moments(const RowsView<>& rows) {
    const auto count = static_cast<double>(rows.rows());
    Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(rows.cols());
    Eigen::RowVectorXd squares = mean;
    for (Index i = 0; i < rows.rows(); ++i) mean += rows.row(i).cast<double>();
    mean /= count;
    for (Index i = 0; i < rows.rows(); ++i)
        squares += (rows.row(i).cast<double>() - mean).cwiseAbs2();
    return {mean.cast<float>(), (squares / (count - 1)).cwiseSqrt().cast<float>()};
}

template <class Real>
[[nodiscard]] std::span<const Real> row_span(const Rows<Real>& rows, Index row) {
    return {rows.row(row).data(), static_cast<std::size_t>(rows.cols())};
}

template <class Real>
[[nodiscard]] std::span<const Real> as_span(const Rows<Real>& rows) {
    return {rows.data(), static_cast<std::size_t>(rows.size())};
}

/// Rows that go through a network together.
inline constexpr Index row_batch = 32;

/// A number of rows in whole batches that gives each thread a few blocks.
[[nodiscard]] inline Index balanced_block(Index rows) {
    constexpr Index blocks_per_thread = 4;
    return row_batch * (1 + rows / (row_batch * blocks_per_thread * numerics::thread_count()));
}

/// Runs task(first, count) on consecutive blocks of rows, on all threads.
template <class Task>
void for_row_blocks(Index rows, Index block, Task task, const Progress& progress = {}) {
    numerics::parallel_blocks(
        static_cast<std::size_t>(rows), static_cast<std::size_t>(block),
        [&](std::size_t begin, std::size_t end) {
            task(static_cast<Index>(begin), static_cast<Index>(end - begin));
        },
        progress);
}

namespace detail {
using namespace numerics;
}  // namespace detail

}  // namespace threebody::ml
