#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include <fmt/format.h>

#include <threebody/faddeev/dimer.hpp>

#include "cli/faddeev/pair_options.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

/// The columns r, u0, u1, ... of at most this many waves.
std::vector<support::Column> dimer_wave_columns(const std::vector<faddeev::DimerWave>& waves,
                                                std::size_t most) {
    const std::size_t count = std::min(most, waves.size());
    const std::vector<double> radii = count > 0 ? waves[count - 1].radii() : std::vector<double>{};
    std::vector<support::Column> columns{{"r", radii}};
    for (std::size_t i = 0; i < count; ++i)
        columns.push_back({fmt::format("u{}", i), support::each(radii, waves[i])});
    return columns;
}

std::string scattering_lines(const faddeev::Dimers& pair) {
    const auto show = [](const std::optional<double>& value) {
        return value ? fmt::format("{:.8g}", *value) : "not defined";
    };
    const std::string error = std::isfinite(pair.scattering_length.value_or(NAN))
                                  ? fmt::format(" +- {:.1e}", pair.scattering_length_error)
                                  : "";
    return fmt::format("Scattering length  {}{}\nEffective range    {}\n",
                       show(pair.scattering_length), error, show(pair.effective_range));
}

struct DimerCommand {
    PairOptions source;
    faddeev::DimerOptions options;
    std::optional<std::size_t> unitary;
    std::string out;
    std::string wavefunction;

    [[nodiscard]] support::Plot well_panel(const faddeev::PairPotential& potential,
                                           const faddeev::Dimers& pair) const {
        const double end =
            potential.last_value ? potential.knots.back() : 1.5 * faddeev::range(potential);
        const std::vector<double> radii = support::spaced(end / 600, end, 600);
        const std::vector<double> values =
            support::each(radii, [&](double r) { return potential.v(r) + potential.offset; });
        const double top = potential.offset + potential.last_value.value_or(0);
        // A singular potential would fill the picture with its tip.
        const double depth = top - std::min(*std::min_element(values.begin() + 30, values.end()),
                                            pair.levels.empty() ? top : pair.levels.front().energy);
        std::string script =
            source.labels("r", "V and its levels") +
            fmt::format("set key below\nset xzeroaxis\nset xrange [0:{:e}]\n", end);
        if (depth > 0)
            script += fmt::format("set yrange [{:e}:{:e}]\n", top - 1.1 * depth, top + 0.6 * depth);
        script += "plot potential using 'r':'v' with lines title 'potential'";
        if (!pair.levels.empty())
            script += fmt::format(
                ", levels using (0):'energy':({:e}):(0) with vectors nohead lt 2 lw 1 title "
                "'levels'",
                end);
        return {.script = script + '\n',
                .data = {{"potential", {{"r", radii}, {"v", values}}},
                         {"levels", level_columns(pair.levels)}}};
    }

    /// The well, and beside it the lowest waves. A halo and its well need a logarithmic r.
    [[nodiscard]] support::Plot plot(const faddeev::PairPotential& potential,
                                     const faddeev::Dimers& pair) const {
        constexpr std::size_t most_waves = 6;
        support::Plot plot = well_panel(potential, pair);
        if (pair.waves.empty()) return plot;
        const std::size_t count = std::min(most_waves, pair.waves.size());
        const std::vector<support::Column> waves = dimer_wave_columns(pair.waves, count);
        const std::vector<double>& radii = waves.front().values;
        double first = radii.back();
        double last = 0;
        for (const support::Column& wave : std::span(waves).subspan(1)) {
            const double least_visible = 0.01 * std::ranges::max(wave.values);
            for (std::size_t i = 0; i < radii.size(); ++i) {
                if (std::abs(wave.values[i]) <= least_visible) continue;
                first = std::min(first, radii[i]);
                last = std::max(last, radii[i]);
            }
        }
        plot.width = 1500;
        plot.script = "set multiplot layout 1,2\n" + plot.script +
                      fmt::format(
                          "set title 'wave functions'\nset ylabel 'u(r)'\nset key below\n"
                          "set autoscale y\nset xrange [{:e}:{:e}]\n{}"
                          "plot for [n=0:{}] waves using 1:(column(n + 2)) with lines title "
                          "'level '.n\nunset multiplot\n",
                          first, last, last > 30 * first ? "set logscale x\n" : "", count - 1);
        plot.data.push_back({"waves", waves});
        return plot;
    }

    [[nodiscard]] Report run(const Common& common) const {
        try {
            return solve(source.smooth(), common);
        } catch (const faddeev::UnknownThreshold& fault) {
            source.refuse(fault);
        }
    }

    [[nodiscard]] Report solve(const faddeev::PairPotential& potential,
                               const Common& common) const {
        faddeev::DimerOptions chosen = options;
        chosen.waves = !wavefunction.empty() || !common.plot.empty();
        support::ProgressBar bar("Solving");
        const auto progress = [&](double share) { bar.update(share); };
        const faddeev::Dimers pair = faddeev::dimers(potential, chosen, progress);
        const double length = pair.scattering_length.value_or(NAN);
        Report report{
            source.json(),
            {{"dimer", pair.levels.empty() ? nlohmann::json() : level_json(pair.levels.front())},
             {"levels", nlohmann::json::array()},
             {"more_levels", pair.more_levels},
             {"scattering_length", length},
             {"scattering_length_error",
              pair.scattering_length ? pair.scattering_length_error : NAN},
             {"inverse_scattering_length", 1 / length},
             {"effective_range", or_null(pair.effective_range)},
             {"converged", pair.converged()}},
            source.heading() + level_lines("Level", pair.levels)};
        report.reading = source.reading();
        report.settings.update({{"tolerance", options.tolerance}, {"states", options.states}});
        for (const faddeev::Level& level : pair.levels)
            report.results["levels"].push_back(level_json(level));
        if (pair.more_levels) {
            report.summary +=
                potential.variants.empty() || pair.levels.size() == options.states
                    ? fmt::format("These are the lowest {}; there are more.\n", pair.levels.size())
                    : "The table leaves it open whether there are more.\n";
        }
        report.summary += scattering_lines(pair);
        if (unitary) {
            const double scale =
                source.scale * faddeev::unitary_strength(potential, *unitary, progress);
            report.results["unitary_scale"] = scale;
            report.summary +=
                fmt::format("Level {} is at the threshold with --scale {:.12g}\n", *unitary, scale);
        }
        report.failure = pair.failure;
        report.add_table(out, level_columns(pair.levels));
        if (!wavefunction.empty())
            report.add_table(wavefunction, dimer_wave_columns(pair.waves, pair.waves.size()));
        if (!common.plot.empty()) report.plot = plot(potential, pair);
        return report;
    }
};

}  // namespace

void add_dimer(CLI::App& app) {
    const auto dimer = std::make_shared<DimerCommand>();
    CLI::App& command = add_command(
        app, "dimer", "Two bodies: levels, radii, scattering length and effective range",
        "dimer H2.dat --mass 1.00783 --length-unit angstrom --energy-unit eV --shift tail",
        [=](const Common& common) { return dimer->run(common); });
    dimer->source.add_to(command);
    command
        .add_option("--tolerance", dimer->options.tolerance,
                    "The solver's relative error of each energy")
        ->transform(positive_number());
    command
        .add_option("--states", dimer->options.states, "At most this many levels, from the lowest")
        ->transform(whole_number(1, 10'000));
    command
        .add_option("--unitary", dimer->unitary,
                    "Find the --scale that puts this level, from 0, at the threshold")
        ->transform(whole_number(0, 10'000));
    add_output(command, "--out", dimer->out, "Write the levels as CSV");
    add_output(command, "--wavefunction", dimer->wavefunction,
               "Write u(r) = r psi(r) of each level as CSV");
}

}  // namespace cli
