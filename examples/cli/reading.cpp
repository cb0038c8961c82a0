#include "cli/reading.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <threebody/io/array_grid.hpp>
#include <threebody/io/npy_reader.hpp>

#include "cli/files.hpp"
#include "cli/numbers.hpp"

namespace cli {

using namespace threebody;

namespace {

/// In the order of io::LineKind.
constexpr std::array line_kinds{"row",     "header",        "title",          "count",
                                "comment", "closing words", "outside --lines"};

const char* kind_name(io::LineKind kind) {
    return line_kinds.at(static_cast<std::size_t>(kind));
}

void set_lines(io::Dialect& dialect, const std::string& range) {
    const std::size_t colon = range.find(':');
    numerics::require(colon != std::string::npos,
                      "--lines: write FIRST:LAST, as in 5:62 or 5:, not \"", range, '"');
    const auto set = [](std::size_t& line, std::string text) {
        if (text.empty()) return;
        const std::string fault = whole_number(1, UINT32_MAX)(text);
        numerics::require(fault.empty(), "--lines: ", fault);
        line = std::stoul(text);
    };
    set(dialect.first_line, range.substr(0, colon));
    set(dialect.last_line, range.substr(colon + 1));
    numerics::require(dialect.first_line <= dialect.last_line, "--lines: ", range,
                      " ends before it starts");
}

/// A character, typed as it is or by its name.
char character(const std::string& text) {
    const std::map<std::string, char> names{{"comma", ','},      {"semicolon", ';'}, {"tab", '\t'},
                                            {"\\t", '\t'},       {"space", ' '},     {"blank", ' '},
                                            {"whitespace", ' '}, {"point", '.'},     {"dot", '.'}};
    if (const auto named = names.find(text); named != names.end()) return named->second;
    return text.size() == 1 ? text[0] : '\0';
}

/// The first few items, and how many more there are.
std::string shortened(const auto& items, auto describe) {
    constexpr std::size_t most = 6;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i)
        parts.push_back(describe(items[i]));
    if (items.size() > most) parts.push_back(fmt::format("and {} more", items.size() - most));
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void add_dialect_options(CLI::App& command, io::Dialect& dialect) {
    const auto add = [&](const char* name, const char* form, const char* purpose, auto set) {
        return command.add_option_function<std::string>(name, set, purpose)
            ->type_name(form)
            ->needs("FILE");
    };
    add("--header", "TEXT", "Whether the first row of numbers names the columns",
        [&](const std::string& answer) {
            if (answer != "auto") dialect.header = answer == "yes";
        })
        ->check(CLI::IsMember({"auto", "yes", "no"}));
    add("--lines", "FIRST:LAST", "Take rows only from these lines; either end may be left out",
        [&](const std::string& range) { set_lines(dialect, range); });
    add("--delimiter", "CHAR", "What parts the cells: a character, `tab` or `space`",
        [&](const std::string& text) {
            dialect.delimiter = character(text);
            numerics::require(
                std::string_view(",;\t |:&").find(*dialect.delimiter) != std::string_view::npos,
                "--delimiter: \"", text, "\" is none of , ; | : & tab space");
        });
    add("--decimal", "CHAR", "The decimal mark: . or ,", [&](const std::string& text) {
        dialect.decimal = character(text);
        numerics::require(dialect.decimal == '.' || dialect.decimal == ',', "--decimal: \"", text,
                          "\" is neither a point nor a comma");
    });
}

CLI::Option* reads_grid(CLI::Option* array) {
    return reads(array,
                 [](const std::string& name) { return std::vector{io::grid_file(name).string()}; });
}

io::Reading settle_grid(const std::string& array, double& log_range, bool given) {
    const io::NpyReader reader(array);
    const std::string file = io::grid_file(array).string();
    const std::optional<double> stored = io::stored_log_range(array, reader.columns());
    numerics::require(!stored || !given || stored == log_range, "--log-range is ", log_range,
                      ", but ", file, " says ", stored.value_or(0),
                      "; leave it out, or delete that file if it is outdated");
    log_range = stored.value_or(log_range);
    io::Reading reading = reader.reading();
    const std::string grid = fmt::format("ln r from -{} to 0", log_range);
    if (stored) reading.notes.push_back(fmt::format("the grid has {}, as {} says", grid, file));
    if (!stored && !given)
        reading.notes.push_back(fmt::format(
            "a grid with {} is assumed, since there is no {}; --log-range gives another", grid,
            file));
    return reading;
}

nlohmann::json reading_json(const io::Reading& reading) {
    nlohmann::json input{
        {"rows", reading.rows}, {"skipped", nlohmann::json::array()}, {"notes", reading.notes}};
    for (const auto& [index, name] : reading.columns) {
        input["columns"].push_back(index + 1);
        input["names"].push_back(name);
    }
    for (const auto& [first, last, kind] : reading.skipped)
        input["skipped"].push_back({{"first", first}, {"last", last}, {"kind", kind_name(kind)}});
    return input;
}

std::string reading_summary(const io::Reading& reading) {
    const auto column = [](const io::Field& field) {
        std::string name = field.name;  // a file's control characters must not reach a terminal
        std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
        return name.empty() ? std::to_string(field.index + 1)
                            : fmt::format("{} \"{}\"", field.index + 1, name);
    };
    const auto lines = [](const io::SkippedLines& run) {
        const std::string end = run.last > run.first ? fmt::format("-{}", run.last) : "";
        return fmt::format("{}{} ({})", run.first, end, kind_name(run.kind));
    };
    const io::Field& last = reading.columns.back();
    const bool all_unnamed = last.name.empty() && last.index + 1 == reading.columns.size();
    std::string text =
        fmt::format("Read {} rows of columns {}\n", reading.rows,
                    all_unnamed && last.index > 2 ? fmt::format("1 to {}", last.index + 1)
                                                  : shortened(reading.columns, column));
    if (!reading.skipped.empty())
        text += "Skipped lines " + shortened(reading.skipped, lines) + '\n';
    for (const std::string& note : reading.notes) text += "Note: " + note + ".\n";
    return text;
}

}  // namespace cli
