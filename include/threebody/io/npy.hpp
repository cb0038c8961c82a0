#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>

#include <threebody/io/file.hpp>
#include <threebody/io/npy_reader.hpp>
#include <threebody/search/arrays.hpp>

// Whole arrays in NumPy's format. xtensor's own writer does not report a full disk.

namespace threebody::io {

/// A whole array. One with a single dimension becomes a single row.
template <class Real = float>
[[nodiscard]] search::Array<Real> load_npy(const Path& path) {
    NpyReader reader(path);
    auto array = search::Array<Real>::from_shape({reader.rows(), reader.columns()});
    reader.read(0, std::span(array.data(), array.size()));
    return array;
}

/// What precedes the numbers of a row-major array.
template <class Real>
[[nodiscard]] std::string npy_header(std::size_t rows, std::size_t columns) {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
    std::string header =
        std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
        numerics::text("{'descr': '<f", sizeof(Real), "', 'fortran_order': False, 'shape': (", rows,
                       ", ", columns, "), }");
    header.resize(127, ' ');
    return header + '\n';
}

/// Writes an array that need not fit in memory. make(first, count) gives an `Array` of those rows.
template <class Real, class Make>
void write_npy(FileWriter& file, std::size_t rows, std::size_t columns, Make make,
               const Progress& progress = {}) {
    constexpr std::size_t values_per_piece = 1'000'000;
    constexpr std::size_t least_piece = 64;  // rows, so that `make` has work for its threads
    numerics::require(columns > 0, "write_npy: a row needs a value");
    const std::size_t piece = std::max(least_piece, values_per_piece / columns);
    file.write(npy_header<Real>(rows, columns));
    for (std::size_t first = 0; first < rows; first += piece) {
        numerics::report(progress, static_cast<double>(first) / static_cast<double>(rows));
        const std::size_t count = std::min(piece, rows - first);
        const search::Array<Real> part = make(first, count);
        numerics::require(part.shape(0) == count && part.shape(1) == columns,
                          "write_npy: a piece has the wrong shape");
        file.write(part.data(), part.size() * sizeof(Real));
    }
    numerics::report(progress, 1);
}

template <class Real>
void save_npy(const Path& path, std::span<const Real> values, std::size_t columns) {
    numerics::require(columns > 0 && values.size() % columns == 0,
                      "save_npy: the values are no whole number of rows");
    FileWriter file(path);
    file.write(npy_header<Real>(values.size() / columns, columns));
    file.write(values.data(), values.size_bytes());
    file.commit();
}

template <class Real>
void save_npy(const Path& path, const search::Array<Real>& array) {
    save_npy<Real>(path, {array.data(), array.size()}, array.shape(1));
}

}  // namespace threebody::io
