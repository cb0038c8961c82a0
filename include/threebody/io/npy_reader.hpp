#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <threebody/io/dialect.hpp>
#include <threebody/io/file.hpp>

// NumPy's array format. xtensor's own reader trusts the header and accepts truncated data.

namespace threebody::io {

static_assert(std::endian::native == std::endian::little,
              "the file formats assume a little-endian machine");

/// Reads rows of an array of floats, integers or booleans with one or two dimensions, in either
/// order. It checks the header against the file's length before anything is allocated.
class NpyReader {
public:
    explicit NpyReader(const Path& path) : stream_(open_file(path)), name_(path.string()) {
        check(std::filesystem::is_regular_file(path), "a .npy array must be a regular file");
        const std::uintmax_t size = std::filesystem::file_size(path);
        std::array<char, 8> magic{};
        stream_.read(magic.data(), magic.size());
        check(stream_ && std::string_view(magic.data(), 6) == "\x93NUMPY", "it is not a .npy file");
        check(magic[6] >= 1 && magic[6] <= 3, "its .npy version is unknown");
        std::uint32_t length = 0;
        read_bytes(&length, magic[6] == 1 ? 2 : 4);
        check(length <= std::min<std::uintmax_t>(size, 1U << 20U), "its header is damaged");
        std::string header(length, ' ');
        read_bytes(header.data(), length);
        start_ = static_cast<std::size_t>(stream_.tellg());
        parse(header);
        const std::uintmax_t items = (size - start_) / item_size_;
        check(columns_ > 0 && rows_ > 0, "the array is empty");
        check(rows_ <= items / columns_,
              "it is truncated: the shape in its header needs more data than it holds");
        check(rows_ * columns_ * item_size_ == size - start_,
              "it holds more data than the shape in its header");
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] bool is_double() const { return kind_ == 'f' && item_size_ == sizeof(double); }
    [[nodiscard]] bool is_by_columns() const { return by_columns_; }

    /// The account of reading all of it.
    [[nodiscard]] Reading reading() const {
        Reading all{.rows = rows_};
        for (std::size_t column = 0; column < columns_; ++column) all.columns.push_back({column});
        return all;
    }

    /// Fills `target` with whole rows, from the row `first` on.
    template <class Real>
    void read(std::size_t first, std::span<Real> target) {
        numerics::require(target.size() % columns_ == 0 && first <= rows_ &&
                              target.size() / columns_ <= rows_ - first,
                          "NpyReader: these rows are not in the array");
        if (kind_ == 'f') {
            read_one_of<float, double>(first, target);
        } else if (kind_ == 'i') {
            read_one_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(first, target);
        } else {
            read_one_of<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(first, target);
        }
    }

private:
    void check(bool rule, const char* cause) const { numerics::require(rule, name_, ": ", cause); }

    void read_bytes(void* target, std::size_t size) {
        stream_.read(static_cast<char*>(target), static_cast<std::streamsize>(size));
        check(!stream_.fail(), "it is truncated");
    }

    void parse(std::string header) {
        std::erase(header, ' ');
        std::ranges::replace(header, '"', '\'');
        const auto value_of = [&](const std::string& key) {
            const std::size_t at = header.find('\'' + key + "':");
            check(at != std::string::npos, "its header is damaged");
            return std::string_view(header).substr(at + key.size() + 3);
        };
        const std::string_view type = value_of("descr").substr(0, 5);
        constexpr std::array types{"f4'", "f8'", "b1'", "i1'", "i2'", "i4'",
                                   "i8'", "u1'", "u2'", "u4'", "u8'"};
        check(type.size() == 5 && std::ranges::count(types, type.substr(2)) > 0,
              "its numbers must be float32, float64, integers or booleans");
        swapped_ = type[1] == '>';
        kind_ = type[2];
        item_size_ = static_cast<std::size_t>(type[3] - '0');
        by_columns_ = value_of("fortran_order").starts_with("True");
        check(by_columns_ || value_of("fortran_order").starts_with("False"),
              "its header is damaged");

        std::string_view rest = value_of("shape");
        check(rest.starts_with('('), "its header is damaged");
        std::vector<std::size_t> shape;
        while (!rest.starts_with(')') && !rest.starts_with(",)") && !rest.starts_with("()")) {
            check(rest.starts_with(shape.empty() ? '(' : ','), "its header is damaged");
            const auto [end, error] =
                std::from_chars(rest.data() + 1, rest.data() + rest.size(), shape.emplace_back());
            check(error == std::errc(), "the shape in its header is damaged");
            rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        }
        check(shape.size() == 1 || shape.size() == 2, "the array must have one or two dimensions");
        rows_ = shape.size() == 2 ? shape.front() : 1;
        columns_ = shape.back();
    }

    template <class Stored>
    void read_items(std::size_t first, std::span<Stored> items) {
        stream_.seekg(static_cast<std::streamoff>(start_ + first * item_size_));
        read_bytes(items.data(), items.size_bytes());
        if (!swapped_) return;
        for (Stored& item : items)
            std::ranges::reverse(std::as_writable_bytes(std::span(&item, 1)));
    }

    template <class Stored, class Real>
    void read_as(std::size_t first, std::span<Real> target) {
        if constexpr (std::is_same_v<Stored, Real>) {
            if (!by_columns_) {
                read_items(first * columns_, target);
                return;
            }
        }
        const std::size_t count = target.size() / columns_;
        std::vector<Stored> items(by_columns_ ? count : columns_);
        const std::size_t stride = by_columns_ ? columns_ : 1;
        for (std::size_t line = 0; line < (by_columns_ ? columns_ : count); ++line) {
            read_items<Stored>(by_columns_ ? line * rows_ + first : (first + line) * columns_,
                               items);
            Real* out = target.data() + (by_columns_ ? line : line * columns_);
            for (std::size_t i = 0; i < items.size(); ++i)
                out[i * stride] = static_cast<Real>(items[i]);
        }
    }

    /// Reads as the one of these types that has the items' size.
    template <class... Stored, class Real>
    void read_one_of(std::size_t first, std::span<Real> target) {
        ((sizeof(Stored) == item_size_ ? read_as<Stored>(first, target) : void()), ...);
    }

    std::ifstream stream_;
    std::string name_;
    std::size_t start_ = 0;
    std::size_t rows_ = 0;
    std::size_t columns_ = 0;
    std::size_t item_size_ = 0;
    char kind_ = 'f';  ///< NumPy's letter: f, i, u or b
    bool by_columns_ = false;
    bool swapped_ = false;
};

}  // namespace threebody::io
