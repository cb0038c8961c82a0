#pragma once

#include <charconv>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <fast_float/fast_float.h>
#endif

#include <threebody/numerics/ieee.hpp>

namespace threebody::io {

namespace detail {

/// A number in C's spelling.
[[nodiscard]] inline std::optional<double> parse_plain(std::string_view plain) {
#ifdef __cpp_lib_to_chars
    using std::from_chars;
#else
    using fast_float::from_chars;
#endif
    double value = 0;
    const auto [end, error] = from_chars(plain.data(), plain.data() + plain.size(), value);
    if (error == std::errc::invalid_argument || end != plain.data() + plain.size()) return {};
    if (error == std::errc()) return value;
    const std::size_t sign = plain.find('-', 1);
    value = sign < plain.size() ? 0 : std::numeric_limits<double>::infinity();
    return plain.starts_with('-') ? -value : value;
}

/// Another spelling of a number in C's. It is empty for a wrong decimal mark.
[[nodiscard]] inline std::string respelled(std::string_view text, char decimal) {
    constexpr std::string_view minus = "\u2212";
    constexpr std::string_view dash = "\u2013";
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '.' || c == decimal) {
            if (c != decimal || (c == ',' && i + 1 == text.size())) return {};
            plain += '.';
        } else if (c == 'd' || c == 'D' || text.substr(i).starts_with("*^")) {
            plain += 'e';
            if (c == '*') ++i;
        } else if (text.substr(i).starts_with(minus) || text.substr(i).starts_with(dash)) {
            plain += '-';
            i += minus.size() - 1;
        } else {
            const bool bare_exponent = (c == '+' || c == '-') && i + 4 == text.size() &&
                                       text.find(decimal) < i && plain.back() <= '9';
            if (bare_exponent) plain += 'e';
            plain += c;
        }
    }
    return plain;
}

}  // namespace detail

/// A number as C, Fortran (1.5D+03, 0.15-100) or Mathematica (1.5*^3) writes it, whatever the
/// locale. "nan" and "inf" are numbers, and a value beyond the range of double is infinite or 0.
[[nodiscard]] inline std::optional<double> parse_number(std::string_view text, char decimal = '.') {
    if (const auto value = decimal == '.' ? detail::parse_plain(text) : std::nullopt) return value;
    return detail::parse_plain(detail::respelled(text, decimal));
}

}  // namespace threebody::io
