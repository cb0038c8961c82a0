#include "cli/spectral/detect_report.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cli/spectral/common.hpp"
#include "support/flow_charts.hpp"
#include "support/number_lists.hpp"

namespace cli {

using namespace threebody::spectral;
using nlohmann::json;
using support::each;

namespace {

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

json range_json(const Diagnostic& band) {
    return {{"value", band.value}, {"low", band.low}, {"high", band.high}};
}

support::Plot dimension_ranges_panel(const Diagnostics& diagnostics) {
    support::Plot plot;
    const auto& rows = diagnostics.dimensions;
    std::vector<support::Column> columns{{"x", each(rows, &DimensionDiagnostics::scale)}};
    for (const auto& [name, member] : {std::pair{"u2", &DimensionDiagnostics::mass},
                                       std::pair{"u4", &DimensionDiagnostics::quartic}}) {
        for (const auto& [suffix, part] : {std::pair{"", &Diagnostic::value},
                                           {"_low", &Diagnostic::low},
                                           {"_high", &Diagnostic::high}}) {
            columns.push_back({std::string(name) + suffix,
                               each(rows, [&](const auto& row) { return row.*member.*part; })});
        }
    }
    plot.data.push_back({"bands", columns});
    plot.script += fmt::format("set xtics {:.0e}\n", diagnostics.scales.start / 3);
    plot.script += R"(set title 'Canonical dimensions, and their range for noise'
set xlabel 'scale k^2'; set ylabel 'dimension'; set xrange [0:*]; set yrange [-1<*:*<3]; set key bottom left
plot for [i=1:2] bands using 'x':(column('u'.(2*i).'_low')):(column('u'.(2*i).'_high')) with filledcurves lt i fill transparent solid 0.2 noborder, \
for [i=1:2] bands using 'x':(column('u'.(2*i))) with lines lt i title 'u_'.(2*i)
)";
    return plot;
}

}  // namespace

void add_verdict(Report& report, const Detection& found, std::size_t samples, double level) {
    const SampleSpectrum& spectrum = found.spectrum;
    std::vector<std::size_t> constant = found.constant_columns;
    for (std::size_t& column : constant) ++column;
    report.results = {
        {"signal", found.signal},
        {"p_value", found.p_value},
        {"john", {{"statistic", found.john.statistic}, {"p_value", found.john.p_value}}},
        {"largest_eigenvalue",
         {{"value", spectrum.eigenvalues().front()},
          {"statistic", found.largest.statistic},
          {"p_value", found.largest.p_value}}},
        {"calibration", found.permutations > 0 ? "permutation" : "white Gaussian noise"},
        {"permutations", found.permutations},
        {"samples", samples},
        {"variables", spectrum.variables()},
        {"ratio", spectrum.ratio()},
        {"noise_variance", found.noise_variance},
        {"edge", found.edge},
        {"threshold", found.threshold},
        {"outliers", found.outliers},
        {"constant_columns", constant},
        {"diagnostics", nullptr}};
    report.summary = verdict(found, samples, level);
}

void add_diagnostics(Report& report, const Diagnostics& found, const DiagnosticOptions& options) {
    json curves = json::array();
    for (const auto& [scale, mass, quartic] : found.dimensions)
        curves.push_back({{"scale", scale}, {"u2", range_json(mass)}, {"u4", range_json(quartic)}});
    report.results["diagnostics"] = {{"start", found.scales.start},
                                     {"end", found.scales.end},
                                     {"field_unit", or_null(found.scales.field_unit)},
                                     {"box", box_json(options.box)},
                                     {"region_share", range_json(found.region)},
                                     {"dimensions", curves}};
    const auto line = [](const std::string& label, const Diagnostic& band) {
        return fmt::format("  {:<26}{:<9.3f}noise {:.3f} to {:.3f}\n", label, band.value, band.low,
                           band.high);
    };
    const DimensionDiagnostics& middle = found.dimensions[found.dimensions.size() / 2];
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

support::Plot detection_picture(const Detection& found,
                                const std::optional<Diagnostics>& diagnostics) {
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
    if (diagnostics) append(plot, dimension_ranges_panel(*diagnostics));
    plot.script += "unset multiplot";
    return plot;
}

}  // namespace cli
