#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/spectral/classical.hpp>
#include <threebody/spectral/permutation.hpp>

namespace threebody::spectral {

struct Detection {
    /// For a data matrix, that of its columns scaled to their mean variance. The eigenvalues and
    /// variances below are in the same units.
    SampleSpectrum spectrum;
    Test john = john_test(spectrum);
    Test largest = largest_eigenvalue_test(spectrum);
    bool signal = false;           ///< whether `p_value` is at most the level
    double p_value = 1;            ///< of the two tests together
    std::size_t permutations = 0;  ///< 0 if the p-values assume white Gaussian noise

    double noise_variance = 0;
    double edge = 0;       ///< of the Marchenko-Pastur law with that variance
    double threshold = 0;  ///< noise alone passes it with a chance of half the level
    /// Eigenvalues above the threshold. A signal that stays inside the bulk has none.
    std::size_t outliers = 0;
    std::vector<std::size_t> constant_columns{};  ///< counted from 0; they are left out
};

namespace detail {

/// The threshold of the largest eigenvalue for white noise of unit variance.
[[nodiscard]] inline double white_threshold(const SampleSpectrum& spectrum, double level) {
    require(level >= 1e-200 && level < 1, "detect: the level must lie between 0 and 1");
    const EdgeLaw law(spectrum.degrees(), spectrum.variables());
    return law.centre + law.width * tracy_widom_threshold(level / 2);
}

/// Sets the threshold, and what follows from it: the outliers, the noise variance and the edge.
inline void apply_threshold(Detection& found, double threshold) {
    found.threshold = threshold;
    found.outliers = static_cast<std::size_t>(std::ranges::count_if(
        found.spectrum.eigenvalues(), [&](double value) { return value > threshold; }));
    found.noise_variance = noise_variance(found.spectrum, found.outliers);
    found.edge = found.noise_variance * std::pow(1 + std::sqrt(found.spectrum.ratio()), 2);
}

}  // namespace detail

/// Tests whether the columns of a data matrix, whose rows are samples, are correlated. The tests
/// are calibrated by `permutation_test`, so the noise may have any mean, variances and tails.
[[nodiscard]] inline Detection detect(const Eigen::Ref<const Eigen::MatrixXd>& data,
                                      const DetectOptions& options = {},
                                      const Progress& progress = {}) {
    // The spectrum counts as one more step after the permutations.
    const double tested = 1 - 1 / static_cast<double>(options.most_permutations() + 1);
    const PermutationTest test =
        permutation_test(data, options, numerics::stage_of(progress, 0, tested));
    Detection found{
        data_spectrum(data, Scaling::equal_variances, numerics::stage_of(progress, tested, 1))};
    found.john.p_value = test.john;
    found.largest.p_value = test.largest;
    found.permutations = test.permutations;
    found.constant_columns = constant_columns(data);
    found.p_value = test.p_value;
    found.signal = found.p_value <= options.level;
    const double threshold =
        found.spectrum.mean_variance() *
        (test.threshold ? *test.threshold : detail::white_threshold(found.spectrum, options.level));
    // Without a signal there are no outliers.
    const double top = found.spectrum.eigenvalues().front();
    detail::apply_threshold(found, found.signal ? threshold : std::max(threshold, top));
    return found;
}

/// Tests a bare spectrum against white Gaussian noise of unknown variance, with half the level for
/// each test. Heavy tails and unequal variances count as signal; only the data can tell them apart.
[[nodiscard]] inline Detection detect(const SampleSpectrum& spectrum, double level = 0.05) {
    const double threshold = detail::white_threshold(spectrum, level);
    Detection found{spectrum};
    found.p_value = std::min(1.0, 2 * std::min(found.john.p_value, found.largest.p_value));
    found.signal = found.p_value <= level;
    detail::apply_threshold(found, threshold * spectrum.mean_variance());
    // Outliers lower the estimate of the noise, which may uncover more of them.
    for (std::size_t known = 0; found.outliers > known;) {
        known = found.outliers;
        detail::apply_threshold(found, threshold * found.noise_variance);
    }
    return found;
}

}  // namespace threebody::spectral
