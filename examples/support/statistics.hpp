#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include <boost/math/statistics/univariate_statistics.hpp>

namespace support {

/// A number from each item.
template <class Range, class Function>
[[nodiscard]] std::vector<double> each(const Range& items, Function function) {
    std::vector<double> values;
    values.reserve(std::size(items));
    for (const auto& item : items)
        values.push_back(static_cast<double>(std::invoke(function, item)));
    return values;
}

template <class Range>
[[nodiscard]] std::vector<double> each(const Range& items) {
    return each(items, std::identity{});
}

/// `count` evenly spaced numbers, both ends included.
[[nodiscard]] inline std::vector<double> spaced(double first, double last, std::size_t count) {
    std::vector<double> values(count, first);
    for (std::size_t i = 1; i < count; ++i)
        values[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
    return values;
}

/// The same, evenly spaced in their logarithm.
[[nodiscard]] inline std::vector<double> log_spaced(double first, double last, std::size_t count) {
    return each(spaced(0, 1, count),
                [&](double share) { return first * std::pow(last / first, share); });
}

/// 1, 2, ..., count.
[[nodiscard]] inline std::vector<double> numbered(std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i + 1);
    return values;
}

[[nodiscard]] inline double median(std::vector<double> values) {
    return boost::math::statistics::median(values);
}

struct Spread {
    double mean;
    double deviation;
};

[[nodiscard]] inline Spread spread(const std::vector<double>& values) {
    namespace statistics = boost::math::statistics;
    return {statistics::mean(values),
            values.size() > 1 ? std::sqrt(statistics::sample_variance(values)) : 0};
}

}  // namespace support
