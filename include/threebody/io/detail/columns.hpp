#pragma once

#include <threebody/io/table.hpp>

// Which columns of a table are left for data.

namespace threebody::io::detail {

/// Whether a column with these values only identifies the rows: it counts them, the header gives it
/// no name, or it is named so or alone in quotes, and holds distinct integers.
[[nodiscard]] inline bool is_index(const Table& table, const Field& column, const Numbers& x) {
    constexpr std::array words{"id", "index", "row", "sample", "#"};
    const std::string word = lower_case(column.name);
    if (word.starts_with("unnamed: ") || (word.empty() && !table.header().empty())) return true;
    const bool quoted = column.index == 0 && table.text(0).starts_with('"') &&
                        std::ranges::count(table.text(0), '"') == 2;
    const bool named = quoted || std::ranges::count(words, word) > 0 || word.ends_with("_id");
    return !has_fraction(x) && ((x.size() > 2 && has_steps_of(1, x)) || (named && is_distinct(x)));
}

/// The columns of numbers that are not yet taken.
[[nodiscard]] inline std::vector<Field> other_columns(const Table& table, const Found& taken) {
    std::vector<Field> rest = table.numeric_columns();
    for (const std::optional<Field>& column : taken)
        std::erase_if(rest,
                      [&](const Field& other) { return column && column->index == other.index; });
    return rest;
}

}  // namespace threebody::io::detail
