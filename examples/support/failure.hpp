#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>

#include <threebody/io/dialect.hpp>

namespace support {

/// What the user learns of an exception.
struct Failure {
    static constexpr int bad_input = 2;
    static constexpr int other = 1;

    int status;  ///< with which the program exits
    std::string message;
};

/// How to give what a table needs, in the order of io::Setting.
inline constexpr std::array table_remedies{
    "say --header yes or no, or choose the rows with --lines FIRST:LAST",
    "correct it, or choose what to read with --lines FIRST:LAST or --columns",
    "say which parts the cells with --delimiter", "say --decimal . or --decimal ,",
    "choose the columns with --columns"};

[[nodiscard]] inline Failure failure_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error)) return {Failure::other, "out of memory"};
    if (const auto* table = dynamic_cast<const threebody::io::UnclearTable*>(&error)) {
        const char* const remedy = table_remedies.at(static_cast<std::size_t>(table->setting));
        return {Failure::bad_input, std::string(error.what()) + "; " + remedy};
    }
    const bool refused = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return {refused ? Failure::bad_input : Failure::other, error.what()};
}

}  // namespace support
