#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/table/inner_continuation.hpp>
#include <threebody/faddeev/detail/table/rows.hpp>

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

/// Whether the rows grow like 1/r towards the origin: r V has a clear limit there, which its first
/// two values already point to.
[[nodiscard]] inline bool is_singular(const TableRows& rows, double near_origin) {
    constexpr double clear = 0.1;
    const auto [value, error] = StartSeries(rows, true)(near_origin);
    const double first = rows.r[0] * rows.v[0];
    const double straight = std::lerp(first, rows.r[1] * rows.v[1],
                                      (near_origin - rows.r[0]) / (rows.r[1] - rows.r[0]));
    const double limit = near_origin * value;
    return error < clear * std::abs(value) && std::abs(limit - straight) < std::abs(limit) / 2 &&
           limit / first > 0.5;
}

/// Whether the first row is at or next to r = 0, with a value that the others contradict.
[[nodiscard]] inline bool stands_in_for_origin(const TableRows& rows) {
    constexpr double contradiction = 5;   // times what the next rows vary by, or the error
    constexpr double almost_zero = 1e-9;  // of the second radius
    if (rows.size() <= least_rows || rows.r[0] > rows.r[1] / 3) return false;
    const TableRows rest = rows.from(1);
    const double r = std::max(rows.r[0], almost_zero * rest.r[0]);
    if (is_singular(rest, r)) {
        const auto [value, error] = StartSeries(rest, true)(r);
        return std::abs(value - rows.v[0]) >
               std::max(contradiction * error, std::abs(value) / contradiction);
    }
    // At r > 0, the row may belong to a 1/r core that is too narrow for the others to show.
    const auto [low, high] = std::ranges::minmax(rest.v.first(least_rows / 2));
    const double core = rows.r[0] > 0 ? rest.r[0] / rows.r[0] : 1;
    return std::abs(rows.v[0] - rest.v[0]) > contradiction * core * (high - low + rest.noise[0]);
}

/// The number of placeholders: zeros, a cap or a huge number behind an opaque wall, or a stand-in
/// for r = 0. `zero` is what a 0 in the table has become. Throws if zeros are followed by a core
/// too thin to make them harmless.
[[nodiscard]] inline std::size_t placeholder_rows(const TableRows& rows, double zero,
                                                  double hbar2_over_m) {
    constexpr int kinds = 3;         // as in: a stand-in for r = 0, then a huge number, then a cap
    constexpr double absurd = 1e20;  // the strength of a well with billions of levels
    std::size_t first = 0;
    for (int kind = 0; kind < kinds && !starts_on_core(rows.from(first)); ++kind) {
        const std::size_t end = first + equal_rows(rows.from(first));
        // Lower rows are a real well, whatever lies between it and the rest.
        const double strength = std::pow(rows.r[end - 1], 2) *
                                (std::min(zero, rows.v.back()) - rows.v[first]) / hbar2_over_m;
        if (strength > 0 && strength < absurd) break;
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
