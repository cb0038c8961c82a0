#include "figure.hpp"

#include <cstdio>
#include <exception>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "support/progress.hpp"

namespace figure {

std::vector<Column> mesh(const Column& rows, const Column& columns) {
    std::vector<Column> axes{{rows.name, {}}, {columns.name, {}}};
    for (const double row : rows.values) {
        axes[0].values.insert(axes[0].values.end(), columns.values.size(), row);
        axes[1].values.insert(axes[1].values.end(), columns.values.begin(), columns.values.end());
    }
    return axes;
}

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
    support::save_sources(figure.plot, stem);
    try {
        if (picture) support::draw(figure.plot, stem.string() + ".png");
    } catch (const support::NoGnuplot& missing) {
        fmt::print(stderr, "{}; the data and the script are written\n", missing.what());
    }
}

int run(int count, char** words) {
    const std::string name = support::Path(*words).filename();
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
    support::catch_interrupts();
    const Drawing drawing = draw(reduced);
    if (folder.empty()) folder = "build/figures/" + drawing.paper;
    std::filesystem::create_directories(folder);
    for (const Figure& figure : drawing.figures) {
        const std::string& stem = figure.name.empty() ? name : figure.name;
        fmt::print("{}\n", stem);
        publish(figure, support::Path(folder) / stem, !no_picture);
    }
    return 0;
}

}  // namespace

}  // namespace figure

int main(int count, char** words) {
    try {
        return figure::run(count, words);
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "%s: %s\n", *words, error.what()));
        return 1;
    }
}
