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
    std::vector<Names> headers;  ///< the lines above the rows that fit as names, nearest first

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
        constexpr std::size_t few = 4, long_line = 10'000;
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
        return cells.size() >= shape.columns() && cells[0].size() > 1 && cells[0][1] != ' ' &&
               is_like_row(line);
    }

    /// A title may begin with a whole number, but hardly with a fraction.
    [[nodiscard]] bool is_like_row(const Line& line) const {
        Cells cells = shape.cells(line);
        if (shape.fits(cells)) return true;
        if (std::erase(cells, ""); cells.empty()) return false;
        const auto values = static_cast<std::size_t>(std::ranges::count_if(cells, is_value));
        if (has_decimals(cells[0])) return values > 0 || shape.columns() == 1;
        return values > 0 && cells.size() <= std::max(2 * values, shape.columns());
    }

    /// `whole` is the first line of the usual shape.
    void mark_head(Place whole, std::optional<bool> has_header, const std::string& name) {
        auto top = whole;  // the first that may be a row; only a line without numbers ends a title
        for (auto line = whole; line != lines.begin();) {
            if (!is_row(*--line)) continue;
            if (is_like_row(*line)) top = line;
            if (top != line && std::ranges::none_of(shape.cells(*line), is_value)) break;
        }
        mark(lines.begin(), top, LineKind::title);
        Body body{shape};
        for (const auto row : sample(top + 1, lines.end(), has_digit))
            body.rows.push_back(numbers_in(shape.cells({row, 0})));
        // One header is enough, but a title of as many words as columns is like one.
        Verdict most = Verdict::header;
        for (Line& line : std::span(lines.begin(), top) | std::views::reverse) {
            if (headers.size() == sample_size ||
                (line.kind != LineKind::comment && is_like_row(line)))
                continue;
            if (Names names = names_in(line, shape, body.has_row_names()); !names.empty()) {
                headers.push_back(std::move(names));
                if (line.kind != LineKind::title) continue;
                line.kind = LineKind::header;
                const bool sure = shape.delimiter != ' ' && is_one_of(shape.delimiter, line.text);
                most = std::min(most, sure ? Verdict::row : Verdict::unclear);
            }
        }

        // A count line is like `58`, `N 500 R 1 10` or `200,6,left,right`.
        Cells cells = filled(shape.cells(*top));
        Verdict verdict = judge_first_line(cells, body);
        const Place rest = std::max(whole, top + 1);
        const auto rows = std::count_if(rest, lines.end(), is_row);
        const bool square = std::ssize(cells) == rows + 1;  // as a covariance matrix is
        const bool keyword = !is_value(cells[0]), gaps = std::ranges::count(cells, "") > 0;
        std::erase_if(cells, std::not_fn(is_value));
        if (verdict != Verdict::header && rows > 2 && !gaps && !cells.empty() &&
            cells[0] == std::to_string(rows) && (keyword || cells.size() <= 3)) {
            const bool sizes = cells.size() == 1 || (cells.size() == 2 && cells[1] == "2");
            if (top != whole || (sizes && has_header != false))
                return mark(top, rest, LineKind::count);
            verdict = Verdict::unclear;
        }
        verdict = std::min(verdict, most);
        if (verdict == Verdict::unclear && !has_header && !square)
            ask(Setting::header, name, ", line ", top->number,
                ": its numbers may name the columns");
        const bool may_name = headers.empty() || verdict != Verdict::row || top != whole;
        if (!has_header.value_or(verdict == Verdict::header) || !may_name || rows == 0) return;
        headers.insert(headers.begin(), names_in(*top, shape, true));
        top->kind = LineKind::header;
    }
};

}  // namespace threebody::io::detail
