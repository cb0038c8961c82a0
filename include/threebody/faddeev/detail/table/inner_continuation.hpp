#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include <boost/math/special_functions/sinhc.hpp>

#include <threebody/faddeev/detail/table/rows.hpp>

// The potential below the first row of a table.

namespace threebody::faddeev::detail {

/// A value of the potential outside a table, and how far it may be off.
struct Extrapolated {
    double value;
    double error;
};

/// A + B exp(-b r) through the first rows of a repulsive wall, as is usual for RKR curves.
class ExponentialWall {
public:
    /// The rows must pass `is_wall`.
    explicit ExponentialWall(const TableRows& rows) : radius_(rows.r[0]), value_(rows.v[0]) {
        const std::array<std::size_t, 4> at = descent(rows);
        const auto width = [&](std::size_t k) { return rows.r[at[k + 1]] - rows.r[at[k]]; };
        // The slope in the middle of step k, if the wall has this rate.
        const auto slope = [&](std::size_t k, double rate) {
            return (rows.v[at[k]] - rows.v[at[k + 1]]) / width(k) /
                   boost::math::sinhc_pi(rate * width(k) / 2);
        };
        const auto rate = [&](std::size_t k) {
            constexpr int iterations = 4;  // each gains a digit or more
            double value = 0;
            for (int i = 0; i < iterations; ++i)
                value =
                    2 * std::log(slope(k, value) / slope(k + 1, value)) / (width(k) + width(k + 1));
            return value;
        };
        step_ = rows.r[at[1]] - radius_;
        rate_ = rate(0);
        slope_ = (rows.v[at[1]] - value_) / rise(-step_);
        // A coarse table may have too few rows in its wall to show a drift of the rate.
        drift_ = at[3] > at[2] ? 3 * std::abs(rate_ - rate(1)) / (rows.r[at[3]] - radius_)
                               : std::abs(rate_) / radius_;
    }

    /// Whether the first rows fall faster than 1/r^2, which no polynomial would follow inwards.
    [[nodiscard]] static bool is_wall(const TableRows& rows) {
        const std::array<std::size_t, 4> at = descent(rows);
        const double lowest = rows.v[rows.bottom()];
        return at[2] > at[1] && rows.v[0] - lowest > (rows.v[at[1]] - lowest) *
                                                         std::pow(rows.r[at[1]] / rows.r[0], 2);
    }

    [[nodiscard]] Extrapolated operator()(double r) const {
        const double depth = radius_ - r;
        const double gain = slope_ * rise(depth);
        return {value_ + gain, gain * std::min(0.5, drift_ * std::pow(depth + step_, 2))};
    }

private:
    /// Four rows down the wall, far enough apart for rounding not to matter. Where the wall ends,
    /// they repeat.
    [[nodiscard]] static std::array<std::size_t, 4> descent(const TableRows& rows) {
        constexpr double drop = 0.15;  // of the height, from one to the next
        const std::size_t bottom = rows.bottom();
        std::array<std::size_t, 4> at{};
        for (std::size_t k = 1; k < at.size(); ++k) {
            const double goal = std::lerp(rows.v[at[k - 1]], rows.v[bottom], drop);
            at[k] = at[k - 1];
            while (at[k] < bottom && (at[k] == at[k - 1] || rows.v[at[k]] > goal)) ++at[k];
        }
        return at;
    }

    [[nodiscard]] double rise(double depth) const {
        constexpr double largest_exponent = 200;  // far from overflow, and opaque long before
        return rate_ == 0 ? depth : std::expm1(std::min(rate_ * depth, largest_exponent)) / rate_;
    }

    double radius_;
    double value_;
    double step_;
    double rate_;
    double slope_;
    double drift_;  ///< the change of the rate with r
};

/// Newton's series through the first rows, up to its smallest terms. It is one for r V if V is
/// `singular`, as a Yukawa core is.
class StartSeries {
public:
    /// It does not reach further below the rows than this many of their steps.
    static constexpr double reach = 4.5;

    StartSeries(const TableRows& rows, bool singular) : singular_(singular) {
        constexpr std::size_t most_terms = 9;
        constexpr double slowest = 0.8;  // ratio of the geometric series that stands for the rest
        constexpr double caution = 2;    // the next terms may fall less than the last ones did
        for (std::size_t i = 0; i < rows.size() && radii_.size() < most_terms; ++i) {
            if (i > 0 && rows.r[i] < radii_.back() + rows.r[0] / reach) continue;
            double difference = rows.v[i] * (singular ? rows.r[i] : 1);
            for (std::size_t k = 0; k < radii_.size(); ++k)
                difference = (difference - differences_[k]) / (rows.r[i] - radii_[k]);
            radii_.push_back(rows.r[i]);
            differences_.push_back(difference);
            noise_.push_back(rows.noise[i] * (singular ? rows.r[i] : 1));
        }
        std::vector<double> sizes;
        double product = 1;
        for (std::size_t k = 0; k < radii_.size(); ++k) {
            sizes.push_back(std::abs(differences_[k] * product));
            product *= rows.r[0] / 2 - radii_[k];
        }
        const auto pair = [&](std::size_t k) { return sizes[k] + sizes[k - 1]; };
        std::size_t last = std::min<std::size_t>(2, sizes.size() - 1);
        for (std::size_t k = 3; k < sizes.size(); ++k) last = pair(k) < pair(last) ? k : last;
        differences_.resize(last + 1);
        if (last + 1 == most_terms && pair(last) > 0) {
            const double ratio = std::min(slowest, pair(last) / pair(last - 2));
            rest_share_ = caution * ratio / (1 - ratio);
        }
        for (std::size_t j = 0; j <= last; ++j) {
            for (std::size_t k = 0; k <= last; ++k) noise_[j] /= j == k ? 1 : radii_[j] - radii_[k];
        }
    }

    /// r must lie below the rows.
    [[nodiscard]] Extrapolated operator()(double r) const {
        Extrapolated sum{0, 0};
        double product = singular_ ? 1 / r : 1;
        for (std::size_t k = 0; k < differences_.size(); ++k) {
            const double term = differences_[k] * product;
            sum.value += term;
            if (k + 2 >= differences_.size()) sum.error += rest_share_ * std::abs(term);
            product *= r - radii_[k];
        }
        double variance = 0;
        for (std::size_t j = 0; j < differences_.size(); ++j)
            variance += std::pow(noise_[j] * product / (r - radii_[j]), 2);
        sum.error += std::sqrt(variance);
        return sum;
    }

private:
    bool singular_;
    std::vector<double> radii_;
    std::vector<double> differences_;
    std::vector<double> noise_;  ///< of each row, times its barycentric weight
    double rest_share_ = 1;      ///< the size of the terms left out, over that of the last two
};

/// The series for V or for r V, whichever converges better.
class PolynomialStart {
public:
    explicit PolynomialStart(const TableRows& rows) : best_(rows, false), alternative_(rows, true) {
        constexpr double decisive = 10;  // a ratio of errors that settles the choice
        const double middle = rows.r[0] / 2;
        if (alternative_(middle).error < best_(middle).error) std::swap(best_, alternative_);
        is_decided_ = decisive * best_(middle).error < alternative_(middle).error;
    }

    [[nodiscard]] Extrapolated operator()(double r) const {
        const auto [value, error] = best_(r);
        return {value,
                is_decided_ ? error : std::max(error, std::abs(alternative_(r).value - value))};
    }

private:
    StartSeries best_;
    StartSeries alternative_;
    bool is_decided_;  ///< if not, their difference counts as an error
};

using InnerContinuation = std::variant<PolynomialStart, ExponentialWall>;

/// Throws if the levels would depend on the continuation.
[[nodiscard]] inline InnerContinuation continue_inwards(const TableRows& rows,
                                                        double hbar2_over_m) {
    constexpr double thin_wall = 0.2;     // below the opacity of an RKR curve with four levels
    constexpr double near_origin = 0.15;  // of the well's radius: under 1% of a level lies inside
    const double opacity = rows.wall_opacity(hbar2_over_m);
    if (opacity > thin_wall && ExponentialWall::is_wall(rows)) return ExponentialWall(rows);
    require(opacity > opaque_wall || rows.r[0] <= StartSeries::reach * (rows.r[1] - rows.r[0]) ||
                rows.r[0] < near_origin * rows.r[rows.strongest(rows.v.back())],
            "the table starts at r = ", rows.r[0],
            ", where the wave function is still large. Add rows at smaller r");
    return PolynomialStart(rows);
}

}  // namespace threebody::faddeev::detail
