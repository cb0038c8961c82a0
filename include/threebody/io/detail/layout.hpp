#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <threebody/io/detail/cells.hpp>

// Finds a table's separator, its first row of data and the names of its columns.

namespace threebody::io::detail {

struct Line {
    std::string_view text;
    std::size_t number;
};

[[nodiscard]] inline bool is_comment(std::string_view line) {
    std::string_view text = trim(line);
    if (text.starts_with('"')) text.remove_prefix(1);
    return !text.empty() && std::string_view("#%@!").find(text.front()) != std::string_view::npos &&
           !is_error_value(text);
}

/// The lines that hold more than separators. They may end in LF, CRLF or CR.
[[nodiscard]] inline std::vector<Line> split_lines(std::string_view text) {
    std::vector<Line> lines;
    const char* const end = text.data() + text.size();
    std::size_t number = 1;
    for (const char* start = text.data(); start != end; ++number) {
        const char* stop = std::find_if(start, end, [](char c) { return c == '\n' || c == '\r'; });
        const std::string_view line(start, static_cast<std::size_t>(stop - start));
        if (line.find_first_not_of(" \t,;\"") != std::string_view::npos)
            lines.push_back({line, number});
        start = stop == end ? end
                            : stop + (*stop == '\r' && stop + 1 != end && stop[1] == '\n' ? 2 : 1);
    }
    return lines;
}

[[nodiscard]] inline std::size_t count_values(const Cells& cells) {
    return static_cast<std::size_t>(std::ranges::count_if(cells, is_value));
}

struct Layout {
    char separator = ' ';
    std::size_t columns = 0;    ///< of the usual row
    std::size_t first_row = 0;  ///< index into the lines
    std::vector<std::vector<std::string>> headers;
    std::size_t header_cells = 0;  ///< of the text line right above the data, if there is one
};

/// The separator under which the sample yields the most numbers and the least other text.
[[nodiscard]] inline char find_separator(std::span<const std::string_view> sample) {
    char best = ' ';
    long best_score = std::numeric_limits<long>::min();
    Cells cells;
    for (const char separator : {';', '\t', ',', ' '}) {
        long score = 0;
        std::size_t divided = 0;
        for (const std::string_view line : sample) {
            split(line, separator, cells);
            const auto values = static_cast<long>(count_values(cells));
            if (values == 0) continue;
            divided += cells.size() > 1 ? 1U : 0U;
            score += 2 * values -
                     (std::ssize(cells) - values - std::ranges::count(cells, std::string_view()));
        }
        if (divided > 0 && score > best_score) {
            best = separator;
            best_score = score;
        }
    }
    if (best != '\t') return best;
    // Tabs that only align the columns leave every row with the same number of filled cells.
    std::set<std::size_t> filled;
    std::set<std::size_t> widths;
    for (const std::string_view line : sample) {
        split(line, '\t', cells);
        if (count_values(cells) == 0) continue;
        widths.insert(cells.size());
        filled.insert(cells.size() -
                      static_cast<std::size_t>(std::ranges::count(cells, std::string_view())));
    }
    return filled.size() == 1 && widths.size() > 1 ? ' ' : '\t';
}

/// The cells of a header or comment line as names. A unit in brackets stays with its name.
[[nodiscard]] inline std::vector<std::string> names_in(std::string_view line, char separator) {
    if (is_comment(line))
        line = trim(line.substr(std::min(line.size(), line.find_first_not_of("#%@! \t"))));
    Cells cells;
    split(line, separator, cells);
    std::vector<std::string> names;
    for (const std::string_view cell : cells) {
        if (separator == ' ' && !names.empty() &&
            (cell.starts_with('(') || cell.starts_with('['))) {
            names.back() += cell;
        } else {
            names.emplace_back(cell);
        }
    }
    return names;
}

/// Whether a line with a number in it is more like a damaged row than like a title, in a table
/// whose rows have this many values and columns.
[[nodiscard]] inline bool is_row_like(const Cells& cells, std::size_t values, std::size_t columns) {
    const std::size_t found = count_values(cells);
    // A title may begin with a whole number, but hardly with a fraction.
    const bool fraction = cells.front().find_first_of(".,") < cells.front().size() - 1;
    return 2 * found >= cells.size() || cells.size() <= columns ||
           ((found >= values || fraction) && is_value(cells.front()));
}

[[nodiscard]] inline Layout find_layout(const std::vector<Line>& lines) {
    std::vector<std::string_view> sample;
    for (auto line = lines.rbegin(); line != lines.rend() && sample.size() < 64; ++line) {
        if (!is_comment(line->text)) sample.push_back(line->text);
    }
    Layout layout{.separator = find_separator(sample), .headers = {}};

    // The usual row: the most frequent count of cells and of values, and of those the widest.
    Cells cells;
    std::multiset<std::pair<std::size_t, std::size_t>> shapes;
    for (const std::string_view line : sample) {
        split(line, layout.separator, cells);
        if (count_values(cells) > 0) shapes.emplace(count_values(cells), cells.size());
    }
    if (shapes.empty()) return layout;
    const auto [values, columns] = *std::max_element(
        shapes.rbegin(), shapes.rend(),
        [&](const auto& a, const auto& b) { return shapes.count(a) < shapes.count(b); });
    layout.columns = columns;

    // Above the first usual row, a line that might be a damaged row counts as data, so that it is
    // reported and not dropped. A title with a number in it is told apart by the text that follows.
    std::size_t doubtful = lines.size();
    for (std::size_t& i = layout.first_row; i < lines.size(); ++i) {
        const bool comment = is_comment(lines[i].text);
        if (!comment) split(lines[i].text, layout.separator, cells);
        const std::size_t found = comment ? 0 : count_values(cells);
        if (found >= values && cells.size() <= columns + found - values) break;
        if (found > 0 && (layout.header_cells == columns || is_row_like(cells, values, columns))) {
            doubtful = std::min(doubtful, i);
            continue;
        }
        std::vector<std::string> names = names_in(lines[i].text, layout.separator);
        // R leaves the column of quoted row names out of its header.
        if (names.size() + 1 == columns && sample.front().starts_with('"') &&
            lines[i].text.starts_with('"'))
            names.emplace(names.begin());
        if (!comment) {
            if (found == 0) doubtful = lines.size();
            layout.header_cells = found == 0 ? names.size() : 0;
        }
        if (found == 0 && names.size() >= columns &&
            (names.size() == columns || layout.separator != ' ')) {
            layout.headers.push_back(std::move(names));
        }
    }
    layout.first_row = std::min(layout.first_row, doubtful);
    return layout;
}

}  // namespace threebody::io::detail
