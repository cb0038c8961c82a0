#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <threebody/spectral/analysis.hpp>

#include "cli/spectral/common.hpp"
#include "cli/spectral/flow_report.hpp"
#include "support/flow_charts.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody::spectral;
using nlohmann::json;
using numerics::require;

namespace {

struct FlowCommand {
    SpectrumInput input;
    std::optional<double> ratio;
    std::optional<double> dimension;
    SpikedModel noise;  ///< but for its ratio

    AnalysisOptions analysis;  ///< but for what the members below say
    std::string scheme = "symmetric";
    std::string truncation = "sextic";
    std::string kinematics = "scalar";
    std::vector<double> initial;
    std::vector<double> box;
    std::vector<std::size_t> cells;

    std::string out;
};

Box parse_box(const FlowCommand& options, const Model& model) {
    Box box = Box::usual(model);
    const std::array axes{&box.leading, &box.quartic, &box.sextic};
    require(options.box.empty() || options.box.size() == 4 || options.box.size() == 6,
            "--box needs LOW,HIGH for two or three couplings");
    require(options.cells.size() <= 3 && options.cells.size() != 1,
            "--cells needs a number for two or three couplings");
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (2 * i < options.box.size())
            *axes[i] = {options.box[2 * i], options.box[2 * i + 1], axes[i]->cells};
        if (i < options.cells.size()) axes[i]->cells = options.cells[i];
    }
    return box;
}

AnalysisOptions analysis_options(const FlowCommand& options) {
    AnalysisOptions analysis = options.analysis;
    if (options.input.options.samples > 0) analysis.samples = options.input.options.samples;
    Model& model = analysis.region.flow.model;
    if (options.scheme != "symmetric")
        model.scheme = options.scheme == "lpa" ? Scheme::lpa : Scheme::lpa_prime;
    if (options.truncation == "quartic") model.truncation = Truncation::quartic;
    if (options.kinematics == "isotropic") model.kinematics = Kinematics::isotropic;
    if (const std::vector<double>& u = options.initial; !u.empty()) {
        require(u.size() == 2 || u.size() == 3, "--initial needs two or three couplings");
        analysis.initial = {u[0], u[1], u.size() == 3 ? u[2] : 0};
    }
    analysis.box = parse_box(options, model);
    return analysis;
}

// Each of the next three gives the spectrum, and opens the report with what it is.

SpectrumSource power_law(double dimension, Report& report) {
    report.settings["dimension"] = dimension;
    report.summary = fmt::format("Power law in {:g} dimensions", dimension);
    return PowerLaw(dimension);
}

SpectrumSource spiked_model(SpikedModel model, double ratio, std::size_t samples, Report& report) {
    model.ratio = ratio;
    report.settings = {{"ratio", ratio}, {"variance", model.variance}, {"samples", samples}};
    report.summary =
        fmt::format("Marchenko-Pastur noise, K = {:g}, variance {:g}", ratio, model.variance);
    if (const auto [rank, strength] = model.signal; rank > 0) {
        report.settings.update({{"rank", rank}, {"strength", strength}, {"seed", model.seed}});
        report.summary +=
            fmt::format(", sampled with a signal of rank {} and strength {:g}", rank, strength);
    }
    return model;
}

SpectrumSource file_spectrum(const threebody::io::SpectrumFile& file, Report& report,
                             std::vector<std::string>& notes) {
    support::ProgressBar bar("Eigenvalues");
    SampleSpectrum sample = sample_spectrum(file, [&](double share) { bar.update(share); });
    if (file.kind == threebody::io::SpectrumKind::data) {
        if (const std::size_t constant = file.positions.size() - sample.variables(); constant > 0)
            notes.push_back(fmt::format("constant columns left out: {}", constant));
    } else if (!file.degrees) {
        notes.push_back(fmt::format("the spectrum suggests {} samples; give --samples if you know",
                                    sample.degrees() + 1));
    }
    report.results = {{"ratio", sample.ratio()},
                      {"variables", sample.variables()},
                      {"variance", sample.mean_variance()}};
    report.summary =
        fmt::format("{} variables, in the units of noise with K = {:.4g} and variance {:.5g}",
                    sample.variables(), sample.ratio(), sample.mean_variance());
    return sample;
}

json flow_settings(const FlowCommand& options, const FlowAnalysis& found) {
    const AnalysisOptions& analysis = options.analysis;
    return {{"scheme", options.scheme},
            {"truncation", options.truncation},
            {"kinematics", options.kinematics},
            {"running_regulator", analysis.region.flow.model.running_regulator},
            {"tolerance", analysis.region.flow.tolerance},
            {"smoothing", analysis.estimate.smoothing},
            {"drop", analysis.estimate.drop},
            {"start", found.scales.start},
            {"end", found.scales.end},
            {"field_unit", or_null(found.scales.field_unit)},
            {"initial", {found.initial.leading, found.initial.quartic, found.initial.sextic}},
            {"box", box_json(found.box)},
            {"least_mass", analysis.region.least_mass}};
}

Report run(const FlowCommand& options, const Common& common) {
    const AnalysisOptions analysis = analysis_options(options);
    const Scheme scheme = analysis.region.flow.model.scheme;
    Report report{json::object(), json::object()};
    std::optional<threebody::io::SpectrumFile> file;
    std::vector<std::string> notes;
    const SpectrumSource source = [&] {
        if (options.dimension) return power_law(*options.dimension, report);
        if (options.ratio)
            return spiked_model(options.noise, *options.ratio, analysis.samples, report);
        require(!options.input.name.empty(), "flow needs a FILE, --ratio or --dimension");
        file = options.input.read();
        report.settings = options.input.settings(*file);
        return file_spectrum(*file, report, notes);
    }();

    support::ProgressBar bar(analysis.threshold ? "Strengths" : "Flows");
    const FlowAnalysis found =
        analyse_flow(source, analysis, [&](double share) { bar.update(share); });

    report.settings.update(flow_settings(options, found));
    report.summary += fmt::format("\nScheme        {}, {}\n", options.scheme, options.truncation);
    add_analysis(report, found, scheme);
    add_notes(report, file ? &*file : nullptr, notes);
    if (!options.out.empty())
        report.add_table(options.out,
                         support::trajectory_curves(*found.spectrum, scheme, found.trajectory));
    if (!common.plot.empty()) report.plot = flow_picture(found, scheme);
    return report;
}

template <class Number>
CLI::Option* add_positive(CLI::App& command, const char* name, Number& value, const char* purpose) {
    return command.add_option(name, value, purpose)->transform(positive_number());
}

void add_source_options(CLI::App& command, FlowCommand& options) {
    CLI::Option* file = options.input.add_to(command);
    CLI::Option* ratio = add_positive(command, "--ratio", options.ratio,
                                      "Noise with K = variables / samples, of 2000 --samples")
                             ->excludes(file);
    add_positive(command, "--dimension", options.dimension,
                 "A power law: field theory in so many dimensions")
        ->excludes(file)
        ->excludes(ratio);
    add_positive(command, "--variance", options.noise.variance, "Of that noise")->needs(ratio);
    CLI::Option* rank = command
                            .add_option("--rank", options.noise.signal.rank,
                                        "Sample it, with a signal of this rank")
                            ->transform(whole_number(1, threebody::spectral::limits::side))
                            ->default_str("")
                            ->needs(ratio);
    command.add_option("--strength", options.noise.signal.strength, "1 is the BBP threshold")
        ->transform(finite_number())
        ->needs(rank);
    command
        .add_flag("--threshold", options.analysis.threshold,
                  "Find the strength that shrinks epsilon0")
        ->needs(rank);
    add_seed_option(command, options.noise.seed);
    add_positive(command, "--smoothing", options.analysis.estimate.smoothing,
                 "Of the density of a sampled spectrum");
    command
        .add_option("--drop", options.analysis.estimate.drop, "Leave out its largest eigenvalues")
        ->transform(whole_number(0, threebody::spectral::limits::entries));
}

void add_flow_options(CLI::App& command, FlowCommand& options) {
    const auto choice = [&](const char* name, std::string& value, const char* purpose,
                            const std::vector<std::string>& words) {
        command.add_option(name, value, purpose)->check(CLI::IsMember(words));
    };
    choice("--scheme", options.scheme, "Expand around M = 0, or around the minimum",
           {"symmetric", "lpa", "lpa-prime"});
    choice("--truncation", options.truncation, "The highest coupling", {"quartic", "sextic"});
    choice("--kinematics", options.kinematics, "Of eta in LPA'", {"scalar", "isotropic"});
    command.add_flag("--running-regulator", options.analysis.region.flow.model.running_regulator,
                     "Differentiate the regulator's Z in LPA'");
    add_positive(command, "--start", options.analysis.start,
                 "The first k^2 (Lambda0^2 of the noise law)");
    add_positive(command, "--end", options.analysis.end,
                 "The last k^2 (1 / samples, for unit variance)");
    add_positive(command, "--tolerance", options.analysis.region.flow.tolerance,
                 "Relative, for each step");
    add_list(command, "--initial", options.initial,
             "Barred u2 or kappa, u4 and u6, as --initial=A,B,C");
    add_list(command, "--box", options.box,
             "Their ranges for R0, as --box=LOW,HIGH,LOW,HIGH,LOW,HIGH");
    add_list(command, "--cells", options.cells, "Cells along each range (20,20,5)",
             whole_number(1, threebody::spectral::limits::cells));
    add_positive(command, "--least-mass", options.analysis.region.least_mass,
                 "The final barred u2 of a physical cell");
}

}  // namespace

void add_flow(CLI::App& app) {
    const auto options = std::make_shared<FlowCommand>();
    CLI::App& command = add_command(
        app, "flow", "Dimensions, RG flow and symmetric region of a covariance spectrum",
        "flow --ratio 0.75 --scheme lpa-prime --initial=30,0.01,1e-4 --plot flow.png",
        [=](const Common& common) { return run(*options, common); });
    add_source_options(command, *options);
    add_flow_options(command, *options);
    add_output(command, "--out", options->out, "Write the trajectory as CSV");
}

}  // namespace cli
