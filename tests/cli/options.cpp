#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "support/check.hpp"
#include "workspace.hpp"

using support::Words;
using support::operator+;

namespace {

struct NumericOption {
    std::string name;
    bool is_list;
};

/// As the help lists them, so that an option added later is tested too.
std::vector<NumericOption> numeric_options(const std::string& help) {
    std::vector<NumericOption> options;
    std::istringstream lines(help);
    for (std::string line; std::getline(lines, line);) {
        std::string name;
        std::string type;
        std::istringstream(line) >> name >> type;
        if (name.starts_with("--") &&
            (type.starts_with("FLOAT") || type.starts_with("INT") || type.starts_with("UINT")))
            options.push_back({name, type.find(",...") != std::string::npos});
    }
    return options;
}

/// The subcommand and what the option needs beside it, which newer CLI11 asks for first.
Words context_of(const test::Workspace& work, const std::string& command,
                 const std::string& option) {
    constexpr std::size_t max_words = 10;
    Words words{command};
    while (words.size() < max_words) {
        std::istringstream error(work.run(words + Words{option, "none"}).error);
        const Words said(std::istream_iterator<std::string>(error), {});
        if (said.size() != 4 || (said[2] != "requires" && said[3] != "required")) break;
        const std::string& needed = said[2] == "requires" ? said[3] : said[1];
        if (needed != "FILE") words.push_back(needed);
        words.emplace_back(needed == "--model" ? "volkov" : "1");
    }
    return words;
}

}  // namespace

TEST_CASE("no option takes a number that CLI11's versions read differently") {
    const test::Workspace work;
    for (const char* command :
         {"coupling", "generate", "loss", "train", "search", "dimer", "trimer", "adiabatic",
          "oscillator", "extrapolate", "flow", "detect"}) {
        const std::vector<NumericOption> options =
            numeric_options(work.run({command, "--help"}).out);
        CHECK(options.size() >= 5);
        for (const auto& [name, is_list] : options) {
            const Words context = context_of(work, command, name);
            for (const std::string text :
                 {is_list ? "1,,1" : "1,1", "1_0", "1'0", "0x10", "[10]"}) {
                const test::Outcome outcome = work.run(context + Words{name, text});
                CHECK(test::contains(outcome.error, std::string(name).append(": \"").append(text)));
                CHECK(outcome.status == 2);
            }
        }
    }
    CHECK(work.run({"coupling", "--power", "2", "--alpha", "1,1"}).status == 2);
    CHECK(test::contains(work.run({"coupling", "-", "--shift", "1,1"}, "1 -5\n2 -5\n").error,
                         "--shift"));
}

TEST_CASE("a number in an option is decimal, and rounded once") {
    const test::Workspace work;
    // The last lies just above halfway between two doubles; through long double it would be 1.
    const nlohmann::json settings =
        work.json({"coupling", "--power", "+2", "--node", "010", "--strength", "010",
                   "--at=-1.5D0, 010", "--at", "1.0000000000000001110223024625156541"})["settings"];
    CHECK(settings["node"] == 10);
    CHECK(settings["strength"] == 10);
    CHECK(settings["power"] == 2);
    CHECK(settings["at"] == nlohmann::json{-1.5, 10.0, 1 + 0x1p-52});
}
