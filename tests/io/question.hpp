#pragma once

#include <optional>

#include <threebody/io/dialect.hpp>

namespace test {

/// The setting that a reader asks for, or nothing if it reads the table.
std::optional<threebody::io::Setting> question(auto read) {
    try {
        static_cast<void>(read());
    } catch (const threebody::io::UnclearTable& unclear) {
        return unclear.setting;
    }
    return std::nullopt;
}

}  // namespace test
