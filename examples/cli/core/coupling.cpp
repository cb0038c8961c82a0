#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <vector>

#include <fmt/format.h>

#include <threebody/coupling.hpp>
#include <threebody/lc_loss.hpp>
#include <threebody/wavefunction.hpp>

#include "cli/channel_options.hpp"
#include "cli/command.hpp"
#include "cli/core/potential_options.hpp"
#include "support/charts.hpp"
#include "support/number_lists.hpp"

namespace cli {

using namespace threebody;
using support::each;

namespace {

struct CouplingOptions {
    PotentialOptions source;
    ChannelOptions channel;
    std::vector<double> at;
    std::vector<double> window;
    std::string out;
    std::string wavefunction;
    std::vector<double> energy{0};
};

Window<double> chosen_window(const std::vector<double>& ends, const Window<double>& whole) {
    if (ends.empty()) return whole;
    numerics::require(ends.size() == 2 && ends[0] < ends[1],
                      "--window takes a lower and an upper ln R*");
    const Window<double> window{std::max(ends[0], whole.lower), std::min(ends[1], whole.upper)};
    numerics::require(window.length() > 0,
                      "--window lies outside the potential, which spans ln R* from ", whole.lower,
                      " to ", whole.upper);
    return window;
}

std::vector<io::Column> wavefunction_columns(const CouplingOptions& options,
                                             const Potential<double>& potential,
                                             const std::vector<double>& logs) {
    numerics::require(options.energy.size() <= 2,
                      "--energy takes a real part and at most an imaginary part");
    const ScoreOptions<> place = options.channel.score();
    const std::complex energy(options.energy[0],
                              options.energy.size() == 2 ? options.energy[1] : 0);
    const Wavefunction wave(potential, place.channel, place.alpha,
                            energy * options.source.energy_unit());
    const std::vector<double> radii = each(logs, [](double x) { return std::exp(x); });
    std::vector<io::Column> columns{{"R", radii}};
    const auto add = [&](const std::string& name, auto function) {
        std::vector<std::complex<double>> values(radii.size());
        std::ranges::transform(radii, values.begin(),
                               [&](double r) { return (wave.*function)(r); });
        columns.push_back({energy.imag() == 0 ? name : name + "_re",
                           each(values, [](auto v) { return v.real(); })});
        if (energy.imag() != 0)
            columns.push_back({name + "_im", each(values, [](auto v) { return v.imag(); })});
    };
    add("w", &decltype(wave)::w);
    add("f", &decltype(wave)::f);
    if (place.channel.node() > 0) add("psi", &decltype(wave)::psi);
    return columns;
}

std::string summary(const CouplingOptions& options, const Report& report,
                    const std::vector<double>& poles) {
    const nlohmann::json& results = report.results;
    const nlohmann::json& settings = report.settings;
    std::string text =
        fmt::format("{}: {} steps, order {}, weight {:.6g}, alpha {:.6g}\n", options.source.name(),
                    settings["steps"].get<std::size_t>(), settings["order"].get<double>(),
                    settings["weight"].get<double>(), settings["alpha"].get<double>());
    text +=
        fmt::format("Poles       {} in ln R* from {:.6g} to {:.6g}, and {} below\n", poles.size(),
                    settings["window"][0].get<double>(), settings["window"][1].get<double>(),
                    results["poles_below_window"].get<std::size_t>());
    if (!poles.empty()) {
        text += "  at ln R* ";
        for (std::size_t i = 0; i < std::min<std::size_t>(poles.size(), 7); ++i)
            text += fmt::format(" {:.6f}", poles[i]);
        text += poles.size() > 7 ? " ...\n" : "\n";
    }
    if (const auto period = log_period(poles))
        text += fmt::format("Log-period  {:.10g}\n", *period);
    const auto loss = lc_loss(poles);
    text += loss ? fmt::format("LCLoss      {:.4g}\n", *loss)
                 : "LCLoss      none: it needs three poles\n";
    text += fmt::format("Coverage    {:.4f}\n", results["coverage"].get<double>());
    for (std::size_t i = 0; i < options.at.size(); ++i) {
        text += fmt::format("H at ln R* = {}: {:.12g}\n", options.at[i],
                            results["coupling"][i].get<double>());
    }
    return text;
}

Report run(const CouplingOptions& options, const Common& common) {
    const ScoreOptions<> place = options.channel.score();
    const Potential<double> potential = options.source.potential();
    const Coupling h(potential, place.channel, place.alpha);
    const Window<double> window = chosen_window(options.window, h.window());
    std::vector<double> poles = h.log_poles();
    std::size_t below = h.poles_below_window();
    if (!options.window.empty()) {
        below += std::erase_if(poles, [&](double pole) { return pole < options.window[0]; });
        std::erase_if(poles, [&](double pole) { return pole > options.window[1]; });
    }
    const auto at = [&](double x) {
        numerics::require(std::abs(x) <= 700,
                          "--at: ln R* must lie within the limit of +-700, not ", x);
        return h(std::exp(x));
    };

    Report report{options.channel.json(),
                  {{"log_poles", poles},
                   {"poles_below_window", below},
                   {"log_period", or_null(log_period(poles))},
                   {"lc_loss", or_null(lc_loss(poles))},
                   {"coverage", coverage(poles, window)},
                   {"coupling", each(options.at, at)}}};
    report.reading = options.source.pair.reading();
    report.settings.erase("poles");
    report.settings.update(options.source.json());
    report.settings.update({{"steps", potential.size()},
                            {"window", {window.lower, window.upper}},
                            {"at", options.at}});
    report.summary = summary(options, report, poles);
    if (!options.out.empty() || !options.wavefunction.empty()) {
        const std::vector<io::Column> curve = support::coupling_curve(h, window, poles.size());
        report.add_table(options.out, curve);
        if (!options.wavefunction.empty())
            report.add_table(options.wavefunction,
                             wavefunction_columns(options, potential, curve.front().values));
    }
    if (!common.plot.empty()) {
        report.plot = support::coupling_plot(h, window, poles);
        report.plot->script.insert(
            0, "set title " + support::literal(options.source.name()) + " noenhanced\n");
    }
    return report;
}

}  // namespace

void add_coupling(CLI::App& app) {
    const auto options = std::make_shared<CouplingOptions>();
    CLI::App& command = add_command(
        app, "coupling", "The coupling H(R*, alpha) of one potential, its poles and LCLoss",
        "coupling potential.csv --alpha pi/3 --at=-5,-2 --plot coupling.png",
        [=](const Common& common) { return run(*options, common); });
    options->source.add_to(command);
    options->channel.add_to(command);
    add_list(command, "--at", options->at, "Values of ln R* at which to give H, as --at=X,Y,...");
    add_list(command, "--window", options->window,
             "Use only the poles in this range of ln R*, as --window=LOW,HIGH");
    add_output(command, "--out", options->out, "Write H over the window as CSV");
    auto* wave = add_output(command, "--wavefunction", options->wavefunction,
                            "Write w, f and psi over the window as CSV");
    add_list(command, "--energy", options->energy,
             "Their energy RE[,IM], in the units of the potential (0)")
        ->needs(wave);
}

}  // namespace cli
