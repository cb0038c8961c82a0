#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/progress.hpp>
#include <threebody/spectral/detail/columns.hpp>
#include <threebody/spectral/detail/shuffler.hpp>

namespace threebody::spectral {

struct DetectOptions {
    double level = 0.05;  ///< the chance of a false alarm; each of the two tests gets half of it
    std::size_t permutations = 0;  ///< at most; if 0, it is 10 / level - 1, but at least 199
    bool stop_early = true;        ///< once it is certain that there is no signal
    std::uint64_t seed = 0;

    /// The most permutations that a test may need.
    [[nodiscard]] std::size_t most_permutations() const {
        detail::require(level > 0 && level < 1, "detect: the level must lie between 0 and 1");
        const double most = permutations > 0 ? static_cast<double>(permutations)
                                             : std::max(199.0, std::ceil(10 / level) - 1);
        detail::require(most <= limits::permutations, "detect: this needs more than the limit of ",
                        limits::permutations, " permutations");
        detail::require(2 / (most + 1) <= level, "detect: ", most,
                        " permutations can never find a signal at this level; it takes ",
                        std::ceil(2 / level) - 1);
        return static_cast<std::size_t>(most);
    }
};

struct PermutationTest {
    double john;  ///< the two p-values
    double largest;
    std::size_t permutations;  ///< that were needed
    /// The eigenvalue of the correlation matrix above which the second test rejects, unless that
    /// test stopped early.
    std::optional<double> threshold;
};

namespace detail {

/// Counts the shuffles that reach the observed statistic, and stops at the `enough`-th. Its
/// p-value is that of Besag and Clifford, which is valid in spite of the stop.
class Tally {
public:
    Tally(double observed, std::size_t enough) : least_(observed), enough_(enough) {}

    [[nodiscard]] bool is_open() const { return reached_ < enough_; }
    [[nodiscard]] std::size_t draws() const { return draws_; }

    void add(double statistic) {
        if (!is_open()) return;
        ++draws_;
        if (statistic >= least_) ++reached_;
    }

    [[nodiscard]] double p_value() const {
        const std::size_t self = is_open() ? 1 : 0;
        return static_cast<double>(reached_ + self) / static_cast<double>(draws_ + self);
    }

private:
    double least_;
    std::size_t enough_;
    std::size_t reached_ = 0;
    std::size_t draws_ = 0;
};

/// A test rejects if fewer than this many of its shuffles reach the data.
[[nodiscard]] inline std::size_t critical_count(std::size_t permutations, double level) {
    std::size_t count = 1;
    while (2 * static_cast<double>(count + 1) / static_cast<double>(permutations + 1) <= level)
        ++count;
    return count;
}

[[nodiscard]] inline PermutationTest permute(const Columns& columns, const DetectOptions& options,
                                             const Progress& progress) {
    const std::size_t most = options.most_permutations();
    const std::size_t critical = critical_count(most, options.level);
    Eigen::MatrixXf data(columns.samples(), columns.size());
    for (Eigen::Index j = 0; j < data.cols(); ++j) data.col(j) = columns[j].cast<float>();

    // Each thread has a copy of the data, so a huge matrix gets fewer. A round is a few
    // milliseconds at least; the shuffles of the last one that come after the stop are not counted.
    const auto entries = static_cast<std::size_t>(data.size());
    const std::size_t threads = std::clamp<std::size_t>(1'000'000'000 / entries, 1, thread_count());
    const std::size_t each = threads == 1 ? 1 : std::clamp<std::size_t>(200'000 / entries, 1, 16);
    std::vector<Shuffler> shufflers(threads, Shuffler(data));

    // Discrete data give ties, which must count as reached whatever the rounding.
    constexpr double rounding = 2e-6;
    const Random random = Random(options.seed).stream(0x7065726d);
    const std::size_t enough = options.stop_early ? critical : most + 1;
    shufflers[0].keep();
    Tally john(shufflers[0].spread() * (1 - rounding) - rounding / 2, enough);
    Tally largest(shufflers[0].largest(random) * (1 - rounding), enough);

    std::vector<double> tops;
    std::vector<std::pair<double, double>> round;
    for (std::size_t first = 0; first < most && (john.is_open() || largest.is_open());) {
        round.resize(std::min(threads * each, most - first));
        const auto draw = [&](std::size_t begin, std::size_t end) {
            Shuffler& shuffler = shufflers[begin / each];
            for (std::size_t i = begin; i < end; ++i) {
                const Random own = random.stream(first + i);
                shuffler.shuffle(own);
                round[i] = {shuffler.spread(),
                            largest.is_open() ? shuffler.largest(own.stream(0)) : 0};
            }
        };
        parallel_blocks(round.size(), each, draw, Sharing::pinned);
        for (const auto& [spread, top] : round) {
            john.add(spread);
            largest.add(top);
            tops.push_back(top);
        }
        first += round.size();
        if (progress) progress(static_cast<double>(first) / static_cast<double>(most));
    }
    PermutationTest result{john.p_value(), largest.p_value(),
                           std::max(john.draws(), largest.draws()), std::nullopt};
    if (largest.is_open()) {
        std::ranges::sort(tops, std::greater{});
        result.threshold = tops[critical - 1] / (1 - rounding);
    }
    return result;
}

}  // namespace detail

/// John's statistic and the largest eigenvalue of the correlation matrix, against those of the same
/// data with each column shuffled on its own. The p-values are valid for independent columns of any
/// distribution, if the rows are exchangeable. No spectrum is computed.
[[nodiscard]] inline PermutationTest permutation_test(const Eigen::Ref<const Eigen::MatrixXd>& data,
                                                      const DetectOptions& options = {},
                                                      const Progress& progress = {}) {
    return detail::permute(detail::Columns(data), options, progress);
}

}  // namespace threebody::spectral
