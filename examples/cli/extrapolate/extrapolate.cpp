#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <threebody/extrapolate/extrapolation.hpp>
#include <threebody/io/basis_table.hpp>

#include "cli/command.hpp"
#include "cli/extrapolate/method_report.hpp"
#include "support/cluster.hpp"
#include "support/extrapolation_callbacks.hpp"
#include "support/extrapolation_plot.hpp"

namespace cli {

using namespace threebody;
using extrapolate::BasisTable;
using extrapolate::Extrapolation;
using extrapolate::ExtrapolationOptions;
using extrapolate::Method;
using extrapolate::Observable;

namespace {

constexpr std::size_t plotted_nmax = 5;
constexpr std::size_t paper_isu_networks = 200'000;
constexpr std::size_t max_tuda_networks = 4000;  // more would overfill the header of their file

struct ExtrapolateArguments {
    std::string file;
    std::string observable = "energy";
    io::Dialect dialect;
    std::vector<std::string> columns;
    std::string method = "all";
    int least_nmax = 0;
    int nmax = BasisTable::max_nmax;
    std::vector<double> hw;
    std::optional<std::size_t> networks;
    std::optional<int> protons;
    std::optional<int> neutrons;
    ExtrapolationOptions settings;  ///< those that an option sets directly
    std::vector<std::string> training;
    std::vector<double> limits;
    std::string out;

    [[nodiscard]] bool all() const { return method == "all"; }

    [[nodiscard]] Method chosen() const {
        for (const Method known : extrapolate::all_methods) {
            if (method == name_of(known)) return known;
        }
        return Method::recommended;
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

ExtrapolationOptions settings_of(const ExtrapolateArguments& options) {
    ExtrapolationOptions settings = options.settings;
    if (options.chosen() == Method::tuda) {
        numerics::require(options.networks <= max_tuda_networks,
                          "--networks: TUDa takes at most the limit of ", max_tuda_networks);
        settings.training.tuda_networks =
            options.networks.value_or(settings.training.tuda_networks);
    } else {
        settings.isu_networks =
            options.all() ? options.networks : options.networks.value_or(paper_isu_networks);
    }
    if (!options.hw.empty()) settings.isu_window = options.window();
    if (options.protons && options.neutrons) {
        numerics::require(*options.protons + *options.neutrons >= 2,
                          "--protons and --neutrons: a nucleus has at least two nucleons");
        settings.nucleus = extrapolate::Nucleus{*options.protons, *options.neutrons};
    }
    numerics::require(options.training.size() == options.limits.size(),
                      "--limits: give one for each of the ", options.training.size(),
                      " training tables");
    const io::Dialect all_lines{options.dialect.delimiter, options.dialect.decimal,
                                options.dialect.header};
    for (std::size_t i = 0; i < options.training.size(); ++i)
        settings.training.own_tables.push_back(
            {options.read(options.training[i], all_lines).table, options.limits[i]});
    return settings;
}

nlohmann::json settings_json(const ExtrapolateArguments& options,
                             const ExtrapolationOptions& settings) {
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
            {"protons", given(options.protons)},
            {"neutrons", given(options.neutrons)},
            {"least_cutoff", settings.least_cutoff},
            {"training", support::training_json(settings.training)}};
}

/// All ranks share ISU, and the root alone does the other methods.
extrapolate::Extrapolator extrapolator_for(std::set<Method> methods,
                                           ExtrapolationOptions settings) {
    if (!support::cluster::is_root())
        std::erase_if(methods, [](Method method) { return method != Method::isu; });
    settings.methods = methods;
    return extrapolate::Extrapolator(settings, support::extrapolation_callbacks());
}

Report run(const ExtrapolateArguments& options, const Common& common) {
    const io::BasisFile file = options.read(options.file, options.dialect);
    const BasisTable table = file.table.select(options.window());
    const ExtrapolationOptions settings = settings_of(options);

    // The chosen method comes first, so that a table that does not suit it is refused at once.
    const Method method = options.chosen();
    const Method plotted = options.all() && !common.plot.empty() ? Method::tuda : method;
    const std::vector<Extrapolation> history =
        extrapolator_for({method, plotted}, settings)
            .by_nmax(table, common.plot.empty() && options.out.empty() ? 1 : plotted_nmax);
    const extrapolate::MethodResult& result = history.back()[method];
    const std::string remark = method_report(history.back(), method, table.observable()).remark;
    support::cluster::on_root([&] {
        numerics::require(result.obstacle == extrapolate::Obstacle::none, options.file,
                          ": there is no ", name_of(method), " value: ", remark);
    });
    const std::set<Method> reported = options.all() ? settings.methods : std::set{method};
    const Extrapolation found =
        options.all() ? extrapolator_for(reported, settings)(table) : history.back();

    Report report{settings_json(options, settings), estimate_json(result)};
    report.reading = file.reading;
    report.add_table(options.out, support::estimate_columns(history, method));
    report.results.update(
        {{"points", table.points().size()}, {"missing", file.missing}, {"nmax", found.nmax}});
    report.summary = fmt::format("{} points up to Nmax {}", table.points().size(), found.nmax);
    if (file.missing > 0) report.summary += fmt::format("; missing cells: {}", file.missing);
    if (table.observable() == Observable::energy) {
        report.results["variational_bound"] = table.lowest();
        report.summary += fmt::format("; the variational bound is {:.8g}", table.lowest());
    }
    report.summary += fmt::format("\n{:<12} {:<10} 68%\n", "", options.observable);
    for (const Method one : reported) {
        const MethodReport part = method_report(found, one, table.observable());
        report.results["methods"][name_of(one)] = part.json;
        report.summary += part.line;
    }
    if (!result.converged()) report.failure = "the method gave no value: " + remark;
    if (!common.plot.empty())
        report.plot = support::extrapolation_plot(
            {{table, history, plotted, name_of(plotted), options.all()}});
    return report;
}

void add_table_options(CLI::App& command, ExtrapolateArguments& options) {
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
            .add_option("--protons", options.protons,
                        "Of the nucleus: infrared needs it, and the recommended value gains by it")
            ->transform(whole_number(0, extrapolate::Nucleus::max_nucleons));
    auto* neutrons = command.add_option("--neutrons", options.neutrons, "Likewise")
                         ->transform(whole_number(0, extrapolate::Nucleus::max_nucleons))
                         ->needs(protons);
    protons->needs(neutrons);
}

void add_network_options(CLI::App& command, ExtrapolateArguments& options) {
    extrapolate::TrainingOptions& training = options.settings.training;
    CLI::App& group = *command.add_option_group("Training on first use");
    group.option_defaults()->always_capture_default();
    reads(add_list(group, "--training", options.training, "Your own tables for TUDa to learn from"),
          split_list);
    add_list(group, "--limits", options.limits, "Their converged values");
    group
        .add_option("--interactions", training.interactions,
                    "Random forces for our training tables")
        ->transform(whole_number(48, 100'000));
    group.add_option("--tuda-networks", training.tuda_networks, "Size of the TUDa ensemble")
        ->transform(whole_number(1, max_tuda_networks));
    group.add_option("--draws", training.draws, "Examples that each TUDa network sees")
        ->transform(whole_number(1000, 100'000'000));
    add_seed_option(group, training.seed, "--training-seed");
}

}  // namespace

void add_extrapolate(CLI::App& app) {
    const auto options = std::make_shared<ExtrapolateArguments>();
    CLI::App& command = add_command(
        app, "extrapolate",
        "The converged energy or radius from an oscillator basis, with an error",
        "extrapolate table.csv --protons 3 --neutrons 3 --plot table.png",
        [=](const Common& common) { return run(*options, common); }, Ranks::all);
    add_table_options(command, *options);
    std::vector<std::string> methods{"all"};
    for (const Method method : extrapolate::all_methods) methods.emplace_back(name_of(method));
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
