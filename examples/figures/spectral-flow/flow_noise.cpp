// Figs. 6, 7, 8, 13, 14 and 16: the flows of the Marchenko-Pastur law.

#include <algorithm>
#include <cmath>

#include <threebody/spectral/flow.hpp>

#include "../figure.hpp"
#include "portrait.hpp"
#include "support/flow_charts.hpp"

using namespace figure;
using namespace threebody::spectral;

namespace {

const std::string along_the_flow =
    "set logscale x; set format x '10^{%T}'; set xlabel 'scale k^2'; set xrange [0.2:4e-4]\n";

struct Noise {
    MarchenkoPastur law{0.75};
    Scales scales = noise_scales(law, 2000);

    /// The datasets path1, path2, ...
    [[nodiscard]] std::vector<support::Dataset> paths(Scheme scheme,
                                                      const std::vector<Couplings>& starts) const {
        std::vector<support::Dataset> data;
        for (const Couplings& start : starts) {
            const Trajectory path = flow(law, start, scales, {{scheme}, 1e-12});
            data.push_back({fmt::format("path{}", data.size() + 1),
                            support::trajectory_curves(law, scheme, path)});
        }
        return data;
    }
};

/// A command that draws a column of those datasets, each labelled by a word.
std::string plot_paths(const std::string& column, const std::string& label,
                       const std::string& words) {
    return fmt::format(
        "plot for [i=1:words('{2}')] value('path'.i) using 'x':'{0}' with lines lt i title '{1} = "
        "'.word('{2}', i)\n",
        column, label, words);
}

Figure portrait(const Noise& noise) {
    Figure figure{portrait_panel("noise", noise.law, noise.scales), {}, "fig06_flow"};
    const std::vector<Column>& track = figure.plot.data[1].columns;
    figure.numbers = {{"first_u4", track[1].values.front()}, {"last_u4", track[1].values.back()}};
    return figure;
}

Figure dimension_panels() {
    Figure figure{
        {1900, 600, "set multiplot layout 1,3\nset key top left\n"}, {}, "fig07_dimensions"};
    for (const auto& [name, sigma] : {std::pair{"narrow", 0.5}, {"unit", 1.0}, {"wide", 2.0}}) {
        const MarchenkoPastur law(1, sigma * sigma);
        const double x0 = lambda0_squared(law).value();
        figure.numbers.emplace_back(fmt::format("lambda0_squared_{}", name), x0);
        figure.plot.data.push_back(
            {name, support::dimension_curves(law, spaced(x0 / 100, 4 * x0, 200))});
        figure.plot.script += fmt::format(
            "set title 'K = 1, σ = {0}: Λ_0^2 = {1:.4g}'; set xrange [0:{2}]; set xtics {3}\n"
            "set arrow 1 from {1}, graph 0 to {1}, graph 1 nohead dt 2\n{4}",
            sigma, x0, 4 * x0, 0.125 / (sigma * sigma), support::plot_dimensions(name));
    }
    figure.plot.script += "unset multiplot";
    return figure;
}

Figure couplings(const Noise& noise) {
    const std::string masses = "-0.1 -0.06 -0.05 -0.02";
    return {
        {1900, 600,
         "set multiplot layout 1,3\n" + along_the_flow +
             "set key top left; set ylabel 'ū_2'; set yrange [-1:2]\n" +
             plot_paths("u2_bar", "ū_2(Λ_0)", masses) +
             "unset key; set ylabel 'ū_4'; set yrange [*:*]\n" + plot_paths("u4_bar", "", masses) +
             "set ylabel 'ū_6'\n" + plot_paths("u6_bar", "", masses) + "unset multiplot",
         noise.paths(
             Scheme::symmetric,
             {{-0.1, 0.01, 1e-3}, {-0.06, 0.01, 1e-3}, {-0.05, 0.01, 1e-3}, {-0.02, 0.01, 1e-3}})},
        {},
        "fig08_couplings"};
}

Figure finite_mass(const Noise& noise) {
    const std::vector<Couplings> starts{
        {0.001, 0.01, 1e-3}, {0.001, 0.02, 1e-3}, {0.001, 0.04, 1e-3}};
    const std::vector<threebody::spectral::Point> points =
        flow(noise.law, starts[0], noise.scales).points;
    const threebody::spectral::Point& before = points[points.size() - 2];
    const double exponent = std::log(points.back().couplings.leading / before.couplings.leading) /
                                std::log(points.back().scale / before.scale) -
                            1;
    return {
        {1400, 600,
         "set multiplot layout 1,2\n" + along_the_flow +
             "set key bottom right; set ylabel 'mass u_2'\n" +
             plot_paths("u2", "ū_4(Λ_0)", "0.01 0.02 0.04") +
             "set logscale y; set ylabel 'ū_2'; set title sprintf('ū_2 ∝ k^{%.3f}', 2*exponent)\n" +
             plot_paths("u2_bar", "ū_4(Λ_0)", "0.01 0.02 0.04") + "unset multiplot",
         noise.paths(Scheme::symmetric, starts)},
        {{"exponent", exponent}},
        "fig13_finite_mass"};
}

Figure restoration(const Noise& noise) {
    std::vector<Couplings> starts;
    for (const double kappa : {3, 6, 9, 12, 16, 20}) starts.push_back({kappa, 0.01, 1e-4});
    return {
        {.script = along_the_flow +
                   fmt::format("set object rect from {},graph 0 to {},graph 1 behind fc '#eeeeee' "
                               "fs solid noborder\n",
                               noise.law.scale(2.5), noise.law.scale(3.4)) +
                   "set title 'LPA; the eigenvalues from 2.5 to 3.4 are shaded'; set ylabel 'κ'\n" +
                   plot_paths("kappa", "barred κ(Λ_0)", "3 6 9 12 16 20"),
         .data = noise.paths(Scheme::lpa, starts)},
        {},
        "fig14_restoration"};
}

Figure anomalous_dimension(const Noise& noise) {
    const auto paths =
        noise.paths(Scheme::lpa_prime,
                    {{15, 1e-4, 1e-8}, {15, 1e-3, 1e-6}, {15, 0.01, 1e-4}, {15, 0.03, 1e-3}});
    const auto peak = [&](std::size_t i) { return std::ranges::max(paths[i].columns[2].values); };
    return {{.script = along_the_flow +
                       "set logscale y; set format y '10^{%T}'; set ylabel 'η'; set key below\n"
                       "set title 'LPA′ from a barred κ of 15'\n" +
                       plot_paths("eta", "ū_4(Λ_0)", "0.0001 0.001 0.01 0.03"),
             .data = paths},
            {{"weakest_peak", peak(0)}, {"strongest_peak", peak(3)}},
            "fig16_eta"};
}

Figures draw(bool /*reduced*/) {
    const Noise noise;
    return {portrait(noise),    dimension_panels(), couplings(noise),
            finite_mass(noise), restoration(noise), anomalous_dimension(noise)};
}

}  // namespace

int main(int count, char** words) {
    return run({"flow_noise", "spectral-flow", draw}, count, words);
}
