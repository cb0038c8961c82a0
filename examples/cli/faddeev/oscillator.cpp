#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <span>

#include <fmt/format.h>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/oscillator.hpp>

#include "cli/faddeev/pair_options.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

struct OscillatorCommand {
    PairOptions source;
    faddeev::OscillatorOptions options{.nmax = 20};
    std::vector<double> frequencies;
    std::string out;

    /// Ascending, and each once.
    [[nodiscard]] std::vector<double> chosen_frequencies(
        const faddeev::PairPotential& potential) const {
        if (frequencies.empty())
            return faddeev::oscillator_frequencies(faddeev::range(potential),
                                                   potential.hbar2_over_m);
        const std::set<double> distinct(frequencies.begin(), frequencies.end());
        return {distinct.begin(), distinct.end()};
    }

    [[nodiscard]] Report run() const {
        using faddeev::OscillatorLevel, support::each;
        const faddeev::PairPotential potential = source.smooth_to_threshold();
        const std::vector<double> chosen = chosen_frequencies(potential);
        support::ProgressBar bar("Solving");
        const std::vector<OscillatorLevel> levels = faddeev::oscillator_levels(
            potential, chosen, options, [&](double share) { bar.update(share); });
        const std::vector<support::Column> columns{
            {"nmax", each(levels, &OscillatorLevel::nmax)},
            {"hw", each(levels, &OscillatorLevel::hbar_omega)},
            {"energy", each(levels, &OscillatorLevel::energy)},
            {"radius", each(levels, &OscillatorLevel::rms_radius)}};
        Report report{source.json(),
                      {},
                      source.heading() + fmt::format("{} bodies, at the best of {} frequencies:\n",
                                                     options.bodies, chosen.size())};
        report.reading = source.reading();
        report.settings.update(
            {{"bodies", options.bodies}, {"nmax", options.nmax}, {"hw", chosen}});
        for (const auto& [nmax, hw, energy, radius] : levels)
            report.results["levels"].push_back(
                {{"nmax", nmax}, {"hw", hw}, {"energy", energy}, {"rms_radius", radius}});
        const auto stride = std::ssize(chosen);
        const auto rows = std::ssize(levels) / stride;
        double lowest = 0;
        for (auto row = std::max<std::ptrdiff_t>(0, rows - 8); row < rows; ++row) {
            const auto best =
                std::ranges::min(std::span(levels.begin() + row * stride, chosen.size()), {},
                                 &OscillatorLevel::energy);
            report.summary +=
                fmt::format("Nmax {:>3}  hw {:<8.5g} E = {:<16.10g} rms radius {:.7g}\n", best.nmax,
                            best.hbar_omega, best.energy, best.rms_radius);
            lowest = best.energy;
        }
        report.add_table(out, columns);
        report.plot = {
            .script = source.labels("", "energy") +
                      fmt::format("set xlabel 'ħΩ'\nset cblabel 'N_{{max}}'\nset cbrange "
                                  "[0:{}]\nset yrange [{:e}:{:e}]\n"
                                  "plot for [n={}:{}:2] table using 'hw':(column('nmax') == n ? "
                                  "column('energy') : NaN):'nmax' with linespoints lt 1 palette\n",
                                  std::max(2, options.nmax), lowest - 0.1 * std::abs(lowest),
                                  lowest + std::abs(lowest), options.least_nmax, options.nmax),
            .data = {{"table", columns}}};
        return report;
    }
};

}  // namespace

void add_oscillator(CLI::App& app) {
    const auto oscillator = std::make_shared<OscillatorCommand>();
    CLI::App& command =
        add_command(app, "oscillator",
                    "Energy and radius in truncated oscillator bases, as a table for extrapolate",
                    "oscillator --model volkov --nmax 20 --hw 10,15,20,25,30 --out table.csv",
                    [=](const Common&) { return oscillator->run(); });
    oscillator->source.add_to(command);
    command.add_option("--bodies", oscillator->options.bodies, "2 or 3")
        ->transform(whole_number(2, 3));
    command.add_option("--nmax", oscillator->options.nmax, "The largest Nmax, which is even")
        ->transform(whole_number(0, faddeev::max_oscillator_nmax));
    command.add_option("--nmin", oscillator->options.least_nmax, "The smallest")
        ->transform(whole_number(0, faddeev::max_oscillator_nmax));
    add_list(command, "--hw", oscillator->frequencies,
             "Values of hbar omega, as A,B,... (13 that suit the range)", positive_number());
    add_output(command, "--out", oscillator->out,
               "Write the columns nmax, hw, energy and radius as CSV");
}

}  // namespace cli
