// libFuzzer's entry. `./run fuzz` builds and runs it.

#include <cstddef>
#include <cstdint>
#include <string>

#include "readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::read_anything(std::string(data, data + size));
    return 0;
}
