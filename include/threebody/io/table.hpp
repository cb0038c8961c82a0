#pragma once

#include <iostream>
#include <memory>

#include <threebody/io/detail/layout.hpp>
#include <threebody/io/file.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::io {

/// A table of numbers as people type or save it; docs/tables.md lists the forms. What is damaged
/// throws std::invalid_argument with the file, the line and the cause, as an UnclearTable if a
/// setting may help. Only the columns that are read have to hold numbers.
class Table {
public:
    static constexpr std::size_t max_bytes = std::size_t{1} << 30U;

    /// `name` stands in messages.
    Table(std::string text, std::string name, const Dialect& dialect = {})
        : text_(std::make_shared<const std::string>(std::move(text))),
          name_(std::move(name)),
          layout_(detail::split_lines(*text_, dialect, name_), dialect, name_),
          skipped_(detail::skipped_runs(layout_.lines)),
          width_(header().size()),
          dialect_(dialect) {
        std::erase_if(layout_.lines, std::not_fn(detail::Layout::is_row));
        const detail::Shape& shape = layout_.shape;
        const auto one_number = [](const detail::Line& row) {
            return parse_number(detail::trim(row.text), ',').has_value();
        };
        if (shape.delimiter == ',' && !dialect.delimiter && !dialect.decimal &&
            field(0).name.empty() && std::ranges::all_of(layout_.lines, one_number))
            detail::ask(Setting::decimal, place(0),
                        "its comma may part two columns, or mark decimals");
        if (width_ == 0 || shape.delimiter == '\t')
            width_ = shape.delimiter == ' ' ? shape.columns() : shape.width;
        decimal_ = dialect.decimal ? *dialect.decimal : find_decimal(layout_.lines, shape, name_);
    }

    /// Reads a file, or standard input for "-".
    [[nodiscard]] static Table read(const Path& path, const Dialect& dialect = {}) {
        return {text_of(path), name_of(path), dialect};
    }

    /// The two halves of `read`, for a caller that passes the text on.
    [[nodiscard]] static std::string text_of(const Path& path) {
        return path == "-" ? read_all(std::cin, name_of(path), max_bytes)
                           : read_file(path, max_bytes);
    }
    [[nodiscard]] static std::string name_of(const Path& path) {
        return path == "-" ? "standard input" : path.string();
    }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Dialect& given() const { return dialect_; }
    [[nodiscard]] std::size_t rows() const { return layout_.lines.size(); }

    /// The line of the file that holds a row.
    [[nodiscard]] std::size_t line(std::size_t row) const { return layout_.lines[row].number; }

    [[nodiscard]] std::string_view text(std::size_t row) const { return layout_.lines[row].text; }

    /// The names in the header that is nearest to the rows; none if there is no header.
    [[nodiscard]] std::span<const std::string> header() const {
        return layout_.headers.empty() ? std::span<const std::string>() : layout_.headers[0].names;
    }

    [[nodiscard]] Field field(std::size_t index) const {
        return {index, index < header().size() ? header()[index] : ""};
    }

    /// For each list of names, the column with one of them. An exact name beats a loose one, and
    /// two throw. A vague one, such as V_long for V, cannot choose among spare columns.
    [[nodiscard]] detail::Found find(
        const std::vector<std::vector<std::string_view>>& lists) const {
        const bool spare = lists.size() > 1 && layout_.shape.numbers() > std::ssize(lists);
        return detail::find_columns(layout_.headers, lists,
                                    spare ? detail::Match::other_case : detail::Match::vague,
                                    name_);
    }

    /// The column that a user means by a name, or by a number from 1.
    [[nodiscard]] Field column(std::string_view choice) const {
        const double number = parse_number(choice).value_or(0);
        if (number >= 1 && number <= static_cast<double>(width_) && number == std::floor(number))
            return field(static_cast<std::size_t>(number) - 1);
        if (const auto named = find({{choice}})[0]; named && choice != "0") return *named;
        numerics::refuse(name_, ": there is no column \"", choice, "\"; they count from 1 to ",
                         width_);
    }

    [[nodiscard]] std::vector<Field> choose(const std::vector<std::string>& choices) const {
        std::vector<Field> columns;
        for (std::set<std::size_t> taken; const std::string& choice : choices) {
            numerics::require(taken.insert(columns.emplace_back(column(choice)).index).second,
                              name_, ": \"", choice, "\" is the same column again");
        }
        return columns;
    }

    /// The columns with a number in any row. A damaged one is thus reported, and not passed over.
    /// Those that hold only text get a note.
    [[nodiscard]] std::vector<Field> numeric_columns(
        std::vector<std::string>* notes = nullptr) const {
        std::vector<std::atomic<bool>> numeric(width_);
        std::vector<std::atomic<bool>> filled(width_);
        std::atomic<std::size_t> found = 0;
        each_row([&](std::size_t, const detail::Cells& cells) {
            for (std::size_t i = 0; i < std::min(cells.size(), width_); ++i) {
                if (numeric[i] || cells[i].empty()) continue;
                if (!filled[i]) filled[i] = true;
                if (detail::has_digit(cells[i]) &&
                    (detail::is_value(cells[i]) || detail::is_like_number(cells[i])) &&
                    !numeric[i].exchange(true))
                    ++found;
            }
            return found < width_;
        });
        std::vector<Field> columns;
        for (std::size_t i = 0; i < width_; ++i) {
            if (numeric[i]) columns.push_back(field(i));
            if (!numeric[i] && notes != nullptr && (filled[i] || !field(i).name.empty()))
                notes->push_back(
                    numerics::text("column ", i + 1, " holds no numbers, and is left out"));
        }
        return columns;
    }

    /// The finite numbers in these columns. In all but the first `complete` of them, a cell that is
    /// empty or marked as missing gives NaN.
    [[nodiscard]] std::vector<std::vector<double>> numbers(const std::vector<Field>& columns,
                                                           std::size_t complete = SIZE_MAX) const {
        std::vector<std::vector<double>> result(columns.size(), std::vector<double>(rows()));
        each_row([&](std::size_t row, const detail::Cells& cells) {
            for (std::size_t i = 0; i < columns.size(); ++i)
                result[i][row] = number(row, cells, columns[i].index, i >= complete);
            check_width(row, cells);
            return true;
        });
        return result;
    }

    [[nodiscard]] Reading reading(std::vector<Field> columns) const {
        Reading result{std::move(columns), rows(), skipped_};
        const auto marked =
            std::ranges::find_if(layout_.lines, detail::is_marked, &detail::Line::text);
        if (marked != layout_.lines.end())
            result.notes.push_back(
                numerics::text("line ", marked->number,
                               " and those like it are rows with a label; `# ` starts a comment"));
        return result;
    }

    /// The start of a message about a row.
    [[nodiscard]] std::string place(std::size_t row) const {
        return numerics::text(name_, ", line ", line(row), ": ");
    }

private:
    /// Threads call `visit(row, cells)` on blocks of rows, and leave a block when it is false.
    void each_row(auto visit) const {
        constexpr std::size_t least_rows = 8;
        constexpr std::size_t cells_a_block = 50'000;
        const detail::Shape& shape = layout_.shape;
        numerics::parallel_blocks(
            rows(), least_rows + cells_a_block / width_, [&](std::size_t row, std::size_t end) {
                for (detail::Cells cells; row < end; ++row) {
                    cells = detail::split(layout_.lines[row].text, shape.delimiter, shape.columns(),
                                          std::move(cells));
                    if (!visit(row, cells)) return;
                }
            });
    }

    [[nodiscard]] double number(std::size_t row, const detail::Cells& cells, std::size_t column,
                                bool may_lack) const {
        const std::string_view cell = column < cells.size() ? cells[column] : "";
        std::optional<double> value = parse_number(cell, decimal_);
        if (!value && (dialect_.decimal || detail::is_one_of(decimal_, cell)))
            value = detail::parse_cell(cell, decimal_);
        if (value && numerics::is_finite(*value)) return *value;
        return no_number(row, cell, column, may_lack);
    }

    [[nodiscard]] double no_number(std::size_t row, std::string_view cell, std::size_t column,
                                   bool may_lack) const {
        const bool dashes = cell.find_first_not_of("-\u2013\u2014") == std::string_view::npos;
        if (may_lack && (dashes || detail::is_missing_mark(cell))) return NAN;
        const std::string what =
            place(row) + (cell.empty() ? "" : numerics::text('"', cell.substr(0, 40), "\" in ")) +
            "column " + std::to_string(column + 1);
        numerics::require(!parse_number(cell, decimal_), what, " is not finite");
        if (!std::isnan(detail::numbers_in({cell})[0]))
            detail::ask(Setting::decimal, what, " does not have the table's one decimal mark, '",
                        decimal_, "'");
        const bool usual = column < layout_.shape.columns() && layout_.shape.numeric[column];
        const bool may_name = row == 0 && layout_.headers.empty() && !dialect_.header;
        const Setting for_row = may_name ? Setting::header : Setting::lines;
        detail::ask(!usual && !cell.empty() ? Setting::columns : for_row, what,
                    cell.empty() ? " is empty" : " is not a number");
    }

    /// A missing or extra number would move the others into the wrong columns.
    void check_width(std::size_t row, const detail::Cells& cells) const {
        const std::size_t needed = std::min(layout_.shape.columns(), width_);
        const bool extra = cells.size() > width_ &&
                           (detail::is_value(cells[needed]) || detail::is_value(cells[width_]));
        if (!extra && (layout_.shape.delimiter != ' ' || cells.size() >= needed)) return;
        detail::ask(Setting::lines, place(row), "it has ", cells.size(),
                    " cells, but the table has ", width_, " columns",
                    layout_.shape.delimiter == ','
                        ? " (decimal commas need semicolons between the cells)"
                        : "");
    }

    std::shared_ptr<const std::string> text_;  ///< the rows point into it
    std::string name_;
    detail::Layout layout_;
    std::vector<SkippedLines> skipped_;
    std::size_t width_;  ///< the most columns that a row may fill
    Dialect dialect_;
    char decimal_ = '.';
};

}  // namespace threebody::io
