#pragma once

#include <optional>
#include <stdexcept>

#include <threebody/numerics/scalar.hpp>

namespace threebody::extrapolate {

struct Interval {
    double lower;
    double upper;
};

/// A converged value, with a 68% interval if the data allow one.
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

using namespace numerics;

template <class... Parts>
void need(bool rule, const Parts&... parts) {
    if (!rule) throw TooLittleData(text(parts...));
}

}  // namespace detail

}  // namespace threebody::extrapolate
