#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <variant>

#include <fmt/format.h>

#include <threebody/faddeev/three_body_force.hpp>
#include <threebody/faddeev/wave_table.hpp>

#include "cli/faddeev/pair_options.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

std::map<std::string, faddeev::Method> trimer_methods() {
    return {{"automatic", faddeev::Method::automatic},
            {"faddeev", faddeev::Method::faddeev},
            {"perimetric", faddeev::Method::perimetric}};
}

void add_waves(Report& report, const std::string& file, const faddeev::Trimers& found) {
    support::ProgressBar bar("Sampling");
    faddeev::WaveTable table =
        faddeev::wave_table(found.waves, [&](double share) { bar.update(share); });
    if (!table.converged() && found.converged()) report.failure = file + ": " + table.failure;
    std::vector<support::Column> columns{{"r", std::move(table.r)},
                                         {"rho", std::move(table.rho)},
                                         {"cos_angle", std::move(table.cosine)}};
    for (std::size_t i = 0; i < table.psi.size(); ++i)
        columns.push_back({fmt::format("psi{}", i), std::move(table.psi[i])});
    columns.push_back({"weight", std::move(table.weight)});
    report.add_table(file, std::move(columns));
}

void describe(const faddeev::FaddeevGrid& grid, Report& report) {
    report.results["method"] = "faddeev";
    report.results["grid"] = {{"l_max", grid.l_max},
                              {"pair_nodes", grid.pair_nodes()},
                              {"spectator_nodes", grid.spectator_nodes()}};
    if (grid.pair_edges.empty()) return;
    report.summary += fmt::format("Faddeev equation: pair waves up to l = {}, on {} x {} nodes\n",
                                  grid.l_max, grid.pair_nodes(), grid.spectator_nodes());
}

void describe(const faddeev::PerimetricGrid& grid, Report& report) {
    report.results["method"] = "perimetric";
    report.results["grid"] = {{"points", grid.points},
                              {"inner", grid.inner},
                              {"outer", grid.outer},
                              {"scale", grid.scale}};
    report.summary +=
        fmt::format("Perimetric mesh: all pair waves, on {}^3 points from {:.3g} to {:.3g}\n",
                    grid.points, grid.inner, grid.outer);
}

struct TrimerCommand {
    PairOptions source;
    faddeev::TrimerOptions options;
    std::string method = "automatic";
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
        chosen.method = trimer_methods().at(method);
        if (force_width)
            chosen.three_body = faddeev::gaussian_force(target ? 1 : force_strength, *force_width);
        try {
            if (target)
                return faddeev::tune_three_body(potential, chosen, *target, target_level, progress);
            return {faddeev::trimers(potential, chosen, progress), force_strength};
        } catch (const faddeev::UnknownThreshold& fault) {
            source.refuse(fault);
        }
    }

    [[nodiscard]] support::Plot plot(const faddeev::Trimers& found) const {
        support::Plot plot{.script = source.labels("hyperradius R", "") +
                                     "set ylabel 'probability per unit of ln R'\nset key above\n"};
        if (found.levels.empty()) {
            plot.script += "plot [0:1][0:1] 0 title 'no bound level'\n";
            return plot;
        }
        plot.script += "set yrange [0:]\nplot ";
        constexpr double visible = 1e-3;
        double least = HUGE_VAL;
        double most = 0;
        for (std::size_t i = 0; i < found.waves.size(); ++i) {
            const auto [radii, density] = found.waves[i].radial_density();
            for (std::size_t k = 0; k < radii.size(); ++k) {
                if (radii[k] * density[k] < visible) continue;
                least = std::min(least, radii[k]);
                most = std::max(most, radii[k]);
            }
            plot.data.push_back(
                {fmt::format("level{}", i), {{"radius", radii}, {"density", density}}});
            plot.script += fmt::format(
                "level{} using 1:($1*$2) with lines smooth mcsplines title 'E = {:.6g}', ", i,
                found.levels[i].energy);
        }
        plot.script.insert(0, fmt::format("set samples 1000\nset xrange [{:e}:{:e}]\n{}", least,
                                          most, most > 30 * least ? "set logscale x\n" : ""));
        return plot;
    }

    [[nodiscard]] Report run(const Common& common) const {
        const faddeev::TunedForce found = solve(source.smooth());
        Report report{source.json(),
                      {{"dimer", found.dimer ? level_json(*found.dimer) : nlohmann::json()},
                       {"trimers", nlohmann::json::array()},
                       {"more_levels", found.more_levels},
                       {"converged", found.converged()}},
                      source.heading()};
        report.reading = source.reading();
        report.settings.update(
            {{"tolerance", options.tolerance},
             {"states", options.states},
             {"l_max", options.l_max ? nlohmann::json(*options.l_max) : "automatic"},
             {"method", method},
             {"three_body_width", or_null(force_width)},
             {"tune_to", or_null(target)}});
        for (const faddeev::Level& level : found.levels)
            report.results["trimers"].push_back(level_json(level));
        if (force_width) {
            report.results["three_body_strength"] = found.strength;
            report.summary += fmt::format("Three-body force W = {:.9g} exp(-(R / {})^2)\n",
                                          found.strength, *force_width);
        }
        report.summary += level_lines(
            "Dimer", found.dimer ? std::vector{*found.dimer} : std::vector<faddeev::Level>());
        if (found.converged() || !found.levels.empty())
            report.summary += level_lines("Trimer", found.levels);
        if (found.more_levels)
            report.summary +=
                fmt::format("These are the lowest {}; --states gives more.\n", found.levels.size());
        std::visit([&](const auto& grid) { describe(grid, report); }, found.grid);
        if (!found.converged()) report.failure = "the trimers did not converge: " + found.failure;
        report.add_table(out, level_columns(found.levels));
        if (!wavefunction.empty()) add_waves(report, wavefunction, found);
        if (!common.plot.empty()) report.plot = plot(found);
        return report;
    }
};

}  // namespace

void add_trimer(CLI::App& app) {
    using faddeev::TrimerOptions;
    const auto trimer = std::make_shared<TrimerCommand>();
    CLI::App& command =
        add_command(app, "trimer", "The bound levels of three identical bosons",
                    "trimer helium.csv --hbar2-over-m 12.12 --tolerance 1e-5 --plot levels.png",
                    [=](const Common& common) { return trimer->run(common); });
    trimer->source.add_to(command);
    command.add_option("--tolerance", trimer->options.tolerance, "Relative error of each energy")
        ->transform(positive_number());
    command
        .add_option("--states", trimer->options.states, "At most this many levels, from the lowest")
        ->transform(whole_number(1, TrimerOptions::max_states));
    command
        .add_option("--l-max", trimer->options.l_max,
                    "The highest pair wave, which is even (as high as the tolerance needs)")
        ->transform(whole_number(0, TrimerOptions::max_l));
    command
        .add_option("--method", trimer->method,
                    "The discretisation; use the other as a cross-check")
        ->check(CLI::IsMember(trimer_methods()));
    auto* width = command
                      .add_option("--three-body-width", trimer->force_width,
                                  "Add the force W = STRENGTH exp(-(R / WIDTH)^2)")
                      ->transform(positive_number());
    auto* strength =
        command.add_option("--three-body-strength", trimer->force_strength, "Its strength")
            ->transform(finite_number())
            ->needs(width);
    auto* target =
        command
            .add_option("--tune-to", trimer->target,
                        "Choose its strength so that a level has this energy, as --tune-to=E")
            ->transform(finite_number())
            ->needs(width)
            ->excludes(strength);
    command.add_option("--tune-level", trimer->target_level, "That level, from 0")
        ->transform(whole_number(0, TrimerOptions::max_states - 1))
        ->needs(target);
    add_output(command, "--out", trimer->out, "Write the levels as CSV");
    add_output(command, "--wavefunction", trimer->wavefunction,
               "Write their wave functions as CSV");
}

}  // namespace cli
