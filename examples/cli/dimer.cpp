#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include <threebody/faddeev/dimer.hpp>

#include "pair_options.hpp"
#include "support/statistics.hpp"

namespace cli {

using namespace threebody;

namespace {

struct DimerCommand {
    PairOptions source;
    faddeev::DimerOptions options;
    std::optional<std::size_t> unitary;
    std::string out;

    [[nodiscard]] support::Plot plot(const faddeev::PairPotential& potential,
                                     const faddeev::Dimers& pair) const {
        const double range = faddeev::range(potential);
        const std::vector<double> radii = support::spaced(range / 400, 1.5 * range, 600);
        const std::vector<double> values = support::each(radii, potential.v);
        // A singular potential would fill the picture with its tip.
        const double depth = std::max({-*std::min_element(values.begin() + 30, values.end()),
                                       pair.levels.empty() ? 0 : -pair.levels.front().energy});
        std::string script =
            source.labels("r", "V and its levels") + "set key bottom right\nset xzeroaxis\n";
        if (depth > 0) script += fmt::format("set yrange [{:e}:{:e}]\n", -1.1 * depth, 0.6 * depth);
        script += "plot potential using 'r':'v' with lines title 'potential'";
        if (!pair.levels.empty())
            script += fmt::format(
                ", levels using (0):'energy':({:e}):(0) with vectors nohead lt 2 lw 1 title "
                "'levels'",
                radii.back());
        return {.script = script + '\n',
                .data = {{"potential", {{"r", radii}, {"v", values}}},
                         {"levels", level_columns(pair.levels)}}};
    }

    [[nodiscard]] Report run(const Common& common) const {
        protect_input(source.file, {out, common.plot});
        const faddeev::PairPotential potential = source.smooth();
        const faddeev::Dimers pair = faddeev::dimers(potential, options);
        const double length = pair.scattering_length.value_or(NAN);
        Report report{
            source.json(),
            {{"dimer", pair.levels.empty() ? nlohmann::json() : level_json(pair.levels.front())},
             {"levels", nlohmann::json::array()},
             {"more_levels", pair.more_levels},
             {"scattering_length", length},
             {"inverse_scattering_length", 1 / length},
             {"effective_range", or_null(pair.effective_range)},
             {"converged", pair.converged}},
            source.heading() + level_lines("Level", pair.levels)};
        report.settings.update({{"tolerance", options.tolerance}, {"states", options.levels}});
        for (const faddeev::Level& level : pair.levels)
            report.results["levels"].push_back(level_json(level));
        if (pair.more_levels)
            report.summary +=
                fmt::format("These are the lowest {}; there are more.\n", pair.levels.size());
        const auto show = [](const std::optional<double>& value) {
            return value ? fmt::format("{:.8g}", *value) : "not defined";
        };
        report.summary += fmt::format("Scattering length  {}\nEffective range    {}\n",
                                      show(pair.scattering_length), show(pair.effective_range));
        if (unitary) {
            const double scale = source.scale * faddeev::unitary_strength(potential, *unitary);
            report.results["unitary_scale"] = scale;
            report.summary +=
                fmt::format("Level {} is at the threshold with --scale {:.12g}\n", *unitary, scale);
        }
        if (!pair.converged) report.failure = "the two-body results did not converge";
        if (!out.empty()) io::write_csv(out, level_columns(pair.levels));
        if (!common.plot.empty()) report.plot = plot(potential, pair);
        return report;
    }
};

}  // namespace

void add_dimer(CLI::App& app) {
    const auto dimer = std::make_shared<DimerCommand>();
    CLI::App& command = add_command(
        app, "dimer", "Two bodies: levels, radii, scattering length and effective range",
        "dimer H2.dat --hbar2-over-m 0.004148 --shift tail --plot levels.png",
        [=](const Common& common) { return dimer->run(common); });
    dimer->source.add_to(command);
    command.add_option("--tolerance", dimer->options.tolerance, "Relative error of each energy")
        ->check(positive_number());
    command
        .add_option("--states", dimer->options.levels, "At most this many levels, from the lowest")
        ->transform(whole_number(1, 10'000));
    command
        .add_option("--unitary", dimer->unitary,
                    "Find the --scale that puts this level, from 0, at the threshold")
        ->transform(whole_number(0, 10'000));
    command.add_option("--out", dimer->out, "Write the levels as CSV")->check(output_file());
}

}  // namespace cli
