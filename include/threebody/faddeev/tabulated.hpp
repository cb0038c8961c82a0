#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/detail/lanes.hpp>
#include <threebody/detail/scalar.hpp>
#include <threebody/faddeev/detail/smooth_curve.hpp>
#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev {

namespace detail {

using namespace threebody::detail;

/// V(r) through the rows of a table, and beyond them.
class Tabulated {
public:
    /// `tail` is the power with which V falls beyond the last row, or 0 if it ends there.
    Tabulated(std::vector<double> r, std::vector<double> v, double tail)
        : r_(std::move(r)),
          v_(std::move(v)),
          tail_(tail),
          first_(first_resolved()),
          curve_(fit()) {}

    [[nodiscard]] double operator()(double r) const {
        if (r >= r_.back()) return tail_ > 0 ? v_.back() * std::pow(r_.back() / r, tail_) : 0;
        if (first_ == 0 || r >= r_[first_]) return r_.front() > 0 ? curve_(r) / r : curve_(r);
        // A polynomial would swing wildly through these rows. Their logarithm is joined instead.
        const auto above = std::max<std::size_t>(
            1, static_cast<std::size_t>(std::ranges::upper_bound(r_, r) - r_.begin()));
        return v_[above] *
               std::pow(v_[above - 1] / v_[above], (r_[above] - r) / (r_[above] - r_[above - 1]));
    }

private:
    /// The first row from which a repulsive core falls by less than a factor of 3 a row, counting
    /// only rows that are high above the rest.
    [[nodiscard]] std::size_t first_resolved() const {
        std::size_t first = 0;
        for (std::size_t i = 1; i + 8 < r_.size() && v_[i] > 0; ++i) {
            if (v_[i - 1] > 3 * v_[i] && v_[i + 2] > 0 && v_[i] > 1.5 * v_[i + 1] &&
                v_[i] * v_[i] < 1.1 * v_[i - 1] * v_[i + 1])
                first = i;
        }
        return first;
    }

    /// r V is regular for a Yukawa potential too. A row at r = 0 shows that V itself is.
    [[nodiscard]] SmoothCurve fit() const {
        const auto from = static_cast<std::ptrdiff_t>(first_);
        std::vector<double> x(r_.begin() + from, r_.end());
        std::vector<double> y(v_.begin() + from, v_.end());
        if (r_.front() > 0) std::ranges::transform(x, y, y.begin(), std::multiplies{});
        return {std::move(x), std::move(y)};
    }

    std::vector<double> r_;
    std::vector<double> v_;
    double tail_;
    std::size_t first_;
    SmoothCurve curve_;
};

/// A binding energy that a pair surely has: that in the best box around the minimum.
[[nodiscard]] inline double least_binding(const std::vector<double>& r,
                                          const std::vector<double>& v, double hbar2_over_m) {
    auto low = static_cast<std::size_t>(std::ranges::min_element(v) - v.begin());
    std::size_t high = low;
    double top = v[low];
    double binding = 0;
    while (high + 1 < v.size()) {
        top = std::max(top, low > 0 && v[low - 1] < v[high + 1] ? v[--low] : v[++high]);
        binding = std::max(
            binding, -top - hbar2_over_m * std::pow(std::numbers::pi / (r[high] - r[low]), 2));
    }
    return binding;
}

/// The power with which the last rows fall, or 0 if they do not.
[[nodiscard]] inline double tail_power(const std::vector<double>& r, const std::vector<double>& v) {
    const std::size_t last = r.size() - 1;
    // Rounded values need some distance between them.
    std::size_t row = last - 1;
    while (row > 1 && r[row] > 0.95 * r[last]) --row;
    return v[row] / v[last] > 1 && v[last] != 0
               ? std::log(v[row] / v[last]) / std::log(r[last] / r[row])
               : 0;
}

/// Whether the first row is close enough to the origin, or deep enough in a core, for the levels
/// not to hang on how V is continued below it.
[[nodiscard]] inline bool covers_origin(const std::vector<double>& r, const std::vector<double>& v,
                                        double hbar2_over_m) {
    double depth = 0;
    for (std::size_t i = 1; i < r.size() && v[i] > 0 && v[i - 1] > 0; ++i)
        depth +=
            (r[i] - r[i - 1]) * std::sqrt(std::sqrt(v[i]) * std::sqrt(v[i - 1]) / hbar2_over_m);
    std::size_t strongest = 0;
    for (std::size_t i = 0; i < r.size(); ++i) {
        if (r[i] * r[i] * std::abs(v[i]) > r[strongest] * r[strongest] * std::abs(v[strongest]))
            strongest = i;
    }
    return depth > 3.5 || r[0] <= 4.5 * (r[1] - r[0]) || r[0] < 0.15 * r[strongest];
}

}  // namespace detail

/// A smooth potential through at least 8 samples, at radii that ascend from 0 or more.
///
/// Between the rows it has two continuous derivatives, and its error falls with the sixth power of
/// their spacing. Below the first row, r V is continued smoothly. Beyond the last, a tail that
/// falls faster than 1/r^3 goes on as a power law, and any other rest is cut off. Throws if that
/// rest is not small: then the table does not reach far enough, or its zero is not the threshold.
/// Throws too if it starts where the wave function is still large.
[[nodiscard]] inline PairPotential tabulated(const std::vector<double>& radii,
                                             const std::vector<double>& values,
                                             double hbar2_over_m) {
    using namespace detail;
    require(radii.size() >= 8 && values.size() == radii.size(),
            "a table of a smooth potential needs at least 8 rows");
    require(radii.front() >= 0 &&
                std::ranges::adjacent_find(radii, std::greater_equal{}) == radii.end() &&
                all_finite(radii.data(), radii.size()) && all_finite(values.data(), values.size()),
            "tabulated: the rows must be finite, and their radii ascend from 0 or more");
    require(hbar2_over_m > 0, "tabulated: hbar2_over_m must be positive");
    const double power = tail_power(radii, values);
    const bool falls = power > 3;
    const double scale = std::max(
        {hbar2_over_m / (radii.back() * radii.back()) * (falls ? 10 : 0.01),
         least_binding(radii, values, hbar2_over_m), falls ? -std::ranges::min(values) : 0});
    require(std::abs(values.back()) <= 1e-3 * scale, "the potential does not go to zero: it is ",
            values.back(), " in the last row, at r = ", radii.back(),
            ". Continue the table, or shift it so that its tail is 0");
    require(covers_origin(radii, values, hbar2_over_m), "the table starts at r = ", radii.front(),
            ", where the wave function is still large. Add rows at smaller r");
    return {Tabulated(radii, values, falls ? power : 0), hbar2_over_m, radii};
}

}  // namespace threebody::faddeev
