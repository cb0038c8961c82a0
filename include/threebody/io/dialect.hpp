#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <threebody/numerics/ieee.hpp>

// What a caller tells the reader of tables, and what it tells the caller.

namespace threebody::io {

/// How a table is written. What is left empty is inferred, if the file allows only one reading.
struct Dialect {
    std::optional<char> delimiter{};  ///< ' ' stands for any run of blanks and tabs
    std::optional<char> decimal{};    ///< '.' or ','; the other may then group thousands
    std::optional<bool> header{};     ///< whether the first row of numbers names the columns
    std::size_t first_line = 1;       ///< rows are taken only from these lines of the file
    std::size_t last_line = SIZE_MAX;
};

/// A part of the dialect, or the choice of columns.
enum class Setting : std::uint8_t { header, lines, delimiter, decimal, columns };

/// The table has no reading, or several, until the caller gives this setting.
struct UnclearTable : std::invalid_argument {
    UnclearTable(const std::string& message, Setting needed)
        : std::invalid_argument(message), setting(needed) {}
    Setting setting;
};

enum class LineKind : std::uint8_t { row, header, title, count, comment, closing, outside };

/// A run of lines that are not rows. Blank lines are not listed.
struct SkippedLines {
    std::size_t first;
    std::size_t last;
    LineKind kind;
};

struct Field {
    std::size_t index;   ///< from 0
    std::string name{};  ///< empty if the table has no header
};

/// What was read from a file, for its user to check.
struct Reading {
    std::vector<Field> columns{};
    std::size_t rows = 0;
    std::vector<SkippedLines> skipped{};
    std::vector<std::string> notes{};
};

}  // namespace threebody::io
