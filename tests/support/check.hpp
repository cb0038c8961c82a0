#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <string>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace test {

inline constexpr double half_pi = std::numbers::pi / 2;

/// |value - expected| / max(|expected|, floor).
template <class Value, class Expected>
double error(const Value& value, const Expected& expected, double floor = 0) {
    using std::abs;
    const auto difference = static_cast<double>(abs(value - static_cast<Value>(expected)));
    return difference == 0 ? 0 : difference / std::max(static_cast<double>(abs(expected)), floor);
}

/// The message of the exception that `action` throws.
template <class Exception = std::invalid_argument, class Action>
std::string refusal(Action action) {
    try {
        action();
    } catch (const Exception& thrown) {
        return thrown.what();
    }
    return "nothing was thrown";
}

inline bool contains(const std::string& text, const std::string& part) {
    UNSCOPED_INFO("looking for \"" << part << "\" in \"" << text << '"');
    return text.find(part) != std::string::npos;
}

}  // namespace test

/// Checks that the expression throws std::invalid_argument with these words in its message.
#define CHECK_REFUSES(words, ...) \
    CHECK(test::contains(test::refusal([&] { static_cast<void>(__VA_ARGS__); }), words))
