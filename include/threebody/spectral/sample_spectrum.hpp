#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/spectral/marchenko_pastur.hpp>

namespace threebody::spectral {

/// The eigenvalues of a sample covariance matrix, with the size of the sample.
class SampleSpectrum {
public:
    /// `degrees` of freedom are the samples, less one if their mean was subtracted. Zeros may be
    /// left out if the number of `variables` is given. A negative value counts as 0 if it is within
    /// 1e-3 of the largest, as after rounding to a few digits.
    SampleSpectrum(std::vector<double> eigenvalues, std::size_t degrees, std::size_t variables = 0)
        : values_(std::move(eigenvalues)),
          degrees_(degrees),
          variables_(variables > 0 ? variables : values_.size()) {
        using numerics::require;
        require(degrees >= 2 && values_.size() >= 2,
                "a spectrum needs at least two eigenvalues and two degrees of freedom");
        require(values_.size() <= variables_, "there are more eigenvalues than variables");
        require(std::ranges::all_of(values_, numerics::is_finite<double>),
                "an eigenvalue is not finite");
        std::ranges::sort(values_, std::greater{});
        const std::size_t rank = std::min(degrees_, variables_);
        require(values_.size() >= rank, "the spectrum is incomplete: it has ", values_.size(),
                " of ", rank, " eigenvalues");
        const double rounding = 1e-3 * values_.front();
        require(rounding > 0 && values_.back() >= -rounding, "the eigenvalue ", values_.back(),
                " is not positive, so this is not the spectrum of a covariance matrix");
        // One positive eigenvalue too many means that no mean was subtracted.
        require(values_.size() <= rank + 1 || values_[rank + 1] <= rounding,
                "there are more positive eigenvalues than samples; check their number");
        if (values_.size() > rank && values_[rank] > rounding) ++degrees_;
        values_.resize(std::min(degrees_, variables_));
        const double floor = 1e-15 * static_cast<double>(rank) * values_.front();
        std::ranges::replace_if(values_, [&](double value) { return value < floor; }, 0.0);
    }

    /// Descending, and without the zeros that come from having more variables than degrees.
    [[nodiscard]] const std::vector<double>& eigenvalues() const { return values_; }
    [[nodiscard]] std::size_t degrees() const { return degrees_; }
    [[nodiscard]] std::size_t variables() const { return variables_; }
    [[nodiscard]] std::size_t longer_side() const { return std::max(degrees_, variables_); }

    /// K = variables / degrees.
    [[nodiscard]] double ratio() const {
        return static_cast<double>(variables_) / static_cast<double>(degrees_);
    }
    [[nodiscard]] double mean_variance() const {
        return std::reduce(values_.begin(), values_.end()) / static_cast<double>(variables_);
    }
    /// White noise of the same shape and mean variance.
    [[nodiscard]] MarchenkoPastur law() const { return MarchenkoPastur(ratio(), mean_variance()); }

private:
    std::vector<double> values_;
    std::size_t degrees_;
    std::size_t variables_;
};

/// The variance of some eigenvalues over their squared mean: John's U.
[[nodiscard]] inline double squared_relative_spread(const std::vector<double>& eigenvalues) {
    const auto count = static_cast<double>(eigenvalues.size());
    const double mean = std::reduce(eigenvalues.begin(), eigenvalues.end()) / count;
    double sum = 0;
    for (const double value : eigenvalues) sum += std::pow(value / mean - 1, 2);
    return sum / count;
}

/// For eigenvalues whose sample size is not known: the degrees of freedom at which white noise has
/// the same spread. As for `SampleSpectrum`, zeros may be left out if `variables` is given.
[[nodiscard]] inline std::size_t estimate_degrees(const std::vector<double>& eigenvalues,
                                                  std::size_t variables = 0) {
    std::vector<double> positive =
        SampleSpectrum(eigenvalues, std::max<std::size_t>(eigenvalues.size(), 2)).eigenvalues();
    std::erase(positive, 0.0);
    if (positive.size() < std::max(variables, eigenvalues.size())) return positive.size();
    // For noise, the squared relative spread is the ratio K.
    const auto rank = static_cast<double>(positive.size());
    return static_cast<std::size_t>(
        std::llround(rank / std::clamp(squared_relative_spread(positive), 1e-9, 1.0)));
}

}  // namespace threebody::spectral
