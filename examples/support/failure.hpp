#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <string>

namespace support {

/// What the user learns of an exception.
struct Failure {
    static constexpr int bad_input = 2;
    static constexpr int other = 1;

    int status;  ///< with which the program exits
    std::string message;
};

[[nodiscard]] inline Failure failure_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error)) return {Failure::other, "out of memory"};
    const bool refused = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return {refused ? Failure::bad_input : Failure::other, error.what()};
}

}  // namespace support
