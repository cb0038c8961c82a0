#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string_view>

#include <CLI/CLI.hpp>

#include "figures/limit-cycles/paper.hpp"
#include "support/stop.hpp"

namespace figure {

namespace {

struct Program {
    std::string_view name;
    std::string_view paper;  ///< the folder below build/figures
    Figures (*draw)(bool reduced);
};

template <auto Make>
Figures of_paper(bool reduced) {
    return {Make(Paper(reduced))};
}

constexpr std::array programs{
    Program{"fig01_steps", "limit-cycles", of_paper<fig01_steps>},
    Program{"fig02_delta_shell", "limit-cycles", of_paper<fig02_delta_shell>},
    Program{"fig03_potentials", "limit-cycles", of_paper<fig03_potentials>},
    Program{"fig04_architecture", "limit-cycles", of_paper<fig04_architecture>},
    Program{"fig05_boosting", "limit-cycles", of_paper<fig05_boosting>},
    Program{"fig06_latent", "limit-cycles", of_paper<fig06_latent>},
    Program{"fig07_synthetic", "limit-cycles", of_paper<fig07_synthetic>},
    Program{"fig08_lc_loss", "limit-cycles", of_paper<fig08_lc_loss>},
    Program{"fig09_winners", "limit-cycles", of_paper<fig09_winners>},
    Program{"fig10_exponent_scan", "limit-cycles", of_paper<fig10_exponent_scan>},
    Program{"fig11_period_scan", "limit-cycles", of_paper<fig11_period_scan>},
    Program{"fig12_limit_cycle", "limit-cycles", of_paper<fig12_limit_cycle>},
    Program{"pole_counts", "limit-cycles", of_paper<pole_counts>},
    Program{"efimov_plot", "faddeev", efimov_plot},
    Program{"inverse_square", "faddeev", inverse_square},
    Program{"extrapolation_histograms", "extrapolation", extrapolation_histograms},
    Program{"extrapolation_calibration", "extrapolation", extrapolation_calibration},
    Program{"flow_noise", "spectral-flow", flow_noise},
    Program{"flow_signal", "spectral-flow", flow_signal},
    Program{"detection_power", "spectral-flow", detection_power},
};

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
    support::stop_on_signals();
    const auto* program = std::ranges::find(programs, name, &Program::name);
    if (program == programs.end())
        throw std::invalid_argument("call it by one of its names in bin/figures");
    if (folder.empty()) folder = fmt::format("build/figures/{}", program->paper);
    std::filesystem::create_directories(folder);
    {
        const support::DeferStop defer;
        threebody::io::check_writable(support::Path(folder) / (name + ".gp"));
    }
    for (const Figure& figure : program->draw(reduced)) {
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
