#include "figure.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "support/progress.hpp"

namespace figure {

using namespace threebody;

Paper::Paper(bool small) : reduced(small) {
    search.score.channel = Channel::published(1);
    search.refine = false;
    if (!reduced) return;
    training.count = 2200;
    training.shape.steps = 252;
    training.epochs = 4;
    search.genetic.populations = 10;
    search.generations = 60;
}

support::SearchResult Paper::winners(const support::Model& model) const {
    return support::run_search(model, search, support::search_checkpoint("figures", model, search));
}

ml::Rows<> Paper::test_potentials(std::size_t count) const {
    support::TrainingSettings first = training;
    first.count = support::test_stride * std::max<std::size_t>(count, 3);
    return support::potential_sets(first).second.topRows(static_cast<ml::Index>(count));
}

std::vector<Column> mesh(const Column& rows, const Column& columns) {
    std::vector<Column> axes{{rows.name, {}}, {columns.name, {}}};
    for (const double row : rows.values) {
        axes[0].values.insert(axes[0].values.end(), columns.values.size(), row);
        axes[1].values.insert(axes[1].values.end(), columns.values.begin(), columns.values.end());
    }
    return axes;
}

std::string alpha_axis() {
    return "set ylabel 'hyperangle α'; set ytics ('π/8' pi/8, 'π/4' pi/4, '3π/8' 3*pi/8, 'π/2' "
           "pi/2)\n";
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
    std::string folder = "build/figures/limit-cycles";
    bool reduced = false;
    bool no_picture = false;
    CLI::App app("Writes a figure as a PNG, with its data and its gnuplot script.");
    app.add_option("--out", folder, "The folder")->capture_default_str();
    app.add_flag("--reduced", reduced, "Use a small model, search and scans");
    app.add_flag("--no-picture", no_picture, "Write only the data and the script");
    try {
        app.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    support::catch_interrupts();
    std::filesystem::create_directories(folder);
    fmt::print("{}\n", name);
    publish(make(Paper(reduced)), support::Path(folder) / name, !no_picture);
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
