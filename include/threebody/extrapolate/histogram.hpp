#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/scalar.hpp>
#include <threebody/numerics/statistics.hpp>

namespace threebody::extrapolate {

/// Predictions in bins of the Freedman-Diaconis width 2 IQR / n^(1/3). Values more than 100 IQR
/// beyond the quartiles have no bin, but count in the total.
class Histogram {
public:
    static constexpr std::size_t smoothing = 10;  ///< bins in the moving average

    explicit Histogram(std::vector<double> values) : total_(static_cast<double>(values.size())) {
        numerics::require(
            !values.empty() && std::ranges::all_of(values, numerics::is_finite<double>),
            "Histogram: it needs finite values");
        const double first = numerics::quantile(values, 0.25);
        const double third = numerics::quantile(values, 0.75);
        const double reach = outlier_distance * (third - first);
        std::erase_if(values, [&](double x) { return x < first - reach || x > third + reach; });
        width_ = 2 * (third - first) / std::cbrt(total_);
        // Empty bins at both ends leave room for the tails of the moving average.
        const auto [least, most] = std::ranges::minmax(values);
        start_ = least - smoothing * width_;
        const auto bin = [&](double x) {
            return smoothing + (width_ > 0 ? static_cast<std::size_t>((x - least) / width_) : 0);
        };
        counts_.resize(bin(most) + smoothing + 1);
        for (const double value : values) ++counts_[bin(value)];
        // An even window is centred by giving its two end bins half their weight.
        smoothed_.resize(counts_.size());
        constexpr std::size_t half = smoothing / 2;
        for (std::size_t i = half; i + half < counts_.size(); ++i) {
            const double sum = std::accumulate(&counts_[i - half], &counts_[i + half] + 1, 0.0);
            smoothed_[i] = (sum - (counts_[i - half] + counts_[i + half]) / 2) / smoothing;
        }
    }

    [[nodiscard]] double width() const { return width_; }
    [[nodiscard]] double centre(std::size_t bin) const {
        return start_ + (static_cast<double>(bin) + 0.5) * width_;
    }
    [[nodiscard]] const std::vector<double>& counts() const { return counts_; }
    [[nodiscard]] const std::vector<double>& smoothed() const { return smoothed_; }

    /// The mode of the smoothed bins. Its interval grows by the higher neighbour until it holds
    /// more than 68% of the values, so it need not be symmetric.
    [[nodiscard]] Estimate estimate() const {
        const auto mode =
            static_cast<std::size_t>(std::ranges::max_element(smoothed_) - smoothed_.begin());
        std::size_t left = mode;
        std::size_t right = mode;
        const std::size_t last = smoothed_.size() - 1;
        for (double sum = smoothed_[mode];
             sum <= interval_coverage * total_ && right - left < last;) {
            const bool down =
                right == last || (left > 0 && smoothed_[left - 1] > smoothed_[right + 1]);
            sum += smoothed_[down ? --left : ++right];
        }
        return {centre(mode), Interval{centre(left) - width_ / 2, centre(right) + width_ / 2}};
    }

private:
    static constexpr double outlier_distance = 100;  ///< in interquartile ranges

    double total_;
    double start_ = 0;
    double width_ = 0;
    std::vector<double> counts_;
    std::vector<double> smoothed_;
};

}  // namespace threebody::extrapolate
