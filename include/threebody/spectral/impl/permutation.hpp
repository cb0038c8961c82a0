#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <threebody/spectral/detail/correlation_matrix.hpp>
#include <threebody/spectral/detail/sequential_test.hpp>
#include <threebody/spectral/detail/standardised_columns.hpp>
#include <threebody/spectral/edge_law.hpp>
#include <threebody/spectral/permutation.hpp>

namespace threebody::spectral {

namespace detail {

/// The two statistics of a correlation matrix.
struct Statistics {
    double spread;
    double largest;

    /// Both in one number, much like Fisher's sum of -ln p. Giving each test half the level instead
    /// wastes part of it, and a few points of power. The laws of white noise only weigh the two;
    /// the level does not rest on them.
    [[nodiscard]] double joint(std::size_t degrees, std::size_t variables) const {
        const auto shorter = static_cast<double>(std::min(degrees, variables));
        const auto longer = static_cast<double>(std::max(degrees, variables));
        const double pairs = shorter * (shorter - 1);
        const EdgeLaw edge(degrees, variables);
        // For a standard score z, this grows like z^2, as -ln p does, and vanishes for z << 0.
        const auto evidence = [](double z) { return std::pow(z + std::hypot(z, 2), 2); };
        return evidence((longer * spread * spread - pairs) / (2 * std::sqrt(pairs))) +
               evidence(((largest - edge.centre) / edge.width - EdgeLaw::mean) /
                        EdgeLaw::deviation);
    }
};

/// Discrete data give ties, which must count as reaching the data whatever the rounding. So the
/// observed statistics are lowered by this share, which is twice their error in float.
inline constexpr double tie_margin = 2e-6;

/// The statistics of the data and of their shuffles. A shuffle depends only on the seed and on its
/// number.
class Shuffles {
public:
    Shuffles(const StandardisedColumns& columns, std::uint64_t seed)
        : data_(columns.samples(), columns.size()), random_(Random(seed).stream(purpose)) {
        for (Eigen::Index j = 0; j < data_.cols(); ++j) data_.col(j) = columns[j].cast<float>();
        const auto entries = static_cast<std::size_t>(data_.size());
        const auto threads =
            std::clamp<std::size_t>(max_entries_in_copies / entries, 1, thread_count());
        if (threads > 1)
            per_thread_ = std::clamp<std::size_t>(entries_per_task / entries, 1, max_per_thread);
        matrices_.reserve(threads);
        for (std::size_t i = 0; i < threads; ++i) matrices_.emplace_back(data_);
    }
    Shuffles(const Shuffles&) = delete;  // the matrices refer to its data
    Shuffles& operator=(const Shuffles&) = delete;

    /// Those of the data, less the margin for ties.
    [[nodiscard]] Statistics observed(const Progress& progress) {
        CorrelationMatrix& matrix = matrices_.front();
        matrix.set_unshuffled(progress);
        return {std::max(0.0, matrix.spread() * (1 - tie_margin) - tie_margin / 2),
                matrix.largest_eigenvalue(random_, progress) * (1 - tie_margin)};
    }

    /// Those of the shuffles from `first` on: enough to occupy the threads, but none from `end` on.
    [[nodiscard]] std::vector<Statistics> draw(std::size_t first, std::size_t end,
                                               const Progress& progress) {
        std::vector<Statistics> drawn(std::min(matrices_.size() * per_thread_, end - first));
        const Progress silent;
        const auto task = [&](std::size_t from, std::size_t to) {
            CorrelationMatrix& matrix = matrices_[from / per_thread_];
            // Pinned sharing gives the first task to the calling thread.
            const Progress& own_progress = from == 0 ? progress : silent;
            for (std::size_t i = from; i < to; ++i) {
                const Random own = random_.stream(first + i);
                matrix.set_shuffled(own.stream(0), own_progress);
                drawn[i] = {matrix.spread(),
                            matrix.largest_eigenvalue(own.stream(1), own_progress)};
            }
        };
        parallel_blocks(drawn.size(), per_thread_, task, Sharing::pinned);
        return drawn;
    }

private:
    static constexpr std::uint64_t purpose = 0x7065726d;  ///< names the random stream
    /// Each thread has a copy of the data, so a huge matrix gets fewer threads.
    static constexpr std::size_t max_entries_in_copies = 1'000'000'000;
    /// A task shuffles a small matrix several times, to be worth waking a thread.
    static constexpr std::size_t entries_per_task = 200'000;
    static constexpr std::size_t max_per_thread = 16;

    Eigen::MatrixXf data_;
    Random random_;
    std::size_t per_thread_ = 1;
    std::vector<CorrelationMatrix> matrices_;  ///< one for each thread
};

}  // namespace detail

THREEBODY_HEAVY PermutationTest permutation_test(const Eigen::Ref<const Eigen::MatrixXd>& data,
                                                 const DetectOptions& options,
                                                 const Progress& progress) {
    const detail::StandardisedColumns columns(data);
    const std::size_t degrees = columns.samples() - 1;
    const std::size_t most = options.most_permutations();
    detail::Shuffles shuffles(columns, options.seed);
    std::vector<double> largest_drawn;
    const Progress report_drawn = !progress ? Progress() : Progress([&](double /*share*/) {
        progress(static_cast<double>(largest_drawn.size()) / static_cast<double>(most));
    });

    const detail::Statistics observed = shuffles.observed(report_drawn);
    const auto test_of = [&](double statistic, double level) {
        return detail::SequentialTest(
            statistic, options.stop_early ? detail::critical_count(most, level) : most + 1);
    };
    detail::SequentialTest joint = test_of(observed.joint(degrees, columns.size()), options.level);
    detail::SequentialTest john = test_of(observed.spread, options.level / 2);
    detail::SequentialTest largest = test_of(observed.largest, options.level / 2);
    // A test ignores the shuffles after its stop, so the number drawn at a time changes no result.
    while (largest_drawn.size() < most &&
           (joint.is_open() || john.is_open() || largest.is_open())) {
        for (const detail::Statistics& drawn :
             shuffles.draw(largest_drawn.size(), most, report_drawn)) {
            joint.add(drawn.joint(degrees, columns.size()));
            john.add(drawn.spread);
            largest.add(drawn.largest);
            largest_drawn.push_back(drawn.largest);
        }
    }
    numerics::report(progress, 1);

    PermutationTest result{joint.p_value(), john.p_value(), largest.p_value(),
                           std::max({joint.draws(), john.draws(), largest.draws()}), std::nullopt};
    if (result.permutations == most) {
        std::ranges::sort(largest_drawn, std::greater{});
        result.threshold = largest_drawn[detail::critical_count(most, options.level / 2) - 1] /
                           (1 - detail::tie_margin);
    }
    return result;
}

}  // namespace threebody::spectral
