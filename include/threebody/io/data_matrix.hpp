#pragma once

#include <threebody/io/detail/columns.hpp>
#include <threebody/io/npy_reader.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::io {

struct MatrixOptions {
    Dialect dialect{};  ///< for `read_matrix`
    /// The columns to read, by name or by number from 1. If empty, all that hold numbers, except
    /// for those at the left that only identify the rows.
    std::vector<std::string> columns{};
    std::size_t max_entries = 500'000'000;
};

struct DataMatrix {
    Eigen::MatrixXd values;
    Reading reading;
};

namespace detail {

[[nodiscard]] inline DataMatrix npy_matrix(const Path& path, const MatrixOptions& options) {
    const Dialect& dialect = options.dialect;
    require(options.columns.empty() && dialect.header != true && dialect.first_line == 1 &&
                dialect.last_line == SIZE_MAX,
            path.string(), ": only a table has a header, or lines and columns to choose");
    NpyReader reader(path);
    require(reader.rows() <= options.max_entries / reader.columns(), path.string(),
            ": it has more than the limit of ", options.max_entries, " numbers");
    DataMatrix result{Eigen::MatrixXd(reader.rows(), reader.columns()), reader.reading()};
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

/// A row at either end that holds the sums or the means of the rows before it, or of all others.
/// Taken for a sample, it would be a false signal.
[[nodiscard]] inline std::optional<Eigen::Index> summary_row(const Eigen::MatrixXd& values) {
    constexpr Eigen::Index least_rows = 4;
    constexpr Eigen::Index last_rows = 8;
    constexpr double rounding = 0.01;  // of a column's deviation
    if (values.cols() < 2 || values.rows() <= least_rows) return std::nullopt;
    const auto sums_up = [&](Eigen::Index row, Eigen::Index first, Eigen::Index count,
                             double weight) {
        return std::all_of(
            values.colwise().begin(), values.colwise().end(), [&](const auto& column) {
                const Eigen::ArrayXd others = column.segment(first, count);
                const double deviation = std::sqrt((others - others.mean()).square().mean());
                return std::abs(column(row) - weight * others.sum()) <
                       rounding * deviation * std::sqrt(weight * static_cast<double>(count));
            });
    };
    if (sums_up(0, 1, values.rows() - 1, 1)) return 0;
    for (Eigen::Index row = std::max(least_rows, values.rows() - last_rows); row < values.rows();
         ++row) {
        if (sums_up(row, 0, row, 1) || sums_up(row, 0, row, 1 / static_cast<double>(row)))
            return row;
    }
    return std::nullopt;
}

}  // namespace detail

/// The finite numbers of a table. Columns of labels are skipped; a missing cell is refused.
[[nodiscard]] inline DataMatrix data_matrix(const Table& table, const MatrixOptions& options = {}) {
    Reading reading = table.reading({});
    std::vector<Field>& columns = reading.columns;
    columns = options.columns.empty() ? table.numeric_columns(&reading.notes)
                                      : table.choose(options.columns);
    numerics::require(!columns.empty(), table.name(), ": it has no rows of numbers");
    numerics::require(table.rows() <= options.max_entries / columns.size(), table.name(),
                      ": it has more than the limit of ", options.max_entries, " numbers");
    auto numbers = table.numbers(columns);
    constexpr std::size_t most_indices = 3;  // each time that R or pandas saves a table adds one
    for (std::size_t i = 0; i < most_indices && options.columns.empty() && columns.size() > 1 &&
                            detail::is_index(table, columns[0], numbers[0]);
         ++i) {
        reading.notes.push_back(
            numerics::text("column ", columns[0].index + 1, " numbers the rows, and is left out"));
        columns.erase(columns.begin());
        numbers.erase(numbers.begin());
    }
    Eigen::MatrixXd values(table.rows(), numbers.size());
    for (Eigen::Index j = 0; j < values.cols(); ++j)
        std::ranges::copy(std::exchange(numbers[j], {}), values.col(j).data());
    const bool all_lines = table.given().first_line == 1 && table.given().last_line == SIZE_MAX;
    if (const auto row = all_lines ? detail::summary_row(values) : std::nullopt)
        detail::ask(Setting::lines, table.place(static_cast<std::size_t>(*row)),
                    "it may only sum up the rows");
    return {std::move(values), std::move(reading)};
}

/// The same from a .npy file, a table, or standard input for "-".
[[nodiscard]] inline DataMatrix read_matrix(const Path& path, const MatrixOptions& options = {}) {
    if (detail::lower_case(path.extension().string()) == ".npy")
        return detail::npy_matrix(path, options);
    return data_matrix(Table::read(path, options.dialect), options);
}

}  // namespace threebody::io
