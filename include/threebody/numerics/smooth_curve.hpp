#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/local_series.hpp>

namespace threebody::numerics {

/// The library's interpolation of a radial function. Each piece is a power of x times a polynomial
/// of degree 7, and the pieces share three derivatives. The power takes up the steepness of a core,
/// where polynomials alone would ring; a halo state, which magnifies an error of the potential a
/// thousandfold, needs the high degree. Boost.Math's interpolators have neither.
class SmoothCurve {
public:
    /// The curve itself, or one of higher order, whose difference from it estimates its error.
    enum class Version : unsigned char { best, higher_order };

    /// It needs at least four samples, at x that ascend from 0 or more, and the noise of each.
    SmoothCurve(std::vector<double> x, std::span<const double> y, std::span<const double> noise)
        : x_(std::move(x)) {
        series_.reserve(x_.size());
        bool cut_off = false;  // whether the previous sample's series left out this sample
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const double negligible = noise_in_terms * noise[i];
            Expansion best = NewtonSeries(x_, y, i, 0, Side::both).truncated(negligible);
            if (!(best.last_terms <= negligible)) {
                improve(best, y, i, negligible);
                alternatives_.push_back({i, best.further, best.unresolved});
                is_settled_ &=
                    x_.size() >= dense_samples && best.last_terms <= outlier * negligible;
            } else if (x_.size() < dense_samples) {
                // The noise is only inferred, and must not cost a power law its exactness.
                const Expansion local =
                    NewtonSeries(x_, y, i, local_power(y, i), Side::both).truncated(negligible);
                if (local.last_terms < best.last_terms / decisive_gain) best = local;
            }
            series_.push_back(best.series);
            if (cut_off && best.low == i)
                breaks_.push_back({i - 1, std::min(miss(i - 1, i), miss(i, i - 1))});
            cut_off = best.high == i;
        }
    }

    [[nodiscard]] const std::vector<double>& knots() const { return x_; }

    /// The index of the piece that holds x, which must lie among the samples.
    [[nodiscard]] std::size_t piece(double x) const {
        return static_cast<std::size_t>(std::upper_bound(x_.begin() + 1, x_.end() - 1, x) -
                                        x_.begin() - 1);
    }

    [[nodiscard]] double operator()(double x, Version version = Version::best) const {
        const std::size_t i = piece(x);
        if (version == Version::best)
            return join<LocalSeries::terms - 1>(i, series_[i], series_[i + 1], x);
        return join<LocalSeries::terms>(i, higher_order(i), higher_order(i + 1), x);
    }

    /// Whether the samples are so dense that both versions agree to within their noise.
    [[nodiscard]] bool is_settled() const { return is_settled_; }

    /// If piece i has a jump or a kink, by how much the two sides miss each other; otherwise 0.
    [[nodiscard]] double jump(std::size_t i) const {
        const auto found = std::ranges::lower_bound(breaks_, i, {}, &Break::piece);
        return found != breaks_.end() && found->piece == i ? found->size : 0;
    }

    /// The size of what the series at sample i leaves unresolved; see `Expansion`.
    [[nodiscard]] double unresolved(std::size_t i) const {
        const Alternative* found = alternative(i);
        return found ? found->unresolved : 0;
    }

private:
    using Taylor = std::array<double, LocalSeries::terms>;

    struct Alternative {
        std::size_t sample;
        LocalSeries higher_order;
        double unresolved;
    };

    struct Break {
        std::size_t piece;
        double size;
    };

    /// Noise alone makes two terms of a Newton series up to this many times its own size.
    static constexpr double noise_in_terms = 8;
    /// Those of a Yukawa core, a dispersion tail and a Lennard-Jones core.
    static constexpr std::array usual_powers{1.0, 6.0, 12.0};
    /// An expansion that does this much better has found a jump or a kink, or an exact form.
    static constexpr double decisive_gain = 1000;
    /// Among more samples than this, a polynomial is as good as any power, and much quicker.
    static constexpr std::size_t dense_samples = 10'000;
    /// Among so many, a few series miss their noise by this factor, to no effect on any integral.
    static constexpr double outlier = 30;

    /// Replaces the plain expansion at sample i by the one that converges best.
    void improve(Expansion& best, std::span<const double> y, std::size_t i,
                 double negligible) const {
        double to_beat = best.last_terms;
        const auto consider = [&](double power, Side side) {
            if (to_beat <= negligible || !std::isfinite(power) || (x_[i] == 0 && power != 0))
                return;
            const Expansion other = NewtonSeries(x_, y, i, power, side).truncated(negligible);
            // The first series serves only above its sample, where a factor 1/x shrinks its error.
            const double shrink = i == 0 && power == 1 ? x_[0] / std::midpoint(x_[0], x_[1]) : 1;
            if (!(shrink * other.last_terms < to_beat)) return;
            best = other;
            to_beat = shrink * other.last_terms;
        };
        for (const double power : usual_powers) consider(power, Side::both);
        consider(local_power(y, i), Side::both);
        if (i == 0 || i + 1 == x_.size()) return;
        to_beat /= decisive_gain;
        for (const double power : {0.0, power_between(y, i - 1, i)}) consider(power, Side::below);
        for (const double power : {0.0, power_between(y, i, i + 1)}) consider(power, Side::above);
    }

    /// The power with which y falls from sample i to a later one; not finite if there is none.
    [[nodiscard]] double power_between(std::span<const double> y, std::size_t i,
                                       std::size_t j) const {
        return x_[i] > 0 ? std::log(y[i] / y[j]) / std::log(x_[j] / x_[i]) : NAN;
    }

    [[nodiscard]] double local_power(std::span<const double> y, std::size_t i) const {
        return power_between(y, i - (i > 0 ? 1 : 0), std::min(i + 1, x_.size() - 1));
    }

    /// By how much the series at one sample misses another.
    [[nodiscard]] double miss(std::size_t from, std::size_t to) const {
        const auto& [taylor, power] = series_[from];
        double sum = 0;
        for (std::size_t k = taylor.size(); k-- > 0;) sum = sum * (x_[to] - x_[from]) + taylor[k];
        return std::abs(sum * std::pow(x_[from] / x_[to], power) - series_[to].taylor[0]);
    }

    [[nodiscard]] const Alternative* alternative(std::size_t i) const {
        const auto found = std::ranges::lower_bound(alternatives_, i, {}, &Alternative::sample);
        return found != alternatives_.end() && found->sample == i ? &*found : nullptr;
    }

    [[nodiscard]] const LocalSeries& higher_order(std::size_t i) const {
        const Alternative* found = alternative(i);
        return found ? found->higher_order : series_[i];
    }

    /// Piece i, with the power of its left end and so many Taylor coefficients from each end.
    template <std::size_t Terms>
    [[nodiscard]] double join(std::size_t i, const LocalSeries& left, const LocalSeries& right,
                              double x) const {
        const double width = x_[i + 1] - x_[i];
        const double t = (x - x_[i]) / width;
        const auto unweighted = [&](double from) {
            return left.power == 0 ? 1 : std::pow(from / x, left.power);
        };
        return unweighted(x_[i]) * hermite_half<Terms>(left.taylor, width, t) +
               unweighted(x_[i + 1]) *
                   hermite_half<Terms>(with_power(right, x_[i + 1], left.power), -width, 1 - t);
    }

    /// The Taylor coefficients of a series at x0 for another power.
    [[nodiscard]] static Taylor with_power(const LocalSeries& series, double x0, double power) {
        Taylor result = series.taylor;
        double binomial = 1;
        for (std::size_t k = 1; k < result.size() && power != series.power; ++k) {
            const auto index = static_cast<double>(k);
            binomial *= (power - series.power - index + 1) / (index * x0);
            for (std::size_t j = k; j < result.size(); ++j)
                result[j] += binomial * series.taylor[j - k];
        }
        return result;
    }

    /// The polynomial in t = (x - x0) / width that has the first `Terms` Taylor coefficients at
    /// t = 0, and as many zeros at t = 1. In this factored form a huge value at one end of a piece
    /// leaves no rounding at the other.
    template <std::size_t Terms>
    [[nodiscard]] static double hermite_half(const Taylor& taylor, double width, double t) {
        // The series is divided by (1 - t)^Terms, whose inverse has these coefficients.
        static constexpr std::array<double, Terms> inverse = [] {
            std::array<double, Terms> binomials{1};
            for (std::size_t k = 1; k < Terms; ++k)
                binomials[k] =
                    binomials[k - 1] * static_cast<double>(Terms + k - 1) / static_cast<double>(k);
            return binomials;
        }();
        double sum = 0;
        double partial = 0;  // of the inverse's series, to the order that each term leaves for it
        double t_power = 1;
        double zeros = 1;
        THREEBODY_UNROLL
        for (std::size_t j = 0; j < Terms; ++j) {
            partial += inverse[j] * t_power;
            sum = sum * (width * t) + taylor[Terms - 1 - j] * partial;
            t_power *= t;
            zeros *= 1 - t;
        }
        return zeros * sum;
    }

    std::vector<double> x_;
    std::vector<LocalSeries> series_;
    std::vector<Alternative> alternatives_;  ///< only for samples that leave room for them
    std::vector<Break> breaks_;
    bool is_settled_ = true;
};

}  // namespace threebody::numerics
