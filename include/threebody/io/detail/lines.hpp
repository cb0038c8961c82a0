#pragma once

#include <cstring>

#include <threebody/io/detail/cells.hpp>
#include <threebody/io/dialect.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody::io::detail {

using namespace numerics;

struct Line {
    std::string_view text;
    std::uint32_t number;
    LineKind kind = LineKind::row;
};

/// The line that starts at `at`, which moves on. It ends in LF, CRLF or CR, but not within a quoted
/// cell.
[[nodiscard]] inline Line next_line(const std::string& text, std::size_t& at,
                                    std::uint32_t& number) {
    const auto ends_line = [&](std::size_t i) {
        return text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    };
    const std::size_t start = at;
    const std::uint32_t first = number++;
    for (; text[at += std::strcspn(&text[at], "\n\r\"")] == '"'; ++at) {
        if ((at > start && !is_one_of(text[at - 1], ",;\t")) || text.compare(start, 2, "# ") == 0)
            continue;
        const std::size_t end = skip_quoted(text, at);
        if (end < text.size() && !is_one_of(text[end], ",;\t \r\n")) continue;
        while (at + 1 < end) number += ends_line(at++) ? 1U : 0U;
    }
    const Line line{std::string_view(text).substr(start, at - start), first};
    at += ends_line(at) ? 1 : 2;
    return line;
}

/// The lines that hold more than delimiters.
[[nodiscard]] inline std::vector<Line> split_lines(const std::string& text, const Dialect& dialect,
                                                   const std::string& name) {
    constexpr std::size_t max_lines = 20'000'000;
    require(text.find('\0') == std::string::npos, name,
            ": it holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text or CSV");
    std::vector<Line> lines;
    lines.reserve(std::min<std::size_t>(std::ranges::count(text, '\n'), max_lines) + 1);
    std::uint32_t number = 1;
    for (std::size_t at = text.starts_with("\ufeff") ? 3 : 0; at < text.size();) {
        Line line = next_line(text, at, number);
        if (line.number < dialect.first_line || line.number > dialect.last_line)
            line.kind = LineKind::outside;
        if (line.text.find_first_not_of(" \t,;\"") != std::string_view::npos) lines.push_back(line);
        require(lines.size() <= max_lines, name, ": it has more than the limit of ", max_lines,
                " lines");
    }
    return lines;
}

[[nodiscard]] inline std::vector<SkippedLines> skipped_runs(const std::vector<Line>& lines) {
    std::vector<SkippedLines> runs;
    for (LineKind before = LineKind::row; const Line& line : lines) {
        if (line.kind != LineKind::row && line.kind != before)
            runs.push_back({line.number, line.number, line.kind});
        if (line.kind != LineKind::row) runs.back().last = line.number;
        before = line.kind;
    }
    return runs;
}

}  // namespace threebody::io::detail
