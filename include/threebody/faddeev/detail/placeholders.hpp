#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/inner_continuation.hpp>
#include <threebody/faddeev/detail/table_rows.hpp>

// Rows at the start of a table that only fill the place of values too large to compute or print.

namespace threebody::faddeev::detail {

/// The number of leading rows that have the value of the first.
[[nodiscard]] inline std::size_t equal_rows(const TableRows& rows) {
    const auto other = std::ranges::find_if(rows.v, [&](double v) { return v != rows.v[0]; });
    return static_cast<std::size_t>(other - rows.v.begin());
}

/// Whether the first rows descend as those of a repulsive core do.
[[nodiscard]] inline bool starts_on_core(const TableRows& rows) {
    constexpr double steepening = 1e6;  // a real core's step from row to row grows by less
    const double ratio = (rows.v[1] - rows.v[2]) / (rows.v[2] - rows.v[3]);
    return rows.v[0] > rows.v[1] && rows.v[1] > rows.v[2] &&
           rows.v[0] - rows.v[1] < steepening * std::max(1.0, ratio) * (rows.v[1] - rows.v[2]);
}

/// Whether the first row is at or next to r = 0, with a value that the others contradict.
[[nodiscard]] inline bool stands_in_for_origin(const TableRows& rows) {
    constexpr double contradiction = 10;  // errors of the extrapolation
    constexpr double almost_zero = 1e-9;  // of the second radius
    if (rows.size() <= least_rows || rows.r[0] > rows.r[1] / 3) return false;
    const auto [value, error] =
        PolynomialStart(rows.from(1))(std::max(rows.r[0], almost_zero * rows.r[1]));
    // In a coarse table, the extrapolation may be off by as much as the next rows vary.
    const auto [low, high] = std::ranges::minmax(rows.v.subspan(1, least_rows - 1));
    return std::abs(value - rows.v[0]) >
           std::max(high - low, contradiction * (error + rows.noise[1]));
}

/// The number of placeholders: zeros, a cap or a huge number behind an opaque wall, or a stand-in
/// for r = 0. `zero` is what a 0 in the table has become. Throws if zeros are followed by a core
/// too thin to make them harmless.
[[nodiscard]] inline std::size_t placeholder_rows(const TableRows& rows, double zero,
                                                  double hbar2_over_m) {
    constexpr int kinds = 3;  // as in: a stand-in for r = 0, then a huge number, then a cap
    std::size_t first = 0;
    for (int kind = 0; kind < kinds && !starts_on_core(rows.from(first)); ++kind) {
        const std::size_t end = first + equal_rows(rows.from(first));
        // Lower rows are a real well, whatever lies between it and the rest.
        if (rows.r[end - 1] > 0 && rows.v[first] < std::min(zero, rows.v.back())) break;
        first = end;
        if (first + least_rows > rows.size()) break;
        const TableRows rest = rows.from(first);
        if (!starts_on_core(rest)) continue;
        if (rest.wall_opacity(hbar2_over_m) > opaque_wall) return first;
        require(kind > 0 || first == 1 || rows.v[0] != zero ||
                    rest.v[0] <= std::max(zero, rows.v.back()),
                "the ", first, " rows up to r = ", rows.r[first - 1],
                " are zeros, behind a core so thin that they would change the levels. Give their "
                "values, or remove them");
    }
    return stands_in_for_origin(rows) ? 1 : 0;
}

}  // namespace threebody::faddeev::detail
