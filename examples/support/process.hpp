#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <threebody/io/file.hpp>

// Other programs, started without a shell. Failures throw std::system_error.

namespace support {

using Words = std::vector<std::string>;
using threebody::io::File;

[[nodiscard]] Words operator+(Words first, const Words& second);

/// A file without a name that holds `text`, ready to be read from its start.
[[nodiscard]] File temporary_file(std::string_view text = {});
[[nodiscard]] std::string contents(const File& file);

/// Null leaves a stream as it is.
struct Streams {
    std::FILE* in = nullptr;
    std::FILE* out = nullptr;
    std::FILE* error = nullptr;
};

[[nodiscard]] pid_t spawn(Words command, const Streams& streams = {});

/// The exit status, or 128 plus the signal that ended the program.
int wait_for(pid_t process);

/// Starts a program and waits for it. A stop ends it, and all that it has started.
[[nodiscard]] int run_program(Words command, const Streams& streams);

}  // namespace support
