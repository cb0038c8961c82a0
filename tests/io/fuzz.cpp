#include <filesystem>
#include <string>

#include "fuzz/readers.hpp"
#include "support/check.hpp"

TEST_CASE("the fuzzer's seeds are read, and what it found is refused") {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(TEST_DATA "/../fuzz/corpus")) {
        const std::string name = entry.path().filename();
        INFO(name);
        const int readers = test::read_anything(threebody::io::read_file(entry.path(), 1U << 20U));
        CHECK((readers == 0) == name.starts_with("refused"));
        ++files;
    }
    CHECK(files >= 4);
}
