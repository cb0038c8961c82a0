#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include <boost/math/tools/minima.hpp>

#include <threebody/faddeev/detail/table/rows.hpp>
#include <threebody/numerics/eigen.hpp>

// Least-squares fits of a constant plus a decaying term to the last rows of a table.

namespace threebody::faddeev::detail {

enum class Decay : unsigned char { power, exponential };

/// What a fit may vary. The amplitude of its decaying term is always free.
struct TailForm {
    Decay decay;
    bool has_constant;
    std::optional<double> rate{};  ///< if it is given
};

struct TailFit {
    Decay decay;
    double radius;  ///< of the last row
    double constant = 0;
    double amplitude = 0;   ///< the decaying term at that radius
    double rate = 1;        ///< and its slope -d ln V / d ln r there
    double misfit = 0;      ///< the root mean square of the residuals, in units of their noise
    std::size_t first = 0;  ///< the first row that it was fitted to
    double first_radius = 0;

    [[nodiscard]] double exponent(double r) const {
        return decay == Decay::power ? std::log(radius / r) : 1 - r / radius;
    }

    [[nodiscard]] double term(double r) const { return amplitude * std::exp(rate * exponent(r)); }
};

/// Weighted least squares for one form on the rows from `first` on. It is linear but for the rate.
class TailProblem {
public:
    /// A row counts as no better than `accuracy` times its distance from `base`, since no real tail
    /// has exactly this form.
    TailProblem(const TableRows& rows, std::size_t first, const TailForm& form, double accuracy,
                double base)
        : form_(form),
          flat_{.decay = form.decay,
                .radius = rows.r.back(),
                .constant = form.has_constant ? rows.v.back() : 0,
                .first = first,
                .first_radius = rows.r[first]},
          unit_(std::abs(rows.v[first] - rows.v.back()) + rows.noise[first]) {
        constexpr Eigen::Index most_points = 48;  // more rows mostly repeat their rounding
        constexpr double least_noise = 1e-28;     // in units: it keeps the weights finite
        const std::size_t last = rows.size() - 1;
        const Eigen::Index count =
            std::min(most_points, static_cast<Eigen::Index>(rows.size() - first));
        exponents_ = values_ = weights_ = Eigen::ArrayXd(count);
        double distance = 0;
        for (Eigen::Index k = 0; k < count; ++k) {
            const std::size_t i = first + (last - first) * static_cast<std::size_t>(k) /
                                              static_cast<std::size_t>(count - 1);
            // In the last row, the form cannot do better than in the one before.
            if (i < last) distance = std::abs(rows.v[i] - base);
            exponents_[k] = flat_.exponent(rows.r[i]);
            values_[k] = (rows.v[i] - flat_.constant) / unit_;
            weights_[k] = std::pow(
                std::max(std::max(rows.noise[i], accuracy * distance) / unit_, least_noise), -2);
        }
    }

    [[nodiscard]] TailFit solve() const {
        if (unit_ == 0) return flat_;
        return at_rate(form_.rate ? *form_.rate : best_rate());
    }

private:
    [[nodiscard]] TailFit at_rate(double rate) const {
        const auto mean = [&](const Eigen::ArrayXd& terms) {
            return form_.has_constant ? (weights_ * terms).sum() / weights_.sum() : 0;
        };
        const Eigen::ArrayXd shape = (rate * (exponents_ - exponents_[0])).exp();
        const Eigen::ArrayXd x = shape - mean(shape);
        const Eigen::ArrayXd y = values_ - mean(values_);
        const double factor = (weights_ * x * y).sum() / (weights_ * x * x).sum();
        TailFit fit = flat_;
        fit.constant += unit_ * (mean(values_) - factor * mean(shape));
        fit.amplitude = unit_ * factor * shape[shape.size() - 1];
        fit.rate = rate;
        fit.misfit = std::sqrt((weights_ * (y - factor * x).square()).mean());
        return fit;
    }

    /// The misfit is flat at large rates, so a scan brackets its minimum for Brent's method.
    [[nodiscard]] double best_rate() const {
        constexpr double least_rate = 0.25;  // a slower decay is a straight line to any table
        constexpr double most_decay = 600;   // e-folds across the rows, short of overflow
        constexpr double stride = 0.5;       // of the scan, in the logarithm of the rate
        const auto squares = [&](double log_rate) {
            return std::pow(at_rate(std::exp(log_rate)).misfit, 2);
        };
        const double lowest = std::log(least_rate);
        const double highest = std::max(lowest, std::log(most_decay / exponents_[0]));
        double best = lowest;
        double least = HUGE_VAL;
        for (int step = 0; lowest + step * stride < highest; ++step) {
            const double value = squares(lowest + step * stride);
            if (value < least) best = lowest + step * stride;
            least = std::min(least, value);
        }
        const auto minimum = boost::math::tools::brent_find_minima(
            squares, std::max(lowest, best - stride), std::min(highest, best + stride),
            std::numeric_limits<double>::digits);
        return std::exp(minimum.first);
    }

    TailForm form_;
    TailFit flat_;  ///< the fit without a decaying term
    double unit_;   ///< of the values
    Eigen::ArrayXd exponents_;
    Eigen::ArrayXd values_;
    Eigen::ArrayXd weights_;
};

/// Fits that the rows allow: the best, and alternatives whose differences from it estimate its
/// error.
struct TailFits {
    TailFit best;
    std::vector<TailFit> alternatives;
    bool within_noise;  ///< whether the best one is as good as the rows themselves

    [[nodiscard]] double constant_error() const {
        double error = 0;
        for (const TailFit& alternative : alternatives)
            error = std::max(error, std::abs(alternative.constant - best.constant));
        return error;
    }
};

/// Chooses the rows to fit: as many as the form explains, since rounding hides the tail in the last
/// ones, but no more, since the inner ones have other terms.
class TailFitter {
public:
    /// The rows must outlive it.
    explicit TailFitter(const TableRows& rows) : rows_(rows), start_(find_start()) {}

    /// The row from which the values go one way, apart from their noise.
    [[nodiscard]] std::size_t start() const { return start_; }

    /// By a power or an exponential, whichever explains more, or by a given power.
    [[nodiscard]] TailFits fit(bool has_constant, std::optional<double> power = {}) const {
        TailForm form{Decay::power, has_constant, power};
        TailFit best = longest(form);
        std::vector<TailFit> alternatives;
        if (!power) {
            TailFit other = longest({Decay::exponential, has_constant});
            if (is_better(other, best)) std::swap(other, best);
            form.decay = best.decay;
            if (other.misfit < acceptable && span(other) > std::pow(span(best), alternative_share))
                alternatives.push_back(other);
        }
        // Rows that are cut off to a constant at once mean that constant.
        if (best.amplitude == 0) return {best, {}, true};
        // Further in, other terms grow: these rows show how the form drifts.
        const double size = std::abs(rows_.v[best.first] - best.constant);
        for (const double reach : inner_spans) {
            const std::size_t inner =
                std::min(row_beyond(best.constant, reach * size), best.first - 1);
            if (best.first > 0 && rows_.r[inner] > 0)
                alternatives.push_back(
                    TailProblem(rows_, inner, form, alternative_accuracy, best.constant).solve());
        }
        // Further out, the noise grows.
        const std::size_t outer = row_beyond(rows_.v.back(), distance(best.first) / outer_span);
        if (outer > best.first && outer + least_points <= rows_.size() && !is_flat(outer))
            alternatives.push_back(
                TailProblem(rows_, outer, form, accuracy, rows_.v.back()).solve());
        return {best, alternatives, best.misfit < acceptable};
    }

    /// Values within this many standard deviations of their noise count as equal.
    static constexpr double noise_margin = 6;

private:
    static constexpr std::size_t least_points = 4;
    /// The misfit up to which a form explains the rows.
    static constexpr double acceptable = 1.3;
    /// The share of their variation to which a form need explain even exact rows. It keeps the fit
    /// of a dense table long enough to show a curvature.
    static constexpr double accuracy = 1e-5;
    /// Two alternatives take in rows further in, up to values this many times as large. One would
    /// not do, since the drift of the form may happen to vanish for it.
    static constexpr std::array inner_spans{2.0, 10.0};
    /// Another takes only the outer rows, whose values vary this many times less.
    static constexpr double outer_span = 4;
    /// The `accuracy` for the inner alternatives, which gives their rows equal relative weights.
    static constexpr double alternative_accuracy = 0.02;
    /// A form is not ruled out if it explains this share of the e-folds that the best one does.
    static constexpr double alternative_share = 0.7;

    /// How far row i is from the last value.
    [[nodiscard]] double distance(std::size_t i) const {
        return std::abs(rows_.v[i] - rows_.v.back());
    }

    /// Whether the rows from i on differ too little for their noise to leave a shape.
    [[nodiscard]] bool is_flat(std::size_t i) const {
        return distance(i) <= 5 * noise_margin * rows_.noise[i];
    }

    /// The factor by which the term of a fit falls over its rows.
    [[nodiscard]] double span(const TailFit& fit) const {
        return std::abs(fit.term(rows_.r[fit.first])) /
               std::max(std::abs(fit.amplitude), rows_.noise.back());
    }

    [[nodiscard]] static bool is_better(const TailFit& one, const TailFit& other) {
        return one.first != other.first ? one.first < other.first : one.misfit < other.misfit;
    }

    [[nodiscard]] std::size_t find_start() const {
        const std::size_t last = rows_.size() - 1;
        std::size_t extreme = last;
        for (std::size_t i = last; i-- > 0;) {
            if (rows_.r[i] <= 0) break;
            const double margin = noise_margin * std::max(rows_.noise[i], rows_.noise[extreme]);
            const double gain = std::copysign(1.0, rows_.v[extreme] - rows_.v[last]) *
                                (rows_.v[i] - rows_.v[extreme]);
            if (distance(extreme) > margin && gain < -margin) break;
            if (distance(i) > distance(extreme)) extreme = i;
        }
        return extreme;
    }

    /// The last row that is further than this from a value, but not before the start.
    [[nodiscard]] std::size_t row_beyond(double value, double distance) const {
        std::size_t i = rows_.size() - 1;
        while (i > start_ && std::abs(rows_.v[i] - value) <= distance) --i;
        return i;
    }

    /// The fit to the most rows that it explains, or else to the fewest.
    [[nodiscard]] TailFit longest(const TailForm& form) const {
        constexpr double growth = 1.6;  // of the rows' variation, from one try to the next
        const auto fit_from = [&](std::size_t first) {
            return TailProblem(rows_, first, form, accuracy, rows_.v.back()).solve();
        };
        // Rows that are flat to within their noise are explained by any form.
        const std::size_t flat = row_beyond(rows_.v.back(), noise_margin * rows_.noise.back());
        TailFit best = fit_from(std::min(flat + 1, rows_.size() - least_points));
        for (int failures = 0, tries = 0; best.first > start_ && failures < 2; ++tries) {
            const double reach = std::pow(growth, 1 + failures + tries / 4) * distance(best.first);
            const TailFit longer =
                fit_from(std::min(row_beyond(rows_.v.back(), reach), best.first - 1));
            failures = longer.misfit < acceptable ? 0 : failures + 1;
            if (failures == 0) best = longer;
        }
        return best;
    }

    TableRows rows_;
    std::size_t start_;
};

}  // namespace threebody::faddeev::detail
