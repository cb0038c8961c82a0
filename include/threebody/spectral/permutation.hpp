#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>
#include <threebody/spectral/limits.hpp>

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

/// John's statistic and the largest eigenvalue of the correlation matrix, against those of the same
/// data with each column shuffled on its own. The p-values are valid for independent columns of any
/// distribution, if the rows are exchangeable. No spectrum is computed.
[[nodiscard]] THREEBODY_HEAVY PermutationTest
permutation_test(const Eigen::Ref<const Eigen::MatrixXd>& data, const DetectOptions& options = {},
                 const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/permutation.hpp>
#endif
