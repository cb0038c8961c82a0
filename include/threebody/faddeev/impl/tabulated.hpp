#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/table/curve.hpp>
#include <threebody/faddeev/detail/table/placeholders.hpp>
#include <threebody/faddeev/tabulated.hpp>
#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/sample_noise.hpp>

namespace threebody::faddeev {

namespace detail {

/// The columns of a table, in the units of the solvers.
struct TableColumns {
    std::vector<double> r;
    std::vector<double> v;
    std::vector<double> noise;

    TableColumns(const std::vector<double>& radii, const std::vector<double>& values,
                 const TableOptions& options)
        : r(radii), v(values) {
        require(r.size() >= least_rows && v.size() == r.size(),
                "a table of a smooth potential needs at least ", least_rows, " rows");
        require(all_finite(options.dispersion.data(), options.dispersion.size()),
                "tabulated: the dispersion coefficients must be finite");
        for (double& radius : r) radius *= options.length_factor;
        for (double& value : v) value = (value - options.shift) * options.energy_factor;
        require(r.front() >= 0 && std::ranges::adjacent_find(r, std::greater_equal{}) == r.end() &&
                    all_finite(r.data(), r.size()) && all_finite(v.data(), v.size()),
                "tabulated: the rows must be finite, and their radii ascend from 0 or more");
        noise = sample_noise(radii, values);
        for (double& deviation : noise) deviation *= std::abs(options.energy_factor);
    }

    [[nodiscard]] TableRows rows() const { return {r, v, noise}; }

    /// Subtracts the tail's constant, and lets the tail take over from row `join`. A few of its
    /// values stay as rows, for the curve to run into it smoothly.
    void join_tail(const OuterContinuation& tail, std::size_t join) {
        for (std::vector<double>* column : {&r, &v, &noise})
            column->resize(std::min(column->size(), join + least_rows));
        for (std::size_t i = 0; i < r.size(); ++i)
            v[i] = i < join ? v[i] - tail.constant() : tail(r[i]);
    }
};

}  // namespace detail

THREEBODY_HEAVY InterpolatedTable interpolate_table(const std::vector<double>& radii,
                                                    const std::vector<double>& values,
                                                    double hbar2_over_m,
                                                    const TableOptions& options) {
    using namespace detail;
    require(hbar2_over_m > 0, "tabulated: hbar2_over_m must be positive");
    TableColumns columns(radii, values, options);
    const std::size_t first =
        placeholder_rows(columns.rows(), (0 - options.shift) * options.energy_factor, hbar2_over_m);
    const OuterContinuation tail(columns.rows().from(first), options.dispersion,
                                 options.from_threshold);
    columns.join_tail(tail, first + tail.join());
    const auto curve = std::make_shared<const TableCurve>(columns.rows().from(first), tail,
                                                          hbar2_over_m, first > 0);

    PairPotential potential{[curve](double r) { return (*curve)(r); }, hbar2_over_m,
                            curve->knots()};
    potential.variants.emplace_back([curve](double r) { return (*curve)(r) + curve->margin(r); });
    if (!curve->is_settled()) {
        potential.variants.emplace_back(
            [curve](double r) { return (*curve)(r, SmoothCurve::Version::higher_order); });
    }
    potential.offset = options.from_threshold ? 0 : tail.constant();
    if (!tail.has_threshold()) potential.last_value = columns.v.back();
    return {std::move(potential), first,
            tail.is_flat() ? std::optional(tail.constant()) : std::nullopt};
}

THREEBODY_HEAVY double tail_constant(const std::vector<double>& radii,
                                     const std::vector<double>& values,
                                     const TableOptions& options) {
    const detail::TableColumns columns(radii, values, options);
    return detail::OuterContinuation(columns.rows(), options.dispersion, true).constant();
}

}  // namespace threebody::faddeev
