#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <threebody/io/detail/layout.hpp>
#include <threebody/io/file.hpp>

namespace threebody::io {

/// A table of numbers as people type or save it; docs/formats.md lists the forms. What is ambiguous
/// or damaged throws std::invalid_argument with the file, the line and the cause. Only the columns
/// that are read have to hold numbers.
class Table {
public:
    static constexpr std::size_t max_bytes = std::size_t{1} << 30U;
    static constexpr std::size_t max_rows = 10'000'000;

    /// `name` stands in messages.
    Table(std::string text, std::string name)
        : text_(std::make_shared<const std::string>(std::move(text))), name_(std::move(name)) {
        std::string_view view = *text_;
        detail::require(
            view.find('\0') == std::string_view::npos, name_,
            ": it holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text or CSV");
        if (view.starts_with("\ufeff")) view.remove_prefix(3);
        rows_ = detail::split_lines(view);
        layout_ = detail::find_layout(rows_);
        detail::require(layout_.columns > 0, name_, ": it has no rows of numbers");
        rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(layout_.first_row));
        std::erase_if(rows_,
                      [](const detail::Line& line) { return detail::is_comment(line.text); });
        detail::require(rows_.size() <= max_rows, name_, ": it has more than the limit of ",
                        max_rows, " rows");
    }

    /// Reads a file, or standard input for "-".
    [[nodiscard]] static Table read(const Path& path) { return {text_of(path), name_of(path)}; }

    /// The two halves of `read`, for a caller that passes the text on.
    [[nodiscard]] static std::string text_of(const Path& path) {
        return path == "-" ? read_all(std::cin, name_of(path), max_bytes)
                           : read_file(path, max_bytes);
    }
    [[nodiscard]] static std::string name_of(const Path& path) {
        return path == "-" ? "standard input" : path.string();
    }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t rows() const { return rows_.size(); }

    /// The line of the file that holds a row.
    [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].number; }

    /// The columns, counted from 0, that hold numbers in the first rows.
    [[nodiscard]] std::vector<std::size_t> numeric_columns() const {
        std::vector<bool> numeric(layout_.columns);
        detail::Cells cells;
        for (std::size_t row = 0; row < std::min<std::size_t>(rows(), 16); ++row) {
            detail::split(rows_[row].text, layout_.separator, cells);
            check_width(row, cells, false);
            for (std::size_t i = 0; i < std::min(cells.size(), numeric.size()); ++i) {
                if (detail::parse_number(cells[i])) numeric[i] = true;
            }
        }
        std::vector<std::size_t> columns;
        for (std::size_t i = 0; i < numeric.size(); ++i) {
            if (numeric[i]) columns.push_back(i);
        }
        return columns;
    }

    /// The column with one of these names, in any case and with or without a unit. The earlier name
    /// wins, and the exact case before another. Throws if two columns share the name.
    [[nodiscard]] std::optional<std::size_t> find(
        std::initializer_list<std::string_view> names) const {
        const auto exact = [](std::string_view text) { return std::string(text); };
        const auto any_case = [](std::string_view text) { return detail::lower_case(text); };
        for (const std::string_view name : names) {
            const auto bare = [&](std::string_view text) {
                return detail::lower_case(
                    text == name ? text
                                 : detail::trim(text.substr(0, text.find_first_of("([/_ "))));
            };
            if (const auto column = find_as(name, exact)) return column;
            if (const auto column = find_as(name, any_case)) return column;
            if (const auto column = find_as(name, bare)) return column;
        }
        return std::nullopt;
    }

    /// The column that a user means by a name, or by a number from 1.
    [[nodiscard]] std::size_t column(std::string_view choice) const {
        std::size_t number = 0;
        const auto [end, error] =
            std::from_chars(choice.data(), choice.data() + choice.size(), number);
        if (error == std::errc() && end == choice.data() + choice.size()) {
            const std::size_t count = std::max(layout_.columns, header().size());
            detail::require(number >= 1 && number <= count, name_, ": there is no column ", number,
                            "; it has ", count);
            return number - 1;
        }
        const std::optional<std::size_t> found = find({choice});
        if (!found) detail::refuse(name_, ": no column is named \"", choice, "\"");
        return *found;
    }

    /// The cells of a row, as text.
    [[nodiscard]] std::vector<std::string> cells(std::size_t row) const {
        return detail::names_in(rows_[row].text, layout_.separator);
    }

    /// The same as views, with a unit in brackets as a cell of its own.
    [[nodiscard]] detail::Cells raw_cells(std::size_t row) const {
        detail::Cells result;
        detail::split(rows_[row].text, layout_.separator, result);
        return result;
    }

    [[nodiscard]] const detail::Layout& layout() const { return layout_; }

    /// The names in the header that is nearest to the data; none if there is no header.
    [[nodiscard]] std::vector<std::string> header() const {
        return layout_.headers.empty() ? std::vector<std::string>() : layout_.headers.back();
    }

    /// The table without its first row, which was a header of numbers above this many columns.
    [[nodiscard]] Table below_first_row(std::size_t columns) const {
        Table rest = *this;
        rest.rows_.erase(rest.rows_.begin());
        rest.layout_.columns = rest.layout_.header_cells = columns;
        return rest;
    }

    /// The finite numbers in these columns. In all but the first `complete` of them, a cell that is
    /// empty or marked as missing gives NaN.
    [[nodiscard]] std::vector<std::vector<double>> numbers(const std::vector<std::size_t>& columns,
                                                           std::size_t complete = SIZE_MAX) const {
        std::vector<std::vector<double>> result(columns.size(), std::vector<double>(rows()));
        Marks marks;
        detail::Cells cells;
        for (std::size_t row = 0; row < rows(); ++row) {
            detail::split(rows_[row].text, layout_.separator, cells);
            for (std::size_t i = 0; i < columns.size(); ++i) {
                const std::string_view cell = columns[i] < cells.size() ? cells[columns[i]] : "";
                if (i >= complete && detail::is_missing(cell)) {
                    result[i][row] = NAN;
                    continue;
                }
                const std::optional<double> value = detail::parse_number(cell);
                if (cell.empty()) fail(row, "column ", columns[i] + 1, " is empty");
                if (!value)
                    fail(row, '"', cell.substr(0, 40), "\" in column ", columns[i] + 1,
                         " is not a number");
                if (!std::isfinite(*value))
                    fail(row, '"', cell.substr(0, 40), "\" in column ", columns[i] + 1,
                         " is not finite");
                marks.note(cell, row);
                result[i][row] = *value;
            }
            check_width(row, cells, true);
        }
        check_marks(marks);
        return result;
    }

    /// Throws with the file and the line of a row.
    template <class... Parts>
    [[noreturn]] void fail(std::size_t row, const Parts&... parts) const {
        detail::refuse(name_, ", line ", line(row), ": ", parts...);
    }

private:
    /// The first rows with each kind of decimal mark.
    struct Marks {
        std::optional<std::size_t> point;
        std::optional<std::size_t> comma;
        bool comma_is_decimal = false;  ///< some comma cannot be a thousands separator

        void note(std::string_view cell, std::size_t row) {
            const std::size_t at = cell.find_last_of(".,");
            if (at == std::string_view::npos) return;
            if (cell[at] == '.') {
                if (!point) point = row;
                return;
            }
            if (!comma) comma = row;
            const std::size_t first = cell.find_first_of("0123456789");
            if (first > at || at - first > 3 || cell[first] == '0' || cell.size() != at + 4)
                comma_is_decimal = true;
        }
    };

    void check_marks(const Marks& marks) const {
        if (!marks.comma) return;
        if (marks.point) {
            fail(*marks.comma, "a number has a comma, but line ", line(*marks.point),
                 " has a point; use one decimal mark and no thousands separators");
        }
        if (!marks.comma_is_decimal && layout_.separator != ';') {
            fail(*marks.comma,
                 "a comma may mark decimals or thousands; write a decimal point, and no thousands "
                 "separators");
        }
    }

    /// A missing or extra number would move the others into the wrong columns.
    void check_width(std::size_t row, const detail::Cells& cells, bool all_needed) const {
        const bool has_header = layout_.separator != ' ' && layout_.header_cells >= 2;
        const std::size_t expected = has_header ? layout_.header_cells : layout_.columns;
        const bool extra = cells.size() > expected && detail::is_value(cells[expected]);
        if (extra || (all_needed && layout_.separator == ' ' && cells.size() < expected)) {
            fail(row, "it has ", cells.size(), " cells, but the table has ", expected, " columns",
                 extra && layout_.separator == ','
                     ? "; decimal commas need semicolons between the cells"
                     : "");
        }
    }

    template <class Form>
    [[nodiscard]] std::optional<std::size_t> find_as(std::string_view name, Form form) const {
        for (const std::vector<std::string>& header : layout_.headers) {
            const auto matches = [&](const std::string& cell) { return form(cell) == form(name); };
            const auto found = std::ranges::find_if(header, matches);
            if (found == header.end()) continue;
            detail::require(std::ranges::count_if(header, matches) == 1, name_,
                            ": several columns are named \"", name, "\"; choose them by number");
            return static_cast<std::size_t>(found - header.begin());
        }
        return std::nullopt;
    }

    std::shared_ptr<const std::string> text_;  ///< the rows point into it
    std::string name_;
    std::vector<detail::Line> rows_;
    detail::Layout layout_;
};

}  // namespace threebody::io
