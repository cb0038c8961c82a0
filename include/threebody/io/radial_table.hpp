#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <threebody/io/table.hpp>

namespace threebody::io {

/// A function of r, by ascending radius.
struct RadialTable {
    std::vector<double> radii;
    std::vector<double> values;
};

struct RadialOptions {
    /// The radius and the value, each by name or number. If empty, they are found by their usual
    /// names, or as the only two columns of numbers.
    std::vector<std::string> columns{};
    bool allow_origin = false;  ///< whether a row may have r = 0
};

namespace detail {

[[nodiscard]] inline std::vector<std::size_t> radial_columns(
    const Table& table, const std::vector<std::string>& choice) {
    if (!choice.empty()) {
        require(choice.size() == 2, "choose two columns, the radius and the potential, not ",
                choice.size());
        std::vector<std::size_t> columns{table.column(choice[0]), table.column(choice[1])};
        require(columns[0] != columns[1], table.name(),
                ": the radius and the potential are the same column");
        return columns;
    }
    const std::optional<std::size_t> radius = table.find({"r", "radius", "radii", "distance"});
    const std::optional<std::size_t> value = table.find({"U", "V", "potential", "value", "values"});
    if (radius && value) return {*radius, *value};
    std::vector<std::size_t> columns = table.numeric_columns();
    require(columns.size() >= 2, table.name(),
            ": it needs two columns of numbers, the radius and the potential");
    require(columns.size() == 2, table.name(), ": it has ", columns.size(),
            " columns of numbers; name two of them r and U, or choose them with --columns");
    if (radius == columns[1] || value == columns[0]) std::swap(columns[0], columns[1]);
    return columns;
}

}  // namespace detail

/// The rows may come in any order. A radius that is repeated or not positive is reported with its
/// line.
[[nodiscard]] inline RadialTable radial_table(const Table& table,
                                              const RadialOptions& options = {}) {
    const auto numbers = table.numbers(detail::radial_columns(table, options.columns));
    const std::vector<double>& r = numbers[0];
    std::vector<std::size_t> order(r.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(r))
        std::ranges::stable_sort(order, {}, [&](std::size_t row) { return r[row]; });
    RadialTable result;
    for (std::size_t i = 0; i < order.size(); ++i) {
        const std::size_t row = order[i];
        if (r[row] < 0 || (r[row] == 0 && !options.allow_origin))
            table.fail(row, "the radius ", r[row], " is not positive");
        if (i > 0 && r[row] == result.radii.back()) {
            table.fail(row, "the radius ", r[row], " is repeated from line ",
                       table.line(order[i - 1]));
        }
        result.radii.push_back(r[row]);
        result.values.push_back(numbers[1][row]);
    }
    return result;
}

}  // namespace threebody::io
