#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include <threebody/faddeev/detail/table/inner_continuation.hpp>
#include <threebody/faddeev/detail/table/outer_continuation.hpp>
#include <threebody/faddeev/detail/table/rows.hpp>
#include <threebody/numerics/smooth_curve.hpp>

namespace threebody::faddeev::detail {

/// V(r) through the rows of a table and beyond them, less its constant; and how far it may be off.
class TableCurve {
public:
    using Version = SmoothCurve::Version;

    /// `rows` are those that `join_tail` has prepared. If `core_replaced`, rows below them were
    /// set aside, which may have been meant as they stood.
    TableCurve(const TableRows& rows, OuterContinuation outer, double hbar2_over_m,
               bool core_replaced)
        : inner_(continue_inwards(rows, hbar2_over_m)),
          outer_(std::move(outer)),
          curve_({rows.r.begin(), rows.r.end()}, rows.v, rows.noise),
          rounding_(coherent_noise(rows, hbar2_over_m)),
          first_value_(rows.v.front()),
          wall_uncertain_(core_replaced && std::holds_alternative<ExponentialWall>(inner_)) {}

    [[nodiscard]] const std::vector<double>& knots() const { return curve_.knots(); }
    [[nodiscard]] bool is_settled() const { return curve_.is_settled(); }

    [[nodiscard]] double operator()(double r, Version version = Version::best) const {
        if (r >= knots().back()) return outer_(r);
        return r >= knots().front() ? curve_(r, version) : inner(r).value;
    }

    /// What the curve of higher order does not show: the rounding, jumps and kinks between rows,
    /// and both continuations. It is positive, so that no density can make its effect cancel.
    [[nodiscard]] double margin(double r) const {
        const double last = knots().back();
        const double at_rows = outer_.threshold_error();
        if (r >= last)
            return outer_.error(r) +
                   (at_rows + rounding_.back()) * std::pow(last / r, fading_power);
        if (r < knots().front()) {
            const auto [value, error] = inner(r);
            return at_rows + rounding_.front() +
                   (wall_uncertain_ ? (value - first_value_) / 2 : error);
        }
        const std::size_t i = curve_.piece(r);
        const double t = (r - knots()[i]) / (knots()[i + 1] - knots()[i]);
        const double reaches_tail = i + 2 == knots().size() ? t * outer_.error(last) : 0;
        return at_rows + reaches_tail + std::lerp(rounding_[i], rounding_[i + 1], t) +
               (curve_.jump(i) + unresolved(i)) * t * (1 - t);
    }

private:
    /// An error of the last rows dies out beyond them no slower than a dispersion tail.
    static constexpr double fading_power = 8;

    /// The error in piece i that a higher order does not show. The shares are fitted to seeded
    /// tables: that of one end is small, since a single series may stall by chance.
    [[nodiscard]] double unresolved(std::size_t i) const {
        constexpr double at_both_ends = 1;
        constexpr double at_one_end = 0.25;
        const auto [less, more] = std::minmax({curve_.unresolved(i), curve_.unresolved(i + 1)});
        return at_both_ends * less + at_one_end * (more - less);
    }

    [[nodiscard]] Extrapolated inner(double r) const {
        return std::visit([r](const auto& continuation) { return continuation(r); }, inner_);
    }

    /// The shift of one sign that moves a level as much as the rows' independent errors do. Those
    /// average out over the n rows that its density covers, which leaves 1/sqrt(n) of them.
    [[nodiscard]] static std::vector<double> coherent_noise(const TableRows& rows,
                                                            double hbar2_over_m) {
        constexpr double deviations = 1.3;  // with the coverage of `table_error`, two
        constexpr double peak_share = 0.5;  // of its box, that the lowest level's density covers
        constexpr double spread = 0.3;      // a level that reaches further out is wider
        const double width = peak_share * rows.well_width(hbar2_over_m);
        const double bottom = rows.r[rows.bottom()];
        std::vector<double> shifts(rows.size());
        std::size_t alike_end = 0;
        double alike_length = 0;
        // Equal rows are rounded the same way, so they count as one.
        for (std::size_t i = 0, end = 0; i < rows.size(); i = end) {
            while (end < rows.size() && rows.v[end] == rows.v[i]) ++end;
            const double stretch = (rows.r[std::min(end, rows.size() - 1)] + rows.r[end - 1] -
                                    rows.r[i] - rows.r[i - (i > 0 ? 1 : 0)]) /
                                   2;
            // With significant digits, the noise of a few rows may outweigh that of all others.
            if (i >= alike_end) {
                alike_end = end_of_like_noise(rows, i);
                alike_length = rows.r[std::min(alike_end, rows.size() - 1)] - rows.r[i];
            }
            const double covered = std::min(width + spread * std::abs(rows.r[i] - bottom),
                                            std::max(alike_length, stretch));
            for (std::size_t k = i; k < end; ++k)
                shifts[k] =
                    deviations * rows.noise[k] * std::sqrt(std::min(1.0, stretch / covered));
        }
        return shifts;
    }

    /// The end of the rows from `first` on whose noise is of the same order of magnitude.
    [[nodiscard]] static std::size_t end_of_like_noise(const TableRows& rows, std::size_t first) {
        constexpr double ratio = 5;
        std::size_t end = first + 1;
        while (end < rows.size() && rows.noise[end] <= ratio * rows.noise[first] &&
               rows.noise[first] <= ratio * rows.noise[end])
            ++end;
        return end;
    }

    InnerContinuation inner_;
    OuterContinuation outer_;
    SmoothCurve curve_;
    std::vector<double> rounding_;  ///< the `coherent_noise` of each row
    double first_value_;
    bool wall_uncertain_;  ///< whether the rows that were set aside contradict the continued wall
};

}  // namespace threebody::faddeev::detail
