#pragma once

#include <cstdio>
#include <string>

// Lines for the user on stderr. Each is one write, so those of several ranks do not mingle.

namespace support {

inline void print_error(const std::string& text) {
    static_cast<void>(std::fputs(("threebody: " + text + '\n').c_str(), stderr));
}

inline void warn(const std::string& text) {
    print_error("warning: " + text);
}

}  // namespace support
