#pragma once

#include <optional>
#include <stdexcept>

#include <threebody/numerics/checks.hpp>

namespace threebody::extrapolate {

/// The probability that the interval of an estimate is meant to hold.
inline constexpr double interval_coverage = 0.68;

struct Interval {
    double lower;
    double upper;
};

/// The limit of an observable in the complete basis, with a 68% interval if the data allow one.
struct Estimate {
    double value;
    std::optional<Interval> interval{};

    [[nodiscard]] static Estimate symmetric(double value, double error) {
        return {value, Interval{value - error, value + error}};
    }
};

/// A method cannot be applied to a table. The message says why.
struct TooLittleData : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// What a method returns, or nothing if it throws TooLittleData.
template <class Method>
[[nodiscard]] auto attempt(Method method) -> std::optional<decltype(method())> {
    try {
        return method();
    } catch (const TooLittleData&) {
        return std::nullopt;
    }
}

namespace detail {

/// Throws TooLittleData, with the joined parts as its message, unless `rule` holds.
template <class... Parts>
void need(bool rule, const Parts&... parts) {
    if (!rule) throw TooLittleData(numerics::text(parts...));
}

}  // namespace detail

}  // namespace threebody::extrapolate
