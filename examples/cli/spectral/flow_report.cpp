#include "cli/spectral/flow_report.hpp"

#include <cstddef>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "cli/spectral/common.hpp"
#include "support/flow_charts.hpp"
#include "support/number_lists.hpp"

namespace cli {

using namespace threebody::spectral;
using nlohmann::json;

namespace {

json couplings_json(const std::optional<Couplings>& u) {
    return u ? json{u->leading, u->quartic, u->sextic} : json();
}

std::string couplings_text(const std::optional<Couplings>& u) {
    return u ? fmt::format("({:.10g}, {:.10g}, {:.10g})", u->leading, u->quartic, u->sextic)
             : "undefined in a gap";
}

void add_lambda0(Report& report, const FlowAnalysis& found) {
    report.results["lambda0_squared"] = or_null(found.lambda0_squared);
    if (!found.lambda0_squared || !found.law) {
        report.summary += "Lambda0^2     none: the dimension of u8 keeps its sign\n";
        return;
    }
    report.summary +=
        fmt::format("Lambda0^2     {:.10g}, at the eigenvalue {:.10g}\n", *found.lambda0_squared,
                    found.law->eigenvalue(*found.lambda0_squared));
    const bool sampled = !found.spectrum->jumps().empty();
    if (sampled)
        report.results["smoothed_lambda0_squared"] = or_null(found.smoothed_lambda0_squared);
    if (found.smoothed_lambda0_squared) {
        report.summary +=
            fmt::format("              for the noise law; {:.4g} for the smoothed spectrum\n",
                        *found.smoothed_lambda0_squared);
    }
}

void add_dimensions(Report& report, const std::optional<Dimensions>& found) {
    json& entry = report.results["dimensions"];
    if (!found) return;
    report.summary += "Dimensions   ";
    for (int power = 2; power <= 10; power += 2) {
        entry[fmt::format("u{}", power)] = found->coupling(power);
        report.summary += fmt::format(" u{} {:.4f},", power, found->coupling(power));
    }
    report.summary += " at the start\n";
}

void add_fixed_point(Report& report, const std::optional<FixedPoint>& point, bool frozen) {
    json& entry = report.results["fixed_point"];
    if (!point) return;
    entry = {
        {"couplings", couplings_json(point->couplings)}, {"eta", point->eta}, {"nu", point->nu}};
    report.summary += fmt::format("Fixed point   {}{}\n              nu {:.10g}, eta {:.10g}\n",
                                  couplings_text(point->couplings),
                                  frozen ? ", frozen at the start" : "", point->nu, point->eta);
}

void add_trajectory(Report& report, const FlowAnalysis& found, Scheme scheme) {
    const Trajectory& path = found.trajectory;
    const threebody::spectral::Point& last = path.points.back();
    const std::optional<Couplings> bars = barred(*found.spectrum, scheme, last);
    report.results["trajectory"] = {{"status", name(path.status)},
                                    {"scale", last.scale},
                                    {"couplings", couplings_json(last.couplings)},
                                    {"barred", couplings_json(bars)},
                                    {"z", last.z},
                                    {"eta", last.eta}};
    report.summary += fmt::format(
        "Trajectory    from {}: {} at k^2 = {:.6g}\n              barred {}\n",
        couplings_text(found.initial), name(path.status), last.scale, couplings_text(bars));
}

void add_region(Report& report, const Region& region, const Box& box, bool has_mass) {
    const std::size_t physical = region.count(Cell::physical);
    report.results["region"] = {{"cells", region.cells.size()},
                                {"inside", region.size()},
                                {"physical", has_mass ? json(physical) : json()},
                                {"unknown", region.count(Cell::unknown)}};
    report.summary +=
        fmt::format("R0            {} of {} cells{}\n              in the box {}\n", region.size(),
                    region.cells.size(),
                    has_mass ? fmt::format(", {} of them physical", physical) : "", box_text(box));
}

void add_threshold(Report& report, const Threshold& found) {
    json& entry = report.results["threshold"];
    entry = {{"strength", or_null(found.strength)}, {"error", found.error}};
    for (const auto& [strength, inside, kept] : found.scan)
        entry["scan"].push_back({{"strength", strength}, {"inside", inside}, {"kept", kept}});
    report.summary +=
        found.strength
            ? fmt::format("Threshold     the physical cells start to go at the strength {:.2f}\n",
                          *found.strength)
            : fmt::format(
                  "Threshold     none: the {} physical cells of the noise last to the strength "
                  "{:g}\n",
                  found.scan.back().kept, found.scan.back().strength);
}

}  // namespace

void add_analysis(Report& report, const FlowAnalysis& found, Scheme scheme) {
    add_lambda0(report, found);
    report.summary += fmt::format("Scales        k^2 from {:.6g} to {:.6g}\n", found.scales.start,
                                  found.scales.end);
    add_dimensions(report, found.dimensions);
    add_fixed_point(report, found.fixed_point, found.law.has_value());
    add_trajectory(report, found, scheme);
    add_region(report, found.region, found.box, scheme == Scheme::symmetric);
    if (found.threshold) add_threshold(report, *found.threshold);
    report.failure = found.failure;
}

support::Plot flow_picture(const FlowAnalysis& found, Scheme scheme) {
    const Trajectory& path = found.trajectory;
    const auto scales = support::log_spaced(found.scales.end, 2 * found.scales.start, 200);
    support::Plot plot{
        1900,
        600,
        "set multiplot layout 1,3\nset logscale x; set format x '10^{%T}'; set key above\n"
        "set yrange [-3<*:*<3]\n" +
            support::plot_dimensions("dimensions") +
            fmt::format("set yrange [*:*]; set ylabel 'coupling'\n"
                        "plot for [i=1:3] path using 'x':(column(3+i)) with lines lt i title "
                        "word('{} u_4 u_6', i)\n"
                        "unset logscale x; set format x '%h'\n",
                        scheme == Scheme::symmetric ? "u_2" : "κ"),
        {{"dimensions", support::dimension_curves(*found.spectrum, scales)},
         {"path", support::trajectory_curves(*found.spectrum, scheme, path)}}};
    append(plot, support::potential_panel("potential", scheme, path));
    plot.script += "unset multiplot";
    return plot;
}

}  // namespace cli
