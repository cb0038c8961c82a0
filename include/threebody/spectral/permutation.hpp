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
#include <threebody/spectral/edge_law.hpp>

namespace threebody::spectral {

struct DetectOptions {
    double level = 0.05;           ///< the chance of a false alarm
    std::size_t permutations = 0;  ///< at most; if 0, it is 5 / level - 1, but at least 199
    bool stop_early = true;        ///< once it is certain that there is no signal
    std::uint64_t seed = 0;

    /// The most permutations that a test may need.
    [[nodiscard]] std::size_t most_permutations() const {
        numerics::require(level > 0 && level < 1, "detect: the level must lie between 0 and 1");
        const double most = permutations > 0 ? static_cast<double>(permutations)
                                             : std::max(199.0, std::ceil(5 / level) - 1);
        numerics::require(most <= limits::permutations,
                          "detect: this needs more than the limit of ", limits::permutations,
                          " permutations");
        numerics::require(2 / (most + 1) <= level, "detect: ", most,
                          " permutations are too few for this level; it takes ",
                          std::ceil(2 / level) - 1);
        return static_cast<std::size_t>(most);
    }
};

struct PermutationTest {
    double p_value;  ///< of the two statistics together
    double john;     ///< the p-values of each alone
    double largest;
    std::size_t permutations;  ///< that were needed
    /// The eigenvalue of the correlation matrix that noise passes with a chance of half the level,
    /// unless the shuffles stopped too early to tell.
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
    while (static_cast<double>(count + 1) / static_cast<double>(permutations + 1) <= level) ++count;
    return count;
}

/// The two statistics of one arrangement of the data.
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
        const auto evidence = [](double z) { return std::pow(z + std::hypot(z, 2), 2); };
        return evidence((longer * spread * spread - pairs) / (2 * std::sqrt(pairs))) +
               evidence(((largest - edge.centre) / edge.width - EdgeLaw::mean) /
                        EdgeLaw::deviation);
    }
};

[[nodiscard]] inline PermutationTest permute(const Columns& columns, const DetectOptions& options,
                                             const Progress& progress) {
    const std::size_t most = options.most_permutations();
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
    shufflers[0].keep();
    const Statistics observed{std::max(0.0, shufflers[0].spread() * (1 - rounding) - rounding / 2),
                              shufflers[0].largest(random) * (1 - rounding)};
    const auto tally = [&](double statistic, double level) {
        return Tally(statistic, options.stop_early ? critical_count(most, level) : most + 1);
    };
    const std::size_t degrees = columns.samples() - 1;
    Tally joint = tally(observed.joint(degrees, columns.size()), options.level);
    Tally john = tally(observed.spread, options.level / 2);
    Tally largest = tally(observed.largest, options.level / 2);

    std::vector<double> tops;
    std::vector<Statistics> round;
    while (tops.size() < most && (joint.is_open() || john.is_open() || largest.is_open())) {
        round.resize(std::min(threads * each, most - tops.size()));
        const auto draw = [&](std::size_t begin, std::size_t end) {
            Shuffler& shuffler = shufflers[begin / each];
            for (std::size_t i = begin; i < end; ++i) {
                const Random own = random.stream(tops.size() + i);
                shuffler.shuffle(own.stream(0));
                round[i] = {shuffler.spread(), shuffler.largest(own.stream(1))};
            }
        };
        parallel_blocks(round.size(), each, draw, Sharing::pinned);
        for (const Statistics& shuffled : round) {
            joint.add(shuffled.joint(degrees, columns.size()));
            john.add(shuffled.spread);
            largest.add(shuffled.largest);
            tops.push_back(shuffled.largest);
        }
        if (progress) progress(static_cast<double>(tops.size()) / static_cast<double>(most));
    }
    PermutationTest result{joint.p_value(), john.p_value(), largest.p_value(),
                           std::max({joint.draws(), john.draws(), largest.draws()}), std::nullopt};
    if (result.permutations == most) {
        std::ranges::sort(tops, std::greater{});
        result.threshold = tops[critical_count(most, options.level / 2) - 1] / (1 - rounding);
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
