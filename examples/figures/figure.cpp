#include "figures/figure.hpp"

#include <cstdio>
#include <exception>
#include <filesystem>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "support/stop.hpp"

namespace figure {

namespace {

void publish(Figure figure, const support::Path& stem, bool picture) {
    std::vector<Column> numbers;
    std::string variables;
    for (const auto& [name, value] : figure.numbers) {
        numbers.push_back({name, {value}});
        variables += fmt::format("{} = {:.10e}\n", name, value);
        fmt::print("  {} = {:.7g}\n", name, value);
    }
    figure.plot.script.insert(0, variables);
    if (!numbers.empty()) figure.plot.data.push_back({"numbers", numbers});
    std::vector<support::Output> files = support::sources(figure.plot, stem);
    try {
        if (picture) files.push_back(support::draw(figure.plot, stem.string() + ".png"));
    } catch (const support::NoGnuplot& missing) {
        fmt::print(stderr, "{}; the data and the script are written\n", missing.what());
    } catch (const std::runtime_error&) {
        support::write_together(files);  // they show what gnuplot could not draw
        throw;
    }
    support::write_together(files);
}

int parse_and_draw(const Program& program, int count, char** words) {
    const std::string& name = program.name;
    std::string folder;
    bool reduced = false;
    bool no_picture = false;
    CLI::App app("Writes a figure as a PNG, with its data and its gnuplot script.");
    app.add_option("--out", folder, "The folder (build/figures/PAPER)");
    app.add_flag("--reduced", reduced, "Use small models and scans");
    app.add_flag("--no-picture", no_picture, "Write only the data and the script");
    try {
        app.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    support::stop_on_signals();
    if (folder.empty()) folder = fmt::format("build/figures/{}", program.paper);
    std::filesystem::create_directories(folder);
    {
        const support::DeferStop defer;
        threebody::io::check_writable(support::Path(folder) / (name + ".gp"));
    }
    for (const Figure& figure : program.draw(reduced)) {
        const std::string& stem = figure.name.empty() ? name : figure.name;
        fmt::print("{}\n", stem);
        publish(figure, support::Path(folder) / stem, !no_picture);
    }
    return 0;
}

}  // namespace

int run(const Program& program, int count, char** words) {
    try {
        return parse_and_draw(program, count, words);
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "%s: %s\n", *words, error.what()));
        return 1;
    }
}

}  // namespace figure
