#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <vector>

#include <threebody/numerics/statistics.hpp>
#include <threebody/spectral/spectrum.hpp>

namespace threebody::spectral {

struct EmpiricalOptions {
    /// The kernel's width is smoothing * (standard deviation) * count^(-1/5).
    double smoothing = 0.3;
    std::size_t drop = 0;   ///< so many of the largest eigenvalues are left out
    bool staircase = true;  ///< whether flows use the counted F(x), which needs no smoothing
};

/// The spectrum of a list of eigenvalues, without its zeros. The density is a Gaussian kernel
/// estimate in lambda, reflected at the largest eigenvalue.
class Empirical final : public Spectrum {
public:
    explicit Empirical(std::vector<double> eigenvalues, const EmpiricalOptions& options = {})
        : staircase_(options.staircase) {
        numerics::require(options.smoothing > 0 && std::isfinite(options.smoothing),
                          "Empirical: the smoothing must be positive");
        numerics::require(
            std::ranges::all_of(eigenvalues, [](double x) { return x >= 0 && std::isfinite(x); }),
            "Empirical: the eigenvalues must be finite and not negative");
        std::erase(eigenvalues, 0.0);
        numerics::require(eigenvalues.size() >= 2 && options.drop <= eigenvalues.size() - 2,
                          "Empirical: at least two positive eigenvalues must be left");
        std::ranges::sort(eigenvalues, std::greater{});
        top_ = eigenvalues[options.drop];
        for (std::size_t i = options.drop; i < eigenvalues.size(); ++i) {
            depths_.push_back(1 - eigenvalues[i] / top_);
            momenta_.push_back(1 / eigenvalues[i] - 1 / top_);
        }
        const double deviation =
            numerics::mean_and_deviation(depths_).deviation * std::sqrt(1 - 1 / count());
        numerics::require(deviation > 0, "Empirical: the eigenvalues are all equal");
        width_ = options.smoothing * deviation * std::pow(count(), -0.2);
    }

    [[nodiscard]] double top() const { return top_; }
    [[nodiscard]] double bandwidth() const { return width_ * top_; }

    /// Deep in a gap the density underflows to 0, and the slope is not finite.
    [[nodiscard]] Modes modes(double scale) const override {
        using namespace std::numbers;
        const double lambda = 1 / (1 + scale * top_);  // in units of the top
        const double depth = scale * top_ * lambda;
        // A kernel nine widths further away than the nearest one adds less than a rounding error.
        const auto next = std::ranges::upper_bound(depths_, depth);
        const double nearest =
            std::min(depth - next[-1], next == depths_.end() ? 1 : *next - depth);
        const double reach = nearest + 9 * width_;
        auto centre = std::ranges::lower_bound(depths_, depth - reach);
        auto below = static_cast<double>(centre - depths_.begin());  // the modes below the scale
        double weight = 0;                                           // the sum of the kernels
        double moment = 0;  // the sum of z times each, which is minus their derivative
        // The sign is -1 for the mirror image of an eigenvalue.
        const auto add = [&](double z, double sign) {
            const double kernel = std::exp(-z * z / 2);
            weight += kernel;
            moment += z * kernel;
            below += sign * std::erfc(-sign * z / sqrt2) / 2;
        };
        for (; centre != depths_.end() && *centre <= depth + reach; ++centre) {
            add((depth - *centre) / width_, 1);
            if (depth + *centre <= reach) add((depth + *centre) / width_, -1);
        }
        return {weight * lambda * lambda * top_ * inv_sqrtpi / (sqrt2 * width_ * count()),
                below / count(), -depth * (2 + lambda * moment / (weight * width_))};
    }

    [[nodiscard]] double share(double scale) const override {
        if (!staircase_) return modes(scale).share;
        return static_cast<double>(std::ranges::upper_bound(momenta_, scale) - momenta_.begin()) /
               count();
    }

    [[nodiscard]] std::vector<double> jumps() const override {
        return staircase_ ? momenta_ : std::vector<double>();
    }

private:
    [[nodiscard]] double count() const { return static_cast<double>(depths_.size()); }

    bool staircase_;
    double top_ = 0;
    double width_ = 0;             ///< in units of the top
    std::vector<double> depths_;   ///< 1 - lambda / top, ascending
    std::vector<double> momenta_;  ///< squared, ascending
};

}  // namespace threebody::spectral
