#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <threebody/io/file.hpp>

namespace threebody::io {

struct Column {
    std::string name;  ///< a plain word, chosen by the program
    std::vector<double> values;
};

/// A header and the rows, with the digits that read back to the same bits. A missing value is
/// "nan".
[[nodiscard]] inline std::string to_csv(const std::vector<Column>& columns) {
    std::string text;
    for (const Column& column : columns) {
        numerics::require(column.values.size() == columns.front().values.size(),
                          "to_csv: the columns differ in length");
        text += column.name + (&column == &columns.back() ? '\n' : ',');
    }
    std::array<char, 32> digits{};
    for (std::size_t row = 0; !columns.empty() && row < columns.front().values.size(); ++row) {
        for (const Column& column : columns) {
            const double value = std::isnan(column.values[row]) ? NAN : column.values[row];
            text.append(digits.data(),
                        std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
            text += &column == &columns.back() ? '\n' : ',';
        }
    }
    return text;
}

inline void write_csv(const Path& path, const std::vector<Column>& columns) {
    write_file(path, to_csv(columns));
}

}  // namespace threebody::io
