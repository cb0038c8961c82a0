#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <threebody/numerics/spacing.hpp>

// Lists of numbers for the columns of tables and plots.

namespace support {

using threebody::numerics::log_spaced;
using threebody::numerics::spaced;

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

/// 1, 2, ..., count.
[[nodiscard]] inline std::vector<double> numbered(std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i + 1);
    return values;
}

}  // namespace support
