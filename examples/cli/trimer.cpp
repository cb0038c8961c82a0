#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include <threebody/faddeev/dimer.hpp>

#include "pair_options.hpp"
#include "support/progress.hpp"
#include "support/statistics.hpp"
#include "support/trimers.hpp"

namespace cli {

using namespace threebody;

namespace {

/// Psi of each level on a logarithmic grid in r and rho, at five angles between them.
std::vector<support::Column> wave_columns(const faddeev::Trimers& found, double range) {
    std::vector<support::Column> columns{{"r", {}}, {"rho", {}}, {"cos_angle", {}}};
    for (std::size_t i = 0; i < found.waves.size(); ++i)
        columns.push_back({fmt::format("psi{}", i), {}});
    if (found.levels.empty()) return columns;
    const double least = std::min(range, found.levels.front().rms_radius) / 20;
    const std::vector<double> lengths =
        support::log_spaced(least, 12 * found.levels.back().rms_radius, 80);
    for (const double cosine : support::spaced(0, 1, 5)) {
        for (const double r : lengths) {
            for (const double rho : lengths) {
                const auto distance = [&](double side) {
                    return std::hypot(rho * cosine + side * r / 2,
                                      rho * std::sqrt(1 - cosine * cosine));
                };
                auto column = columns.begin();
                for (const double value : {r, rho, cosine}) (column++)->values.push_back(value);
                for (const faddeev::TrimerWave& psi : found.waves)
                    (column++)->values.push_back(psi(r, distance(1), distance(-1)));
            }
        }
    }
    return columns;
}

struct TrimerCommand {
    PairOptions source;
    faddeev::TrimerOptions options;
    std::optional<double> force_width;
    double force_strength = 0;
    std::optional<double> target;
    std::size_t target_level = 0;
    std::string out;
    std::string wavefunction;

    [[nodiscard]] faddeev::TunedForce solve(const faddeev::PairPotential& potential) const {
        support::ProgressBar bar("Solving");
        const auto progress = [&](double share) { bar.update(share); };
        faddeev::TrimerOptions chosen = options;
        if (force_width)
            chosen.three_body = faddeev::gaussian_force(target ? 1 : force_strength, *force_width);
        if (target) return support::solve_tuned(potential, chosen, *target, target_level, progress);
        return {force_strength, support::solve_trimers(potential, chosen, progress)};
    }

    [[nodiscard]] support::Plot plot(const faddeev::Trimers& found) const {
        support::Plot plot{.script = source.labels("hyperradius R", "") +
                                     "set ylabel 'probability per unit of ln R'\nset key above\n"};
        if (found.levels.empty()) {
            plot.script += "plot [0:1][0:1] 0 title 'no bound level'\n";
            return plot;
        }
        plot.script +=
            fmt::format("set logscale x\nset xrange [{:e}:{:e}]\nset yrange [0:]\nplot ",
                        found.levels.front().rms_radius / 4, found.levels.back().rms_radius * 12);
        for (std::size_t i = 0; i < found.waves.size(); ++i) {
            const auto [radii, density] = found.waves[i].radial_density();
            plot.data.push_back(
                {fmt::format("level{}", i), {{"radius", radii}, {"density", density}}});
            plot.script += fmt::format(
                "level{} using 1:($1*$2) with lines smooth mcsplines title 'E = {:.6g}', ", i,
                found.levels[i].energy);
        }
        plot.script.insert(0, "set samples 1000\n");
        return plot;
    }

    [[nodiscard]] Report run(const Common& common) const {
        protect_input(source.file, {out, wavefunction, common.plot});
        const faddeev::PairPotential potential = source.smooth();
        const auto [strength, found] = solve(potential);
        Report report{source.json(),
                      {{"dimer", found.dimer ? level_json(*found.dimer) : nlohmann::json()},
                       {"trimers", nlohmann::json::array()},
                       {"more_levels", found.more_levels},
                       {"converged", found.converged()},
                       {"grid",
                        {{"l_max", found.grid.l_max},
                         {"pair_nodes", found.grid.pair_nodes},
                         {"spectator_nodes", found.grid.spectator_nodes}}}},
                      source.heading()};
        report.settings.update(
            {{"tolerance", options.tolerance},
             {"states", options.states},
             {"l_max", options.l_max ? nlohmann::json(*options.l_max) : "automatic"},
             {"three_body_width", or_null(force_width)},
             {"tune_to", or_null(target)}});
        for (const faddeev::Level& level : found.levels)
            report.results["trimers"].push_back(level_json(level));
        if (force_width) {
            report.results["three_body_strength"] = strength;
            report.summary += fmt::format("Three-body force W = {:.9g} exp(-(R / {})^2)\n",
                                          strength, *force_width);
        }
        report.summary += level_lines(
            "Dimer", found.dimer ? std::vector{*found.dimer} : std::vector<faddeev::Level>());
        if (found.converged() || !found.levels.empty())
            report.summary += level_lines("Trimer", found.levels);
        if (found.more_levels)
            report.summary +=
                fmt::format("These are the lowest {}; --states gives more.\n", found.levels.size());
        if (!found.levels.empty())
            report.summary +=
                fmt::format("Pair waves up to l = {}, on {} x {} nodes\n", found.grid.l_max,
                            found.grid.pair_nodes, found.grid.spectator_nodes);
        if (!found.converged()) report.failure = "the trimers did not converge: " + found.failure;
        if (!out.empty()) io::write_csv(out, level_columns(found.levels));
        if (!wavefunction.empty())
            io::write_csv(wavefunction, wave_columns(found, faddeev::range(potential)));
        if (!common.plot.empty()) report.plot = plot(found);
        return report;
    }
};

}  // namespace

void add_trimer(CLI::App& app) {
    using faddeev::TrimerOptions;
    const auto trimer = std::make_shared<TrimerCommand>();
    CLI::App& command = add_command(
        app, "trimer", "The bound levels of three identical bosons, from the Faddeev equation",
        "trimer helium.csv --hbar2-over-m 12.12 --tolerance 1e-5 --plot levels.png",
        [=](const Common& common) { return trimer->run(common); });
    trimer->source.add_to(command);
    command.add_option("--tolerance", trimer->options.tolerance, "Relative error of each energy")
        ->check(positive_number());
    command
        .add_option("--states", trimer->options.states, "At most this many levels, from the lowest")
        ->transform(whole_number(1, TrimerOptions::max_states));
    command
        .add_option("--l-max", trimer->options.l_max,
                    "The highest pair wave, which is even (as high as the tolerance needs)")
        ->transform(whole_number(0, TrimerOptions::max_l));
    auto* width = command
                      .add_option("--three-body-width", trimer->force_width,
                                  "Add the force W = STRENGTH exp(-(R / WIDTH)^2)")
                      ->check(positive_number());
    auto* strength =
        command.add_option("--three-body-strength", trimer->force_strength, "Its strength")
            ->check(finite_number())
            ->needs(width);
    auto* target =
        command
            .add_option("--tune-to", trimer->target,
                        "Choose its strength so that a level has this energy, as --tune-to=E")
            ->check(finite_number())
            ->needs(width)
            ->excludes(strength);
    command.add_option("--tune-level", trimer->target_level, "That level, from 0")
        ->transform(whole_number(0, TrimerOptions::max_states - 1))
        ->needs(target);
    command.add_option("--out", trimer->out, "Write the levels as CSV")->check(output_file());
    command.add_option("--wavefunction", trimer->wavefunction, "Write their wave functions as CSV")
        ->check(output_file());
}

}  // namespace cli
