#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/table/rows.hpp>
#include <threebody/faddeev/detail/table/tail_fit.hpp>
#include <threebody/faddeev/table_error.hpp>

namespace threebody::faddeev::detail {

/// -C6/r^6 - C8/r^8 - ...
[[nodiscard]] inline double dispersion_series(const std::vector<double>& coefficients, double r) {
    double sum = 0;
    for (std::size_t k = coefficients.size(); k-- > 0;) sum = sum / (r * r) - coefficients[k];
    return coefficients.empty() ? 0 : sum / std::pow(r, 6);
}

/// The potential beyond the last row of a table, as a constant plus a tail that goes to 0.
class OuterContinuation {
public:
    /// With `from_threshold`, energies count from the constant, whose error they then share; it
    /// throws UnknownThreshold if the rows do not settle that constant.
    OuterContinuation(const TableRows& rows, std::vector<double> dispersion, bool from_threshold)
        : dispersion_(std::move(dispersion)), radius_(rows.r.back()) {
        // What the dispersion series leaves over is fitted by its next power.
        std::vector<double> remainder;
        std::optional<double> power;
        TableRows rest = rows;
        if (!dispersion_.empty()) {
            remainder.assign(rows.v.begin(), rows.v.end());
            for (std::size_t i = rows.r[0] > 0 ? 0 : 1; i < rows.size(); ++i)
                remainder[i] -= dispersion_series(dispersion_, rows.r[i]);
            rest.v = remainder;
            power = 6 + 2 * static_cast<double>(dispersion_.size());
        }
        const TailFitter fitter(rest);
        const TailFits free = fitter.fit(true, power);
        const bool ends_at_zero = may_end_at_zero(rest, fitter.start(), free);
        fits_ = ends_at_zero ? fitter.fit(false, power) : free;
        const double depth = well_depth(rows, fitter.start());
        if (!power && is_ripple(rows, fitter.start(), depth)) fits_ = ripple(rows);
        const double given = dispersion_series(dispersion_, radius_);
        require(!power || std::abs(fits_.best.amplitude) <=
                              std::abs(given) + TailFitter::noise_margin * rows.noise.back(),
                "the dispersion coefficients give ", given, " at r = ", radius_,
                ", but the table has about ", given + fits_.best.amplitude,
                ". Check their units, and that attraction counts as positive");

        is_slow_ = !power && fits_.best.decay == Decay::power && fits_.best.amplitude != 0 &&
                   fits_.best.rate < slowest_power;
        is_flat_ =
            !is_slow_ && (power || std::abs(rows.v.back() - constant()) <= flat_share * depth);
        if (from_threshold) {
            threshold_error_ = free.constant_error() + std::abs(free.best.constant - constant());
            if (!is_flat_ && !(threshold_error_ <= flat_share * depth)) {
                throw UnknownThreshold(text("the table ends at r = ", radius_,
                                            ", before it shows where the potential levels off"));
            }
        }
        has_threshold_ = is_flat_ && (from_threshold || constant() == 0);
        join_ = find_join(rest);
        if (join_ == rows.size()) {
            mismatch_ = rest.v.back() - constant() - fits_.best.amplitude;
            step_ = radius_ / std::max(fits_.best.rate, 1.0) / 4;
        }
    }

    [[nodiscard]] double constant() const { return fits_.best.constant; }
    /// Whether the rows come close to the constant, and faster than 1/r^2.
    [[nodiscard]] bool is_flat() const { return is_flat_; }
    /// Whether the constant may be taken as the threshold.
    [[nodiscard]] bool has_threshold() const { return has_threshold_; }
    /// The error of the constant, if energies count from it.
    [[nodiscard]] double threshold_error() const { return threshold_error_; }

    /// The first row that the tail gives better than the table, whose rounding hides it there. It
    /// is the number of rows if there is none.
    [[nodiscard]] std::size_t join() const { return join_; }

    /// The tail, without the constant.
    [[nodiscard]] double operator()(double r) const {
        const double to_last_row = mismatch_ == 0 ? 0 : mismatch_ * std::exp((radius_ - r) / step_);
        return dispersion_series(dispersion_, r) + fits_.best.term(r) * (is_slow_ ? fade(r) : 1) +
               to_last_row;
    }

    /// How far the tail may be off. It goes to 0 as fast as the solvers need.
    [[nodiscard]] double error(double r) const {
        const TailFit& best = fits_.best;
        double error = 0;
        for (TailFit alternative : fits_.alternatives) {
            if (r < alternative.first_radius) continue;
            // Without a threshold, only the sum of constant and tail matters.
            const double shift = has_threshold_ ? 0 : alternative.constant - best.constant;
            if (has_threshold_ && alternative.decay == Decay::power && r > radius_)
                alternative.rate = std::max(alternative.rate, slowest_alternative(best));
            error = std::max(error, std::abs(alternative.term(r) + shift - best.term(r)));
        }
        if (is_slow_) error += std::abs(best.term(r)) * (1 - fade(r));
        return has_threshold_ ? error : error * fade(r);
    }

private:
    /// The solvers need a tail that falls at least like 1/r^2; a fit may miss that power a little.
    static constexpr double slowest_power = 2.05;
    /// A table is flat at its end if less than this share of its well's depth is left.
    static constexpr double flat_share = 0.05;

    /// Whether the rows go towards 0, and the fitted constant differs from it by no more than its
    /// error allows.
    [[nodiscard]] static bool may_end_at_zero(const TableRows& rows, std::size_t start,
                                              const TailFits& free) {
        constexpr double significance = 3;
        constexpr double negligible = 1e-12;    // of the well: no level could show it
        constexpr double no_coincidence = 0.1;  // of the last value: an error of the fitted form
        const double margin = TailFitter::noise_margin * rows.noise.back();
        const double last = rows.v.back();
        const bool approaches = last * (rows.v[start] - last) > 0;
        return std::abs(last) <= margin + negligible * std::abs(rows.v[start]) ||
               (approaches && std::abs(free.best.constant) <=
                                  margin + std::max(significance * free.constant_error(),
                                                    no_coincidence * std::abs(last)));
    }

    /// The distance from the constant where the attraction, or else the tail, is strongest.
    [[nodiscard]] double well_depth(const TableRows& rows, std::size_t start) const {
        const TableRows outer = rows.from(std::min(start, rows.bottom()));
        const double depth = std::abs(outer.v[outer.strongest(constant())] - constant());
        return rows.bottom() > 0 ? std::max(depth, constant() - rows.v[rows.bottom()]) : depth;
    }

    /// Whether the table ends in small oscillations about 0, to which no form can be fitted.
    [[nodiscard]] static bool is_ripple(const TableRows& rows, std::size_t start, double depth) {
        constexpr double small = 1e-3;
        const TableRows end = last_quarter(rows);
        const auto [low, high] = std::ranges::minmax(end.v);
        const double margin = TailFitter::noise_margin * std::ranges::max(end.noise);
        return rows.r[start] > end.r[0] && low < -margin && high > margin &&
               high - low < small * depth;
    }

    /// A ripple is cut off, and may be as large as it was, dying out like 1/r^6.
    [[nodiscard]] static TailFits ripple(const TableRows& rows) {
        const TailFit none{.decay = Decay::power, .radius = rows.r.back(), .rate = 6};
        TailFit alternative = none;
        const auto [low, high] = std::ranges::minmax(last_quarter(rows).v);
        alternative.amplitude = (high - low) / 2;
        return {none, {alternative}, false};
    }

    [[nodiscard]] static TableRows last_quarter(const TableRows& rows) {
        return rows.from(static_cast<std::size_t>(
            std::ranges::lower_bound(rows.r, 0.75 * rows.r.back()) - rows.r.begin()));
    }

    [[nodiscard]] std::size_t find_join(const TableRows& rows) const {
        constexpr double hidden = 30;  // standard deviations: a row that is good to a few percent
        if (!fits_.within_noise) return rows.size();
        std::size_t join = rows.size();
        const auto size = [&](std::size_t i) {
            return std::abs(fits_.best.term(rows.r[i]) + dispersion_series(dispersion_, rows.r[i]));
        };
        while (join > fits_.best.first && size(join - 1) <= hidden * rows.noise[join - 1]) --join;
        return join;
    }

    /// An alternative fit that fell like 1/r^3 would leave no scattering length to compare.
    [[nodiscard]] static double slowest_alternative(const TailFit& best) {
        return best.decay == Decay::power ? std::min(best.rate, (best.rate + 3) / 2) : 4;
    }

    /// From 1 at the last row to 0 a few times as far out, where no level that is returned reaches.
    [[nodiscard]] double fade(double r) const {
        return std::exp(-std::pow(std::max(0.0, r / radius_ - 1) / 2, 2));
    }

    std::vector<double> dispersion_;
    double radius_;
    TailFits fits_{};
    bool is_slow_ = false;
    bool is_flat_ = false;
    bool has_threshold_ = false;
    double threshold_error_ = 0;
    std::size_t join_ = 0;
    double mismatch_ = 0;  ///< of the fit in the last row
    double step_ = 1;      ///< over which it dies out
};

}  // namespace threebody::faddeev::detail
