#include <algorithm>
#include <memory>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <threebody/spectral/detect.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "cli/spectral/spectrum_options.hpp"
#include "support/flow_charts.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody::spectral;
using nlohmann::json;
using support::each;

namespace {

struct DetectCommand {
    support::SpectrumFile file;
    DetectOptions test;
    bool all_permutations = false;
    DiagnosticOptions diagnostics;
    std::string out;
};

Detection test_file(const DetectCommand& options, support::Observations& input) {
    if (input.kind != "data") {
        numerics::require(options.file.samples > 0, options.file.name, " is read as ",
                          input.kind == "covariance" ? "a covariance matrix" : "eigenvalues",
                          ", so give the number of --samples");
        input.notes.emplace_back(
            "without the data matrix the noise is taken as white and Gaussian, so heavy tails and "
            "unequal variances count as signal");
        const SampleSpectrum spectrum = support::sample_spectrum(input, options.file);
        if (spectrum.eigenvalues().back() == 0)
            input.notes.emplace_back(
                "so do the zero eigenvalues of constant or dependent variables");
        return detect(spectrum, options.test.level);
    }
    DetectOptions test = options.test;
    test.stop_early = !options.all_permutations;
    support::ProgressBar bar("Permuting");
    Detection found = detect(input.data, test, [&](double share) { bar.update(share); });
    std::vector<std::size_t>& constant = found.constant_columns;
    for (std::size_t& column : constant) column = input.columns[column] + 1;
    if (!constant.empty()) {
        input.notes.push_back(fmt::format(
            "constant columns are left out: {}{}",
            fmt::join(std::span(constant).first(std::min<std::size_t>(constant.size(), 10)), ", "),
            constant.size() > 10 ? fmt::format(" and {} more", constant.size() - 10) : ""));
    }
    return found;
}

std::string verdict(const Detection& found, std::size_t samples, double level) {
    const SampleSpectrum& spectrum = found.spectrum;
    return fmt::format("{} at the {:g}% level: p = {:.3g}\n", found.signal ? "Signal" : "No signal",
                       100 * level, found.p_value) +
           fmt::format("{} samples of {} variables, K = {:.4g}; calibrated by {}\n", samples,
                       spectrum.variables(), spectrum.ratio(),
                       found.permutations > 0 ? fmt::format("{} permutations", found.permutations)
                                              : "the laws of white noise") +
           fmt::format("John's test         p = {:<9.3g} z = {:.3g}\n", found.john.p_value,
                       found.john.statistic) +
           fmt::format("Largest eigenvalue  p = {:<9.3g} value {:.5g}\n", found.largest.p_value,
                       spectrum.eigenvalues().front()) +
           fmt::format("Noise variance      {:.5g}, with its edge at {:.5g}\n",
                       found.noise_variance, found.edge) +
           fmt::format(
               "Outliers            {} above {:.5g}{}\n", found.outliers, found.threshold,
               found.signal && found.outliers == 0 ? "; the signal is inside the bulk" : "");
}

json banded(const Banded& band) {
    return {{"value", band.value}, {"low", band.low}, {"high", band.high}};
}

void add_diagnostics(Report& report, const Diagnostics& found, const DiagnosticOptions& options) {
    json curves = json::array();
    for (const auto& [scale, mass, quartic] : found.dimensions)
        curves.push_back({{"scale", scale}, {"u2", banded(mass)}, {"u4", banded(quartic)}});
    report.results["diagnostics"] = {{"start", found.scales.start},
                                     {"end", found.scales.end},
                                     {"field_unit", or_null(found.scales.field_unit)},
                                     {"box", box_json(options.box)},
                                     {"region_share", banded(found.region)},
                                     {"dimensions", curves}};
    const auto line = [](const std::string& label, const Banded& band) {
        return fmt::format("  {:<26}{:<9.3f}noise {:.3f} to {:.3f}\n", label, band.value, band.low,
                           band.high);
    };
    const DimensionBands& middle = found.dimensions[found.dimensions.size() / 2];
    report.summary +=
        fmt::format(
            "RG diagnostics, which have no part in the verdict, beside {} draws of Gaussian "
            "noise:\n",
            options.draws) +
        line("share of the box in R0", found.region) +
        line(fmt::format("dim u2 at k^2 = {:.3g}", middle.scale), middle.mass) +
        line(fmt::format("dim u4 at k^2 = {:.3g}", middle.scale), middle.quartic) +
        fmt::format(
            "  Momenta from the largest eigenvalue, none dropped; smoothing {:g}. Sextic "
            "symmetric\n"
            "  flow on the counted spectrum from k^2 = {:.4g} to {:.4g}, in the units of the noise "
            "law,\n  from the box {}.\n",
            options.estimate.smoothing, found.scales.start, found.scales.end,
            box_text(options.box));
}

support::Plot picture(const Detection& found, const std::optional<Diagnostics>& diagnostics) {
    const std::vector<double>& values = found.spectrum.eigenvalues();
    const double variance =
        found.noise_variance > 0 ? found.noise_variance : found.spectrum.mean_variance();
    const MarchenkoPastur law(found.spectrum.ratio(), variance);
    support::Plot plot{
        diagnostics ? 1900 : 1300,
        600,
        fmt::format("set multiplot layout 1,{}\nset title '{}, p = {:.2g}'\n", diagnostics ? 3 : 2,
                    found.signal ? "Signal" : "No signal", found.p_value),
        {{"ranked", {{"rank", support::numbered(values.size())}, {"lambda", values}}}}};
    append(plot, support::spectrum_panel("spectrum", values, law, 1.5 * law.top()));
    plot.script += fmt::format(
        "set title 'Outliers: {}'; set xlabel 'rank'; set ylabel 'eigenvalue λ'; set yrange [*:*]\n"
        "set xrange [0.5:{}]\nplot ranked using 'rank':'lambda' lt 1 ps 0.7, {:.9e} lt 2 title "
        "'edge', "
        "{:.9e} lt 7 dt 2 title 'threshold'\n",
        found.outliers, std::min(values.size(), 2 * found.outliers + 20) + 1, found.edge,
        found.threshold);
    if (diagnostics) {
        const auto& rows = diagnostics->dimensions;
        std::vector<support::Column> columns{{"x", each(rows, &DimensionBands::scale)}};
        for (const auto& [name, member] :
             {std::pair{"u2", &DimensionBands::mass}, std::pair{"u4", &DimensionBands::quartic}}) {
            for (const auto& [suffix, part] : {std::pair{"", &Banded::value},
                                               {"_low", &Banded::low},
                                               {"_high", &Banded::high}}) {
                columns.push_back({std::string(name) + suffix,
                                   each(rows, [&](const auto& row) { return row.*member.*part; })});
            }
        }
        plot.data.push_back({"bands", columns});
        plot.script += fmt::format("set xtics {:.0e}\n", diagnostics->scales.start / 3);
        plot.script += R"(set title 'Canonical dimensions, and their range for noise'
set xlabel 'scale k^2'; set ylabel 'dimension'; set xrange [0:*]; set yrange [-1<*:*<3]; set key bottom left
plot for [i=1:2] bands using 'x':(column('u'.(2*i).'_low')):(column('u'.(2*i).'_high')) with filledcurves lt i fill transparent solid 0.2 noborder, \
for [i=1:2] bands using 'x':(column('u'.(2*i))) with lines lt i title 'u_'.(2*i)
)";
    }
    plot.script += "unset multiplot";
    return plot;
}

Report run(DetectCommand options, const Common& common) {
    numerics::require(options.test.level < 1, "--level is a chance, such as 0.05");
    support::Observations input = support::read_observations(options.file);
    const Detection found = test_file(options, input);
    const SampleSpectrum& spectrum = found.spectrum;
    const bool permuted = found.permutations > 0;
    const std::size_t samples = permuted ? spectrum.degrees() + 1 : options.file.samples;

    Report report{spectrum_settings(options.file, input.kind),
                  {{"signal", found.signal},
                   {"p_value", found.p_value},
                   {"john", {{"statistic", found.john.statistic}, {"p_value", found.john.p_value}}},
                   {"largest_eigenvalue",
                    {{"value", spectrum.eigenvalues().front()},
                     {"statistic", found.largest.statistic},
                     {"p_value", found.largest.p_value}}},
                   {"calibration", permuted ? "permutation" : "white Gaussian noise"},
                   {"permutations", found.permutations},
                   {"samples", samples},
                   {"variables", spectrum.variables()},
                   {"ratio", spectrum.ratio()},
                   {"noise_variance", found.noise_variance},
                   {"edge", found.edge},
                   {"threshold", found.threshold},
                   {"outliers", found.outliers},
                   {"constant_columns", found.constant_columns},
                   {"diagnostics", nullptr}},
                  verdict(found, samples, options.test.level)};
    report.settings.update({{"level", options.test.level},
                            {"seed", options.test.seed},
                            {"permutations", permuted ? options.test.most_permutations() : 0},
                            {"all_permutations", options.all_permutations},
                            {"draws", options.diagnostics.draws},
                            {"smoothing", options.diagnostics.estimate.smoothing}});

    std::optional<Diagnostics> diagnostics;
    if (options.diagnostics.draws > 0) {
        options.diagnostics.seed = options.test.seed;
        support::ProgressBar bar("Noise bands");
        diagnostics =
            diagnose(spectrum, options.diagnostics, [&](double done) { bar.update(done); });
        if (diagnostics) {
            add_diagnostics(report, *diagnostics, options.diagnostics);
        } else {
            input.notes.emplace_back("this spectrum is too small for RG diagnostics");
        }
    }
    report.reading = input.reading;
    add_notes(report, input.notes);
    report.add_table(options.out, {{"eigenvalue", spectrum.eigenvalues()}});
    if (!common.plot.empty()) report.plot = picture(found, diagnostics);
    return report;
}

}  // namespace

void add_detect(CLI::App& app) {
    const auto options = std::make_shared<DetectCommand>();
    CLI::App& command =
        add_command(app, "detect", "Whether a data matrix holds a signal, or only noise",
                    "detect data.csv --level 0.01 --plot spectrum.png",
                    [=](const Common& common) { return run(*options, common); });
    add_spectrum_file(command, options->file)->required();
    command.add_option("--level", options->test.level, "The chance of a false alarm")
        ->transform(positive_number());
    command
        .add_option("--permutations", options->test.permutations,
                    "At most so many (5 / level - 1, and at least 199)")
        ->transform(whole_number(1, threebody::spectral::limits::permutations))
        ->default_str("");
    command.add_flag("--all-permutations", options->all_permutations,
                     "Go on when the verdict is certain, for finer p-values");
    command
        .add_option("--draws", options->diagnostics.draws,
                    "Draws of noise for the RG diagnostics; 0 skips them")
        ->transform(whole_number(0, 100'000));
    command
        .add_option("--smoothing", options->diagnostics.estimate.smoothing,
                    "Of the density behind their dimensions")
        ->transform(positive_number());
    add_seed_option(command, options->test.seed);
    add_output(command, "--out", options->out, "Write the eigenvalues as CSV");
}

}  // namespace cli
