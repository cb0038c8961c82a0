#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include <threebody/numerics/ieee.hpp>

namespace threebody::numerics {

/// The parts of a message, joined.
template <class... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
    std::ostringstream stream;
    stream.precision(10);
    (stream << ... << parts);
    return stream.str();
}

template <class... Parts>
[[noreturn, gnu::noinline]] void refuse(const Parts&... parts) {
    throw std::invalid_argument(text(parts...));
}

/// Throws std::invalid_argument unless `rule` holds. State rules so that NaN breaks them.
template <class... Parts>
void require(bool rule, const Parts&... parts) {
    if (!rule) [[unlikely]] {
        refuse(parts...);
    }
}

}  // namespace threebody::numerics
