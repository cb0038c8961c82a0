#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <vector>

#include <threebody/io/number.hpp>

// From a line to cells, and what a cell holds.

namespace threebody::io::detail {

using Cells = std::vector<std::string_view>;

[[nodiscard]] inline bool is_one_of(char c, std::string_view set) {
    return std::ranges::find(set, c) != set.end();
}

[[nodiscard]] inline bool has_digit(std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
}

/// Strips blanks, and the no-break spaces that come with text pasted from a page.
[[nodiscard]] inline std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break = "\u00a0";
    while (!text.empty() && (is_one_of(text.front(), " \t") || text.starts_with(no_break)))
        text.remove_prefix(text.starts_with(no_break) ? no_break.size() : 1);
    while (!text.empty() && (is_one_of(text.back(), " \t") || text.ends_with(no_break)))
        text.remove_suffix(text.ends_with(no_break) ? no_break.size() : 1);
    return text;
}

[[nodiscard]] inline std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

/// A number whose thousands may be grouped by the other mark, as in 1,250.5 and 1.250,5.
[[nodiscard]] inline std::optional<double> parse_cell(std::string_view cell, char decimal) {
    if (const std::optional<double> value = parse_number(cell, decimal)) return value;
    std::string text(cell);
    std::size_t end = std::min(text.find(decimal), text.size());
    for (; end > 4 && text[end - 4] == (decimal == '.' ? ',' : '.'); end -= 4) text[end - 4] = '\0';
    const std::size_t first = text.find_first_of("0123456789");
    if (first >= end || end - first > 3 || text[first] == '0') return std::nullopt;
    std::erase(text, '\0');
    return parse_number(text, decimal);
}

/// For finding the layout, before the decimal mark is known. Text gives NaN.
[[nodiscard]] inline std::vector<double> numbers_in(const Cells& cells) {
    std::vector<double> numbers;
    for (const std::string_view cell : cells) {
        const std::optional<double> value = parse_number(cell);
        numbers.push_back(
            value ? *value : parse_cell(cell, ',').value_or(parse_cell(cell, '.').value_or(NAN)));
    }
    return numbers;
}

/// Whether the text begins with a spreadsheet's error value, which only looks like a comment.
[[nodiscard]] inline bool is_error_value(std::string_view text) {
    constexpr std::array values{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    return std::ranges::any_of(values, [&](const char* value) { return text.starts_with(value); });
}

[[nodiscard]] inline bool is_missing_mark(std::string_view cell) {
    constexpr std::array marks{"nan", "-nan", "na", "n/a", "#n/a", "null", "none", "?"};
    return std::ranges::count(marks, lower_case(cell)) > 0;
}

/// Whether the cell stands where a number would: it is one, or a mark for a missing or failed one.
[[nodiscard]] inline bool is_value(std::string_view cell) {
    return parse_cell(cell, '.') || parse_cell(cell, ',') || is_error_value(cell) ||
           cell.starts_with("***") || is_missing_mark(cell);
}

/// Whether the cell is a measurement that cannot be read as it stands: 2.5 K, 12%, $3 or 1'250.
[[nodiscard]] inline bool is_like_number(std::string_view cell) {
    std::string digits(cell.substr(0, cell.find_last_of("0123456789") + 1));
    const bool dressed =
        std::erase_if(digits, [](char c) { return is_one_of(c, "$' \u00a0\u202f\u20ac"); }) > 0;
    return (dressed || cell.ends_with('%') || digits.find_first_of(".,") < digits.size()) &&
           is_value(digits);
}

/// Whether the line begins like a comment. It may still be a row with a label such as #4.
[[nodiscard]] inline bool is_marked(std::string_view line) {
    line = trim(line);
    return !line.empty() && is_one_of(line.front(), "#%@!") && !is_error_value(line);
}

/// Where the quotes that open at `at` end; `at` if none open or close. "" stands for a quote.
[[nodiscard]] inline std::size_t skip_quoted(std::string_view text, std::size_t at) {
    if (at == text.size() || !is_one_of(text[at], "\"'")) return at;
    std::size_t end = at;
    while (end < text.size() && text[end] == text[at]) {
        end = text.find(text[at], end + 1);
        if (end++ == std::string_view::npos) return at;
    }
    return end;
}

[[nodiscard]] inline bool ends_cell(char c, char delimiter) {
    return c == delimiter || (delimiter == ' ' && c == '\t');
}

/// Whether a closing comment starts at `at`, in the cell that starts at `start` and follows
/// `cells`.
[[nodiscard]] inline bool starts_comment(std::string_view line, std::size_t start, std::size_t at,
                                         char delimiter, const Cells& cells) {
    if (!is_one_of(line[at], "#%!") || at == 0 || !is_one_of(line[at - 1], " \t") ||
        is_error_value(line.substr(at)))
        return false;
    const bool apart = at + 1 == line.size() || ends_cell(line[at + 1], delimiter);
    if (delimiter == ' ') return apart || (!cells.empty() && is_value(cells.back()));
    constexpr std::size_t longest_number = 400;
    return !apart && at - start < longest_number && is_value(trim(line.substr(start, at - start)));
}

[[nodiscard]] inline std::string_view unquoted(std::string_view cell) {
    const bool quoted =
        cell.size() >= 2 && is_one_of(cell.front(), "\"'") && cell.back() == cell.front();
    return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// Splits a line, and takes off quotes and a closing comment. No comment starts within the first
/// `needed` cells, so a label there may be `#4`. `cells` only lends its memory.
[[nodiscard]] inline Cells split(std::string_view line, char delimiter, std::size_t needed = 0,
                                 Cells cells = {}) {
    const bool blanks = delimiter == ' ';
    cells.clear();
    for (std::size_t at = 0; at <= line.size(); ++at) {
        while (at < line.size() && is_one_of(line[at], " \t") && (blanks || line[at] != delimiter))
            ++at;
        const std::size_t start = at;
        const bool may_end = cells.size() + (blanks ? 0 : 1) >= needed;
        at = skip_quoted(line, at);
        while (at < line.size() && line[at] > '%' && line[at] != delimiter) ++at;  // most cells
        while (at < line.size() && !ends_cell(line[at], delimiter) &&
               !(may_end && starts_comment(line, start, at, delimiter, cells)))
            ++at;
        if (blanks && at == start) break;
        cells.push_back(unquoted(trim(line.substr(start, at - start))));
        if (at < line.size() && !ends_cell(line[at], delimiter)) break;
    }
    return cells;
}

/// Without the empty cells at the end.
[[nodiscard]] inline Cells filled(Cells cells) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

}  // namespace threebody::io::detail
