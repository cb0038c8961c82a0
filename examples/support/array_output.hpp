#pragma once

#include <span>
#include <string>
#include <utility>

#include <threebody/io/npy.hpp>

#include "support/outputs.hpp"

namespace support {

/// A .npy file with rows of this many columns.
template <class Real>
[[nodiscard]] Output npy_output(threebody::io::Path name, std::span<const Real> values,
                                std::size_t columns) {
    std::string bytes = threebody::io::npy_header<Real>(values.size() / columns, columns);
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    return bytes_output(std::move(name), std::move(bytes));
}

}  // namespace support
