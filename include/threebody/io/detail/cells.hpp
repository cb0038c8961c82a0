#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// From a line of text to cells, and from a cell to a number.

namespace threebody::io::detail {

using Cells = std::vector<std::string_view>;

/// Strips blanks, and the no-break spaces that come with text pasted from a page.
[[nodiscard]] inline std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break = "\u00a0";
    while (!text.empty()) {
        if (text.front() == ' ' || text.front() == '\t') {
            text.remove_prefix(1);
        } else if (text.back() == ' ' || text.back() == '\t') {
            text.remove_suffix(1);
        } else if (text.starts_with(no_break)) {
            text.remove_prefix(no_break.size());
        } else if (text.ends_with(no_break)) {
            text.remove_suffix(no_break.size());
        } else {
            break;
        }
    }
    return text;
}

[[nodiscard]] inline std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

/// Whether the text begins with a spreadsheet's error value, which only looks like a comment.
[[nodiscard]] inline bool is_error_value(std::string_view text) {
    constexpr std::array values{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    return text.starts_with('#') &&
           std::ranges::any_of(values, [&](const char* value) { return text.starts_with(value); });
}

/// Splits a line at a separator, where ' ' stands for any run of blanks. It takes off quotes, a
/// trailing comment and trailing empty cells.
inline void split(std::string_view line, char separator, Cells& cells) {
    const auto blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto separates = [&](char c) { return separator == ' ' ? blank(c) : c == separator; };
    const auto comment = [&](std::size_t at) {
        const char c = line[at];
        return (c == '#' || c == '%' || c == '!') && at > 0 && blank(line[at - 1]) &&
               !is_error_value(line.substr(at));
    };
    cells.clear();
    for (std::size_t at = 0; at < line.size(); ++at) {
        while (at < line.size() && blank(line[at]) && line[at] != (separator == '\t' ? '\t' : '\0'))
            ++at;
        const std::size_t start = at;
        if (at < line.size() && (line[at] == '"' || line[at] == '\'')) {
            // A doubled quote closes one pair and opens the next.
            while (at < line.size() && line[at] == line[start]) {
                const std::size_t close = line.find(line[start], at + 1);
                if (close == std::string_view::npos) break;
                at = close + 1;
            }
        }
        while (at < line.size() && !separates(line[at]) && !comment(at)) ++at;
        std::string_view cell = trim(line.substr(start, at - start));
        if (cell.size() >= 2 && (cell.front() == '"' || cell.front() == '\'') &&
            cell.back() == cell.front()) {
            cell = trim(cell.substr(1, cell.size() - 2));
        }
        cells.push_back(cell);
        if (at < line.size() && !separates(line[at])) break;
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

/// The cell without its thousands separators, if its decimal mark shows what they are, as in
/// 1,250.5 and 1.250,5.
[[nodiscard]] inline std::string ungrouped(std::string_view cell) {
    std::string text(cell);
    const std::size_t mark = text.find_last_of(".,");
    if (mark == std::string::npos) return text;
    const char separator = text[mark] == '.' ? ',' : '.';
    for (std::size_t end = mark; end > 4 && text[end - 4] == separator; end -= 4)
        text.erase(end - 4, 1);
    return text;
}

/// A number as C, Fortran or a spreadsheet writes it, with a decimal point or comma. A value beyond
/// the range of double is infinite.
[[nodiscard]] inline std::optional<double> parse_number(std::string_view cell) {
    double value = 0;
    const auto whole = [&](std::string_view text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error == std::errc::result_out_of_range) {
            const bool tiny = text.find("e-") != std::string_view::npos ||
                              text.find("E-") != std::string_view::npos;
            value = tiny ? 0 : std::numeric_limits<double>::infinity();
        }
        return error != std::errc::invalid_argument && end == text.data() + text.size();
    };
    if (whole(cell)) return value;

    const std::string plain = ungrouped(cell);
    cell = plain;
    constexpr std::string_view minus = "\u2212";
    const auto digit = [&](std::size_t i) {
        return i < cell.size() && cell[i] >= '0' && cell[i] <= '9';
    };
    std::string text;
    for (std::size_t i = cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0; i < cell.size();
         ++i) {
        const char c = cell[i];
        if (cell.substr(i).starts_with(minus)) {
            text += '-';
            i += minus.size() - 1;
        } else if (c == 'd' || c == 'D') {
            text += 'e';
        } else if (c == ',' && digit(i + 1)) {
            text += '.';
        } else {
            // Fortran drops the E of a three-digit exponent: 0.1234-100.
            const bool bare = (c == '+' || c == '-') && i > 0 && digit(i - 1) &&
                              i + 4 == cell.size() && cell.find('.') < i;
            if (bare) text += 'e';
            text += c;
        }
    }
    if (whole(text)) return value;
    return std::nullopt;
}

/// Whether the cell is a word for a missing number.
[[nodiscard]] inline bool is_missing_mark(std::string_view cell) {
    constexpr std::array marks{"nan", "-nan", "na", "n/a", "#n/a", "null", "none", "?"};
    const std::string lower = lower_case(cell);
    return std::ranges::any_of(marks, [&](const char* mark) { return lower == mark; });
}

/// Whether the cell is empty, dashes, or a word for a missing number.
[[nodiscard]] inline bool is_missing(std::string_view cell) {
    return cell.find_first_not_of('-') == std::string_view::npos || cell == "\u2013" ||
           cell == "\u2014" || is_missing_mark(cell);
}

/// Whether the cell stands where a number would: it is one, or a mark for a missing or failed one.
[[nodiscard]] inline bool is_value(std::string_view cell) {
    return parse_number(cell) || is_error_value(cell) || cell.starts_with("***") ||
           is_missing_mark(cell);
}

}  // namespace threebody::io::detail
