#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <threebody/detail/eigen.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/io/table.hpp>

namespace threebody::io {

struct MatrixOptions {
    /// Whether the first row of numbers names the columns. If empty, 0, 1, 2, ... does, and a row
    /// that may or may not is refused.
    std::optional<bool> header{};
    /// The columns to read, by name or by number from 1. If empty, all that hold numbers, except
    /// for a first column that numbers the rows.
    std::vector<std::string> columns{};
    std::size_t max_entries = 500'000'000;
};

struct DataMatrix {
    Eigen::MatrixXd values;
    std::vector<std::size_t> columns{};  ///< where in the file each one was, from 0
    std::vector<std::string> notes{};    ///< what was left out, for the user
};

namespace detail {

/// Whether the values count up in ones from 0 or 1.
[[nodiscard]] inline bool is_numbering(const std::vector<double>& values) {
    return values.size() >= 2 && (values.front() == 0 || values.front() == 1) &&
           std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
               values.end();
}

/// The numbers in a row, from one column on.
[[nodiscard]] inline std::vector<double> numbers_from(const Table& table, std::size_t row,
                                                      std::size_t first) {
    std::vector<double> result;
    const Cells cells = table.raw_cells(row);
    for (std::size_t i = first; i < cells.size(); ++i) {
        if (const std::optional<double> value = parse_number(cells[i])) result.push_back(*value);
    }
    return result;
}

/// Whether the first row of numbers names the columns, as pandas and spectrometers write it. Taken
/// for a sample, it would be a strong false signal.
[[nodiscard]] inline bool has_numeric_header(const Table& table) {
    if (table.rows() < 3) return false;
    const std::vector<double> first = numbers_from(table, 0, 0);
    const auto has_fraction = [&](std::size_t row) {
        return std::ranges::any_of(numbers_from(table, row, 0),
                                   [](double x) { return x != std::floor(x); });
    };
    const bool corner = table.raw_cells(0).front().empty() && !table.raw_cells(1).front().empty();
    const auto is_monotonic = [](const std::vector<double>& values) {
        return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end() ||
               std::ranges::adjacent_find(values, std::less_equal{}) == values.end();
    };
    if (is_numbering(first) &&
        (corner || first.size() >= 8 || (first[0] == 0 && (has_fraction(1) || has_fraction(2))))) {
        return true;
    }
    // One row of noise in 1.8 million has ten values in order.
    const bool suspect = (is_numbering(first) && first.size() >= 3) ||
                         (first.size() >= 10 && is_monotonic(first) &&
                          !is_monotonic(numbers_from(table, 1, 1)) && first.size() != table.rows());
    require(!suspect, table.name(), ", line ", table.line(0),
            ": its numbers are in order, so they may name the columns; say --header yes or no");
    return false;
}

/// The columns that have a number in any row. A damaged one is then reported, and not skipped.
[[nodiscard]] inline std::vector<std::size_t> data_columns(const Table& table,
                                                           std::vector<std::string>& notes) {
    std::vector<bool> numeric(table.layout().columns);
    std::vector<bool> filled = numeric;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const Cells cells = table.raw_cells(row);
        // The usual row may be one whose last cell is missing.
        if (cells.size() > numeric.size()) numeric.resize(cells.size());
        filled.resize(numeric.size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (!numeric[i] && parse_number(cells[i])) numeric[i] = true;
            if (!cells[i].empty()) filled[i] = true;
        }
    }
    if (table.layout().header_cells > 0 && !table.layout().headers.empty()) {
        const std::vector<std::string>& names = table.layout().headers.back();
        numeric.resize(std::max(numeric.size(), names.size()));
        filled.resize(numeric.size());
        for (std::size_t i = 0; i < names.size(); ++i) filled[i] = filled[i] || !names[i].empty();
    }
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < numeric.size(); ++i) {
        if (numeric[i]) columns.push_back(i);
        if (filled[i] && !numeric[i])
            notes.push_back(text("column ", i + 1, " holds no numbers, and is left out"));
    }
    return columns;
}

/// Whether a table's first column of numbers only identifies its rows.
[[nodiscard]] inline bool is_index(const Layout& layout, std::size_t column,
                                   const std::vector<double>& values) {
    constexpr std::array names{"", "id", "index", "row", "sample", "unnamed: 0"};
    const auto says_so = [&](const std::vector<std::string>& header) {
        return column < header.size() &&
               std::ranges::find(names, lower_case(header[column])) != names.end();
    };
    return (is_numbering(values) && values.size() >= 3) ||
           std::ranges::any_of(layout.headers, says_so);
}

[[nodiscard]] inline DataMatrix table_matrix(const Table& whole, const MatrixOptions& options) {
    DataMatrix result;
    const std::string& name = whole.name();
    const bool header = whole.rows() > 1 && whole.header().empty() &&
                        (options.header ? *options.header : has_numeric_header(whole));
    if (header) result.notes.push_back(text("line ", whole.line(0), " names the columns"));
    const Table table = header ? whole.below_first_row(whole.layout().columns) : whole;
    if (options.columns.empty()) result.columns = data_columns(table, result.notes);
    for (const std::string& choice : options.columns) {
        const std::size_t column = table.column(choice);
        require(std::ranges::count(result.columns, column) == 0, name, ": column ", column + 1,
                " is chosen twice");
        result.columns.push_back(column);
    }
    require(!result.columns.empty(), name, ": it has no rows of numbers");
    require(table.rows() <= options.max_entries / result.columns.size(), name,
            ": it has more than the limit of ", options.max_entries, " numbers");
    std::vector<std::vector<double>> numbers = table.numbers(result.columns);
    if (options.columns.empty() && numbers.size() > 1 &&
        is_index(table.layout(), result.columns.front(), numbers.front())) {
        result.notes.push_back(
            text("column ", result.columns.front() + 1, " numbers the rows, and is left out"));
        numbers.erase(numbers.begin());
        result.columns.erase(result.columns.begin());
    }
    result.values.resize(static_cast<Eigen::Index>(table.rows()), std::ssize(numbers));
    for (Eigen::Index j = 0; j < result.values.cols(); ++j)
        std::ranges::copy(std::exchange(numbers[j], {}), result.values.col(j).data());
    return result;
}

[[nodiscard]] inline DataMatrix npy_matrix(const Path& path, const MatrixOptions& options) {
    require(options.columns.empty() && !options.header.value_or(false), path.string(),
            ": only a table has a header, or columns to choose");
    NpyReader reader(path);
    require(reader.rows() <= options.max_entries / reader.columns(), path.string(),
            ": it has more than the limit of ", options.max_entries, " numbers");
    DataMatrix result{Eigen::MatrixXd(reader.rows(), reader.columns())};
    for (std::size_t j = 0; j < reader.columns(); ++j) result.columns.push_back(j);
    // An array by columns takes a seek for each column of a block, so its blocks are tall.
    const auto height = static_cast<Eigen::Index>(
        std::max<std::size_t>(reader.is_by_columns() ? 4096 : 16, 32'768 / reader.columns()));
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> block;
    for (Eigen::Index first = 0; first < result.values.rows(); first += height) {
        block.resize(std::min(height, result.values.rows() - first), result.values.cols());
        reader.read(first, std::span(block.data(), block.size()));
        const double* const begin = block.data();
        const auto good =
            std::find_if_not(begin, begin + block.size(), [](double x) { return is_finite(x); }) -
            begin;
        require(good == block.size(), path.string(), ": row ", first + good / block.cols() + 1,
                ", column ", good % block.cols() + 1, " is missing or not finite");
        result.values.middleRows(first, block.rows()) = block;
    }
    return result;
}

}  // namespace detail

/// A matrix of finite numbers from a .npy file, a table, or standard input for "-". Titles, headers
/// and columns of labels are skipped; a missing cell is refused with its place.
[[nodiscard]] inline DataMatrix read_matrix(const Path& path, const MatrixOptions& options = {}) {
    if (detail::lower_case(path.extension().string()) == ".npy")
        return detail::npy_matrix(path, options);
    return detail::table_matrix(Table::read(path), options);
}

}  // namespace threebody::io
