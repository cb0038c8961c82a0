#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>

#include <threebody/numerics/spline.hpp>
#include <threebody/search/random_potentials.hpp>

namespace threebody::search {

namespace detail {

[[nodiscard]] inline ml::Index checked_steps(const GridShape& shape) {
    constexpr std::size_t max_steps = PotentialGenerator::max_steps;
    numerics::require(shape.steps >= 9 && shape.steps <= max_steps, "random potentials need 9 to ",
                      max_steps, " steps, not ", shape.steps);
    numerics::require(shape.log_range > 0 && shape.log_range <= 100,
                      "random potentials need a range of ln r in (0, 100], not ", shape.log_range);
    return static_cast<ml::Index>(shape.steps);
}

/// The odd window that spans a share of the steps.
[[nodiscard]] inline ml::Index filter_window(ml::Index steps, double share) {
    return std::max<ml::Index>(5, std::lround(share * static_cast<double>(steps) / 2) * 2 + 1);
}

/// The values consist of a few monotonic runs, which are merged.
inline void sort_descending(Eigen::VectorXd& values) {
    constexpr int max_merges = 8;  // beyond them a plain sort is quicker
    double* const begin = values.data();
    double* const end = begin + values.size();
    double* sorted = std::is_sorted_until(begin, end, std::greater{});
    for (int run = 0; sorted != end; ++run) {
        if (run == max_merges) {
            std::sort(begin, end, std::greater{});
            return;
        }
        double* next = std::is_sorted_until(sorted, end);
        std::reverse(sorted, next);
        next = std::is_sorted_until(sorted, end, std::greater{});
        std::inplace_merge(std::upper_bound(begin, sorted, *sorted, std::greater{}), sorted, next,
                           std::greater{});
        sorted = next;
    }
}

}  // namespace detail

THREEBODY_HEAVY PotentialGenerator::PotentialGenerator(const GridShape& shape)
    : steps_(detail::checked_steps(shape)),
      height_scale_(shape.log_range / 12),
      depths_(Eigen::ArrayXd::LinSpaced(steps_, 1, 0)),
      short_filter_(detail::filter_window(steps_, 0.6)) {
    // Algorithm 2 is linear in its walk, so its spline and both filters fold into one matrix.
    const SavitzkyGolay filter(detail::filter_window(steps_, 0.1));
    const Eigen::ArrayXd radii = (-shape.log_range * depths_).exp();
    for (ml::Index count = 2; count <= PotentialDraw::max_walk; ++count) {
        Eigen::MatrixXd basis = numerics::quadratic_interpolation(count, radii);
        for (ml::Index i = 0; i < count; ++i) basis.col(i) = filter(filter(basis.col(i)));
        long_range_.push_back(std::move(basis));
    }
}

THREEBODY_HEAVY Eigen::VectorXd PotentialGenerator::operator()(const PotentialDraw& draw) const {
    // Three nodes make the quadratic spline a single parabola.
    const auto [inner, middle, outer] = draw.heights;
    const double slope = (middle - outer) / draw.knot;
    const double bend = (inner - middle) / (1 - draw.knot) - slope;
    Eigen::VectorXd values = outer + depths_ * (slope + bend * (depths_ - draw.knot));
    detail::sort_descending(values);
    values = short_filter_(values);
    detail::sort_descending(values);
    const Eigen::VectorXd long_range =
        long_range_.at(static_cast<std::size_t>(draw.walk.size() - 2)) * draw.walk;
    const double last = values[steps_ - 1];
    values.array() = height_scale_ * (values.array() - last) * long_range.array();
    return values;
}

}  // namespace threebody::search
