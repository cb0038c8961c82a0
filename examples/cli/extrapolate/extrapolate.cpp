#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <threebody/io/basis_table.hpp>

#include "cli/command.hpp"
#include "support/cluster.hpp"
#include "support/extrapolation_plot.hpp"

namespace cli {

using namespace threebody;
using extrapolate::BasisTable;
using extrapolate::Observable;
using support::Method;
using support::MethodResult;

namespace {

constexpr std::size_t paper_isu_networks = 200'000;
constexpr std::size_t max_tuda_networks = 4000;  // more would overfill the header of their file

/// In the order of support::Method.
constexpr std::array method_names{"recommended", "isu",      "tuda",
                                  "exponential", "infrared", "crossing"};

struct ExtrapolateOptions {
    std::string file;
    std::string observable = "energy";
    io::Dialect dialect;
    std::vector<std::string> columns;
    std::string method = "all";
    int least_nmax = 0;
    int nmax = BasisTable::max_nmax;
    std::vector<double> hw;
    std::optional<std::size_t> networks;
    support::ExtrapolationSettings settings;
    std::vector<std::string> training;
    std::vector<double> limits;
    std::string out;

    [[nodiscard]] bool all() const { return method == "all"; }

    [[nodiscard]] Method chosen() const {
        return all() ? Method::recommended
                     : static_cast<Method>(std::ranges::find(method_names, method) -
                                           method_names.begin());
    }

    [[nodiscard]] extrapolate::Selection window() const {
        numerics::require(hw.empty() || (hw.size() == 2 && hw[0] <= hw[1]),
                          "--hw: give the least and the greatest frequency, as in 12,28");
        return hw.empty() ? extrapolate::Selection{least_nmax, nmax}
                          : extrapolate::Selection{least_nmax, nmax, hw[0], hw[1]};
    }

    /// The root reads for all, since only it has the standard input.
    [[nodiscard]] io::BasisFile read(const std::string& path, const io::Dialect& form) const {
        const std::string text =
            support::cluster::from_root([&] { return io::Table::text_of(path); });
        return io::basis_table(
            {text, io::Table::name_of(path), form},
            {observable == "energy" ? Observable::energy : Observable::radius, columns});
    }
};

support::ExtrapolationSettings settings_of(const ExtrapolateOptions& options) {
    support::ExtrapolationSettings settings = options.settings;
    if (options.chosen() == Method::tuda) {
        numerics::require(options.networks <= max_tuda_networks,
                          "--networks: TUDa takes at most the limit of ", max_tuda_networks);
        settings.networks.tuda_networks =
            options.networks.value_or(settings.networks.tuda_networks);
    } else {
        settings.isu_networks =
            options.all() ? options.networks : options.networks.value_or(paper_isu_networks);
    }
    if (!options.hw.empty()) settings.isu_window = options.window();
    numerics::require(!settings.protons || *settings.protons + *settings.neutrons >= 2,
                      "--protons and --neutrons: a nucleus has at least two nucleons");
    numerics::require(options.training.size() == options.limits.size(),
                      "--limits: give one for each of the ", options.training.size(),
                      " training tables");
    const io::Dialect all_lines{options.dialect.delimiter, options.dialect.decimal,
                                options.dialect.header};
    for (std::size_t i = 0; i < options.training.size(); ++i)
        settings.networks.own_tables.push_back(
            {options.read(options.training[i], all_lines).table, options.limits[i]});
    return settings;
}

nlohmann::json settings_json(const ExtrapolateOptions& options,
                             const support::ExtrapolationSettings& settings) {
    const auto given = [](const auto& value) {
        return value ? nlohmann::json(*value) : nlohmann::json();
    };
    return {{"file", options.file},
            {"observable", options.observable},
            {"columns", options.columns},
            {"method", options.method},
            {"nmin", options.least_nmax},
            {"nmax", options.nmax},
            {"hw", options.hw},
            {"isu_networks", given(settings.isu_networks)},
            {"paper_cuts", settings.paper_cuts},
            {"seed", settings.seed},
            {"protons", given(settings.protons)},
            {"neutrons", given(settings.neutrons)},
            {"least_cutoff", settings.least_cutoff},
            {"training", settings.networks.json()}};
}

/// The value to the second digit of its error, then the errors and the remark.
std::string line_of(const char* name, const MethodResult& finding) {
    std::string value = "-";
    std::string errors;
    if (const auto& estimate = finding.estimate; estimate && estimate->interval) {
        const auto [lower, upper] = *estimate->interval;
        const int digits =
            static_cast<int>(std::clamp(2 - std::ceil(std::log10((upper - lower) / 2)), 0.0, 8.0));
        value = fmt::format("{:.{}f}", estimate->value, digits);
        errors = fmt::format("-{0:.{2}f} +{1:.{2}f}", estimate->value - lower,
                             upper - estimate->value, digits);
    } else if (estimate) {
        value = fmt::format("{:.5g}", estimate->value);
    }
    return fmt::format("{:<12} {:<10} {:<18} {}\n", name, value, errors, finding.remark);
}

void add_finding(Report& report, Method method, const MethodResult& finding) {
    const char* const name = method_names.at(static_cast<std::size_t>(method));
    nlohmann::json& json = report.results["methods"][name] =
        support::estimate_json(finding.estimate);
    json.update(finding.details);
    json[finding.estimate ? "remark" : "reason"] = finding.remark;
    report.summary += line_of(name, finding);
}

Report run(const ExtrapolateOptions& options, const Common& common) {
    const io::BasisFile file = options.read(options.file, options.dialect);
    const BasisTable table = file.table.select(options.window());
    const support::ExtrapolationSettings settings = settings_of(options);
    support::Extrapolator extrapolator(settings);

    const Method method = options.chosen();
    const std::size_t past = common.plot.empty() && options.out.empty() ? 1 : 5;
    const std::vector<MethodResult> history = extrapolator.history(method, table, past);
    const MethodResult& last = history.back();
    support::cluster::on_root([&] {
        numerics::require(last.applicable, options.file, ": there is no ",
                          method_names.at(static_cast<std::size_t>(method)),
                          " value: ", last.remark);
    });

    Report report{settings_json(options, settings), support::estimate_json(last.estimate)};
    report.reading = file.reading;
    report.add_table(options.out, support::estimate_columns(history));
    report.results.update(
        {{"points", table.points().size()}, {"missing", file.missing}, {"nmax", last.nmax}});
    report.summary = fmt::format("{} points up to Nmax {}", table.points().size(), last.nmax);
    if (file.missing > 0) report.summary += fmt::format("; missing cells: {}", file.missing);
    if (table.observable() == Observable::energy) {
        report.results["variational_bound"] = table.lowest();
        report.summary += fmt::format("; the variational bound is {:.8g}", table.lowest());
    }
    report.summary += fmt::format("\n{:<12} {:<10} 68%\n", "", options.observable);
    add_finding(report, method, last);
    for (std::size_t i = 1; options.all() && i < method_names.size(); ++i)
        add_finding(report, static_cast<Method>(i),
                    extrapolator.apply(static_cast<Method>(i), table));
    if (!last.estimate) report.failure = "the method gave no value: " + last.remark;
    if (!common.plot.empty()) {
        support::ExtrapolationRow row{table, options.all() ? "tuda" : options.method, history};
        if (options.all())
            row.recommended =
                std::exchange(row.findings, extrapolator.history(Method::tuda, table, past));
        report.plot = support::extrapolation_plot({row});
    }
    return report;
}

void add_table_options(CLI::App& command, ExtrapolateOptions& options) {
    add_input(command, "FILE", options.file,
              "A table of Nmax, hw (MeV) and energy (MeV) or radius (fm); - is standard input")
        ->required();
    command.add_option("--observable", options.observable, "What to extrapolate")
        ->check(CLI::IsMember({"energy", "radius"}));
    add_dialect_options(command, options.dialect);
    add_list(command, "--columns", options.columns,
             "Those of Nmax, hw and the value, by name or number");
    command.add_option("--nmin", options.least_nmax, "The least Nmax to use")
        ->transform(whole_number(0, BasisTable::max_nmax));
    command.add_option("--nmax", options.nmax, "The greatest Nmax to use")
        ->transform(whole_number(0, BasisTable::max_nmax));
    add_list(command, "--hw", options.hw,
             "The least and the greatest hw to use (all; for ISU 10,30)");
    auto* protons =
        command
            .add_option("--protons", options.settings.protons,
                        "Of the nucleus: infrared needs it, and the recommended value gains by it")
            ->transform(whole_number(0, 40));
    auto* neutrons = command.add_option("--neutrons", options.settings.neutrons, "Likewise")
                         ->transform(whole_number(0, 40))
                         ->needs(protons);
    protons->needs(neutrons);
}

void add_network_options(CLI::App& command, ExtrapolateOptions& options) {
    support::NetworkSettings& networks = options.settings.networks;
    CLI::App& group = *command.add_option_group("Training on first use");
    group.option_defaults()->always_capture_default();
    reads(add_list(group, "--training", options.training, "Your own tables for TUDa to learn from"),
          split_list);
    add_list(group, "--limits", options.limits, "Their converged values");
    group
        .add_option("--interactions", networks.interactions,
                    "Random forces for our training tables")
        ->transform(whole_number(48, 100'000));
    group.add_option("--tuda-networks", networks.tuda_networks, "Size of the TUDa ensemble")
        ->transform(whole_number(1, max_tuda_networks));
    group.add_option("--draws", networks.draws, "Examples that each TUDa network sees")
        ->transform(whole_number(1000, 100'000'000));
    add_seed_option(group, networks.seed, "--training-seed");
}

}  // namespace

void add_extrapolate(CLI::App& app) {
    const auto options = std::make_shared<ExtrapolateOptions>();
    CLI::App& command = add_command(
        app, "extrapolate",
        "The converged energy or radius from an oscillator basis, with an error",
        "extrapolate table.csv --protons 3 --neutrons 3 --plot table.png",
        [=](const Common& common) { return run(*options, common); }, Ranks::all);
    add_table_options(command, *options);
    std::vector<std::string> methods{"all"};
    methods.insert(methods.end(), method_names.begin(), method_names.end());
    command
        .add_option("--method", options->method, "One method, or all with the recommended value")
        ->check(CLI::IsMember(methods));
    command
        .add_option("--networks", options->networks,
                    "ISU networks (200000 alone, up to 3000 among all), or those of --method tuda")
        ->transform(whole_number(1, 1'000'000'000));
    command.add_flag("--paper-cuts", options->settings.paper_cuts,
                     "Keep ISU networks that do not settle");
    command
        .add_option("--least-cutoff", options->settings.least_cutoff,
                    "Of the naive infrared fit, in MeV")
        ->transform(positive_number());
    add_seed_option(command, options->settings.seed);
    add_output(command, "--out", options->out,
               "Write the result at each of the last five Nmax as CSV");
    add_network_options(command, *options);
}

}  // namespace cli
