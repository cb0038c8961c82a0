#pragma once

#include <ranges>

#include <threebody/io/detail/header.hpp>
#include <threebody/io/detail/names.hpp>

namespace threebody::io::detail {

/// Sorts a file's lines into rows and the rest. A line that may be a damaged row stays a row, so
/// that it is reported and not dropped.
class Layout {
public:
    Shape shape;
    std::vector<Line> lines;
    std::vector<Header> headers;  ///< the lines above the rows that fit as names, nearest first

    Layout(std::vector<Line> all, const Dialect& dialect, const std::string& name)
        : lines(std::move(all)) {
        // The end of a file has no titles. All of its rows may have labels such as #4.
        for (const bool marked : {false, true}) {
            const Cells last = sample(lines.rbegin(), lines.rend(), [&](std::string_view text) {
                return is_marked(text) == marked && has_digit(text);
            });
            shape =
                usual_shape(last, dialect.delimiter
                                      ? *dialect.delimiter
                                      : find_delimiter(last, dialect.decimal.value_or('.'), name));
            if (shape.columns() > 0) break;
        }
        for (Line& line : lines) {
            if (is_row(line) && is_marked(line.text) && !has_marked_label(line))
                line.kind = LineKind::comment;
        }
        const auto whole = std::ranges::find_if(
            lines, [&](const Line& line) { return is_row(line) && shape.fits(shape.cells(line)); });
        require(shape.columns() > 0 && whole != lines.end(), name, ": it has no rows of numbers");
        auto last = lines.end() - 1;
        while (!is_row(*last) || !is_like_row(*last)) --last;
        mark(last + 1, lines.end(), LineKind::closing);
        constexpr std::array totals{"total", "totals", "grand total", "sum", "mean", "average"};
        if (dialect.last_line == SIZE_MAX &&
            std::ranges::count(totals, lower_case(shape.cells(*last)[0])) > 0)
            ask(Setting::lines, name, ", line ", last->number, ": it may only sum up the rows");
        mark_head(whole, dialect.header, name);
    }

    static bool is_row(const Line& line) { return line.kind == LineKind::row; }

private:
    using Place = std::vector<Line>::iterator;
    static constexpr std::size_t sample_size = 32;

    /// The first rows that `keep` accepts: enough to judge by, and few of them if they are long.
    static Cells sample(auto line, auto end, auto keep) {
        constexpr std::size_t few = 4;
        constexpr std::size_t long_line = 10'000;
        Cells texts;
        for (; line != end && texts.size() < (line->text.size() > long_line ? few : sample_size);
             ++line) {
            if (is_row(*line) && keep(line->text)) texts.push_back(line->text);
        }
        return texts;
    }

    static void mark(Place first, Place last, LineKind kind) {
        for (Line& line : std::span(first, last)) line.kind = is_row(line) ? kind : line.kind;
    }

    [[nodiscard]] bool has_marked_label(const Line& line) const {
        if (shape.columns() == 0 || shape.numeric[0]) return false;
        const Cells cells = shape.cells(line);
        return cells.size() >= shape.columns() && cells[0].size() > 1 &&
               !cells[0].starts_with("# ") && is_like_row(line);
    }

    /// A title may begin with a whole number, but hardly with a fraction. Numbers alone are a row
    /// even if they touch, or have another delimiter between them.
    [[nodiscard]] bool is_like_row(const Line& line) const {
        Cells cells = shape.cells(line);
        if (shape.fits(cells)) return true;
        const bool only_numbers =
            has_digit(line.text) && line.text.find_first_of(". ,;\t") < line.text.size() &&
            line.text.find_first_not_of("0123456789+-.eEdD,; \t\u00a0") == std::string_view::npos;
        if (only_numbers && cells.size() < shape.columns()) return true;
        if (std::erase(cells, ""); cells.empty()) return false;
        const auto values = static_cast<std::size_t>(std::ranges::count_if(cells, is_value));
        return is_like_number(cells[0]) ||
               (values > 0 && cells.size() <= std::max(2 * values, shape.columns()));
    }

    /// Whether each cell is in quotes that it does not need for a comma. Above bare numbers, it is
    /// text.
    [[nodiscard]] bool is_all_quoted(const Line& line) const {
        const Cells cells = filled(shape.cells(line));
        return std::ranges::count(line.text, '"') == 2 * std::ssize(cells) &&
               std::ranges::none_of(cells, [](auto cell) { return is_one_of(',', cell); });
    }

    /// The first line that may be a row. Above `whole`, a line without numbers ends the search.
    [[nodiscard]] Place find_top(Place whole) {
        auto top = whole;
        for (auto line = whole; line != lines.begin();) {
            if (!is_row(*--line)) continue;
            if (is_like_row(*line)) top = line;
            if (top != line && std::ranges::none_of(shape.cells(*line), is_value)) break;
        }
        return top;
    }

    /// Returns the most that the line `top` can then be. One header is enough, but a title of as
    /// many words as there are columns is like one.
    Verdict find_headers(Place top, const Body& body) {
        Verdict most = Verdict::header;
        for (Line& line : std::span(lines.begin(), top) | std::views::reverse) {
            if (headers.size() == sample_size ||
                (line.kind != LineKind::comment && is_like_row(line)))
                continue;
            Names names = names_in(line, shape, body.has_row_names());
            if (names.empty()) continue;
            const bool prose = shape.delimiter == ' ' || !is_one_of(shape.delimiter, line.text);
            headers.push_back({std::move(names), prose});
            if (line.kind != LineKind::title) continue;
            line.kind = LineKind::header;
            most = std::min(most, prose ? Verdict::unclear : Verdict::row);
        }
        return most;
    }

    /// Whether a line such as `58`, `N 500 R 1 10` or `200,6,left,right` counts the rows below it.
    /// One that is shaped like a row may do so by chance.
    [[nodiscard]] Verdict judge_count(Cells cells, const Body& body, std::ptrdiff_t rows) const {
        constexpr std::ptrdiff_t least_rows = 3;
        constexpr std::ptrdiff_t least_sure = 10;
        constexpr std::ptrdiff_t most_sizes = 3;
        const bool keyword = !is_value(cells[0]);
        const bool fits = shape.fits(cells);
        const bool bare = cells.size() == shape.columns();
        if (rows < least_rows || std::ranges::count(cells, "") > 0) return Verdict::row;
        std::erase_if(cells, std::not_fn(is_value));
        if (cells.empty() || cells[0] != std::to_string(rows) ||
            (!keyword && std::ssize(cells) > most_sizes))
            return Verdict::row;
        const bool sizes = cells.size() == 1 || (cells.size() == 2 && cells[1] == "2");
        if (!fits) return Verdict::count;
        if (!sizes) return body.has_fractions() ? Verdict::unclear : Verdict::row;
        return bare && rows < least_sure ? Verdict::unclear : Verdict::count;
    }

    /// `whole` is the first line of the usual shape.
    void mark_head(Place whole, std::optional<bool> has_header, const std::string& name) {
        const auto top = find_top(whole);
        const auto rest = std::max(whole, top + 1);
        mark(lines.begin(), top, LineKind::title);
        Body body{shape};
        for (const auto row : sample(top + 1, lines.end(), has_digit))
            body.rows.push_back(numbers_in(shape.cells({row, 0})));
        const Verdict most = find_headers(top, body);
        const Cells cells = filled(shape.cells(*top));
        const auto rows = std::count_if(rest, lines.end(), is_row);
        Verdict verdict =
            std::max(FirstLine(cells, body).verdict(), judge_count(cells, body, rows));
        if (rows > 0 && is_all_quoted(*top) &&
            std::ranges::count(std::find_if(rest, lines.end(), is_row)->text, '"') <
                2 * shape.numbers())
            verdict = Verdict::header;
        if (verdict == Verdict::count && (top != whole || has_header != false)) {
            mark(top, rest, LineKind::count);
            return;
        }

        verdict = std::min(verdict, most);
        const std::string place = text(name, ", line ", top->number);
        if (verdict == Verdict::unclear && !has_header &&
            std::ssize(cells) != rows + 1)  // a covariance is square
            ask(Setting::header, place, ": its numbers may name the columns, or count the rows");
        const bool no_row =
            verdict == Verdict::row && top != whole && cells.size() != shape.columns();
        if (no_row && (cells.size() == 1 || (!has_digit(cells[0]) && !cells[0].empty())))
            ask(Setting::lines, place, ": it is no whole row, nor the count of the ", rows,
                " rows below it");
        const bool may_name =
            headers.empty() || verdict != Verdict::row || (top != whole && most != Verdict::row);
        if (!has_header.value_or(verdict == Verdict::header) || !may_name || rows == 0) return;
        headers.insert(headers.begin(), {names_in(*top, shape, true), false});
        top->kind = LineKind::header;
    }
};

}  // namespace threebody::io::detail
