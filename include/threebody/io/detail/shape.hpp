#pragma once

#include <set>
#include <span>

#include <threebody/io/detail/lines.hpp>

// Infers the delimiter, the usual row and the decimal mark.

namespace threebody::io::detail {

[[noreturn]] void ask(Setting setting, const auto&... parts) {
    throw UnclearTable(text(parts...), setting);
}

/// The usual row of a table.
struct Shape {
    char delimiter = ' ';
    std::vector<bool> numeric{};  ///< for each column, up to the last with a number
    std::size_t width = 0;        ///< with the text and the empty cells after that

    [[nodiscard]] std::size_t columns() const { return numeric.size(); }
    [[nodiscard]] std::ptrdiff_t numbers() const {
        return std::count(numeric.begin(), numeric.end(), true);
    }
    [[nodiscard]] Cells cells(const Line& line) const {
        return split(line.text, delimiter, columns());
    }

    /// Whether the cells have values where the usual row has.
    [[nodiscard]] bool fits(const Cells& row) const {
        for (std::size_t i = 0; i < columns(); ++i) {
            if (numeric[i] && (i >= row.size() || !is_value(row[i]))) return false;
        }
        return true;
    }
};

/// The delimiter that sets the most numbers free. Blanks also stand within labels, so they must
/// leave fewer words too, unless the others are tabs that only align the columns.
[[nodiscard]] inline char find_delimiter(const Cells& lines, char decimal,
                                         const std::string& name) {
    struct Yield {
        char delimiter;
        std::ptrdiff_t values = 0, words = 0;
        std::set<std::size_t> widths{};
    };
    const auto by = [&](char delimiter) {
        Yield yield{delimiter};
        for (const std::string_view line : lines) {
            const Cells cells = split(line.substr(0, 1000), delimiter);
            const auto values = std::ranges::count_if(cells, is_value);
            if (values == 0 || cells.size() < 2 || (delimiter == decimal && !is_one_of('"', line)))
                continue;
            yield.values += values;
            yield.words += std::ssize(cells) - values - std::ranges::count(cells, "");
            yield.widths.insert(cells.size());
        }
        return yield;
    };
    const Yield best = std::ranges::max({by(';'), by('\t'), by('|'), by(',')}, {}, &Yield::values);
    const Yield blanks = by(' ');
    const bool aligned =
        best.delimiter == '\t' && blanks.widths.size() == 1 && best.widths.size() > 1;
    if (3 * best.values <= blanks.values) return ' ';
    if (best.delimiter == ',' && best.words > 0 && blanks.values == best.values &&
        blanks.words == best.words)
        ask(Setting::delimiter, name, ": its cells may be parted by blanks or by commas");
    return blanks.values >= best.values && (blanks.words < best.words || aligned) ? ' '
                                                                                  : best.delimiter;
}

/// The most frequent shape among the lines, and of those the one with the most numbers.
[[nodiscard]] inline Shape usual_shape(const Cells& lines, char delimiter) {
    std::vector<Shape> shapes;
    for (const std::string_view line : lines) {
        Shape shape{delimiter};
        for (const std::string_view cell : split(line, delimiter))
            shape.numeric.push_back(is_value(cell));
        shape.width = shape.columns();
        while (!shape.numeric.empty() && !shape.numeric.back()) shape.numeric.pop_back();
        if (shape.columns() > 0) shapes.push_back(shape);
    }
    return shapes.empty() ? Shape() : std::ranges::max(shapes, {}, [&](const Shape& shape) {
        return std::pair(std::ranges::count(shapes, shape.numeric, &Shape::numeric),
                         shape.numbers());
    });
}

/// The mark of the first number that only one mark explains. If all are like 1,250 or 1.250, it is
/// the custom of the delimiter, and a number with the other mark is a question.
[[nodiscard]] inline char find_decimal(std::span<const Line> rows, const Shape& shape,
                                       const std::string& name) {
    const char custom = shape.delimiter == ';' ? ',' : '.';
    std::string doubt;
    for (const Line& row : rows) {
        if (!is_one_of('.', row.text) && !is_one_of(shape.delimiter == ',' ? '"' : ',', row.text))
            continue;
        for (const std::string_view cell : shape.cells(row)) {
            const auto point = parse_cell(cell, '.');
            const auto comma = parse_cell(cell, ',');
            if (point.has_value() != comma.has_value()) return point ? '.' : ',';
            if (point && !parse_number(cell, custom) && doubt.empty())
                doubt = text(", line ", row.number, ": ", cell);
        }
    }
    if (!doubt.empty()) ask(Setting::decimal, name, doubt, " may have decimals or thousands");
    return custom;
}

}  // namespace threebody::io::detail
