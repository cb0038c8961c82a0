#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <threebody/io/table.hpp>

// Finds Nmax, hw and the values in a list of rows or in a matrix.

namespace threebody::io::detail {

/// One cell of results, not yet checked. A missing value is NaN.
struct Entry {
    double nmax;
    double hw;
    double value;
    std::size_t line;
};

[[nodiscard]] inline std::optional<std::size_t> nmax_column(const Table& table) {
    return table.find({"nmax", "n_max", "n max", "n-max", "n"});
}

[[nodiscard]] inline std::optional<std::size_t> hw_column(const Table& table) {
    return table.find({"hw", "hbar_omega", "hbar omega", "hbaromega", "hbar*omega", "hbarw",
                       "homega", "\u0127\u03a9", "\u0127\u03c9", "\u210f\u03a9", "\u210f\u03c9",
                       "omega", "frequency"});
}

/// Whether the values are whole, and their distinct ones ascend in steps of 2.
[[nodiscard]] inline bool is_ladder(const std::vector<double>& values) {
    if (!std::ranges::all_of(values, [](double x) { return x >= 0 && x == std::floor(x); }))
        return false;
    const std::set<double> rungs(values.begin(), values.end());
    return std::ranges::adjacent_find(rungs, [](double a, double b) { return b != a + 2; }) ==
           rungs.end();
}

/// The only order of three unnamed columns in which one can be Nmax and another hw.
[[nodiscard]] inline std::optional<std::vector<std::size_t>> only_order(const Table& table) {
    const std::vector<std::size_t> columns = table.numeric_columns();
    if (columns.size() != 3) return std::nullopt;
    const auto numbers = table.numbers(columns, 0);
    std::vector<std::vector<std::size_t>> possible;
    std::vector<std::size_t> order{0, 1, 2};
    do {
        if (is_ladder(numbers[order[0]]) &&
            std::ranges::all_of(numbers[order[1]], [](double x) { return x > 0; }))
            possible.push_back({columns[order[0]], columns[order[1]], columns[order[2]]});
    } while (std::ranges::next_permutation(order).found);
    return possible.size() == 1 ? std::optional(possible.front()) : std::nullopt;
}

[[nodiscard]] inline std::vector<Entry> list_entries(const Table& table,
                                                     const std::vector<std::size_t>& columns) {
    require(std::set(columns.begin(), columns.end()).size() == 3, table.name(),
            ": Nmax, hw and the value must be three different columns");
    const auto numbers = table.numbers(columns, 2);
    std::vector<Entry> entries;
    for (std::size_t row = 0; row < table.rows(); ++row)
        entries.push_back({numbers[0][row], numbers[1][row], numbers[2][row], table.line(row)});
    return entries;
}

/// The numbers in all but the first of some names such as 12.5, hw=12.5 or Nmax 4, if all have one.
[[nodiscard]] inline std::vector<double> numbers_in(const std::vector<std::string>& names) {
    std::vector<double> numbers;
    for (std::size_t i = 1; i < names.size(); ++i) {
        const std::size_t first = names[i].find_first_of("-0123456789");
        if (first == std::string::npos || is_error_value(names[i])) return {};
        const auto number =
            parse_number(names[i].substr(first, names[i].find_last_of("0123456789") + 1 - first));
        if (!number || *number < 0) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

/// A matrix has Nmax down its first column and hw along its header, or the reverse. Its corner
/// names the first column; if it does not, only one of the two may look like Nmax.
[[nodiscard]] inline std::optional<std::vector<Entry>> matrix_entries(const Table& table) {
    std::vector<std::string> names = table.cells(0);
    if (table.rows() > 1 && is_value(names.at(0)) && table.cells(1).size() == names.size() + 1)
        names.emplace(names.begin());
    const bool in_first_row = table.rows() > 1 && !is_value(names.at(0)) &&
                              numbers_in(names).size() >= 2 && is_value(table.cells(1).at(0)) &&
                              !(nmax_column(table) && hw_column(table));
    if (!in_first_row) names = table.header();
    const std::vector<double> across = numbers_in(names);
    if (across.size() < 2) return std::nullopt;

    const Table body = in_first_row ? table.below_first_row(names.size()) : table;
    std::vector<std::size_t> columns(names.size());
    std::iota(columns.begin(), columns.end(), 0);
    const auto numbers = body.numbers(columns, 1);
    const std::string corner = lower_case(names[0]);
    const auto begins = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words,
                                   [&](std::string_view word) { return corner.starts_with(word); });
    };
    const bool says_nmax = corner == "n" || begins({"nmax", "n_max", "n max"});
    const bool named = says_nmax || begins({"hw", "hbar", "omega", "\u0127", "\u210f"});
    require(named || is_ladder(numbers[0]) != is_ladder(across), table.name(),
            ": write Nmax or hw in the corner of the matrix, to name its first column");
    const bool nmax_down = named ? says_nmax : is_ladder(numbers[0]);
    std::vector<Entry> entries;
    for (std::size_t row = 0; row < body.rows(); ++row) {
        for (std::size_t i = 0; i < across.size(); ++i) {
            Entry& entry = entries.emplace_back(
                Entry{numbers[0][row], across[i], numbers[i + 1][row], body.line(row)});
            if (!nmax_down) std::swap(entry.nmax, entry.hw);
        }
    }
    return entries;
}

}  // namespace threebody::io::detail
