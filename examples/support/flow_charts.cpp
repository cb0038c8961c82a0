#include "support/flow_charts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <threebody/numerics/statistics.hpp>

#include "support/charts.hpp"
#include "support/number_lists.hpp"

namespace support {

using namespace threebody::spectral;

std::vector<Column> dimension_curves(const Spectrum& spectrum, const std::vector<double>& scales) {
    std::vector<Column> columns{{"x", scales}};
    for (int power = 2; power <= 10; power += 2) columns.push_back({fmt::format("u{}", power), {}});
    for (const double x : scales) {
        const Dimensions here = dimensions(spectrum, x).value_or(Dimensions{NAN, NAN});
        for (int i = 1; i <= 5; ++i) columns[i].values.push_back(here.coupling(2 * i));
    }
    return columns;
}

std::string plot_dimensions(const std::string& dataset) {
    return fmt::format(
        "set xlabel 'scale k^2'; set ylabel 'canonical dimension'; set xzeroaxis\n"
        "plot for [i=1:5] {} using 'x':(column('u'.(2*i))) with lines lt i title "
        "'u_{{'.(2*i).'}}'\n",
        dataset);
}

std::vector<Column> trajectory_curves(const Spectrum& spectrum, Scheme scheme,
                                      const Trajectory& path) {
    std::vector<Column> columns{{"x", each(path.points, &threebody::spectral::Point::scale)},
                                {"z", each(path.points, &threebody::spectral::Point::z)},
                                {"eta", each(path.points, &threebody::spectral::Point::eta)}};
    std::vector<Couplings> plain;
    std::vector<Couplings> bars;
    for (const threebody::spectral::Point& point : path.points) {
        plain.push_back(point.couplings);
        bars.push_back(barred(spectrum, scheme, point).value_or(Couplings{NAN, NAN, NAN}));
    }
    const auto add = [&](const std::vector<Couplings>& values, const std::string& suffix) {
        const char* const leading = scheme == Scheme::symmetric ? "u2" : "kappa";
        columns.insert(columns.end(), {{leading + suffix, each(values, &Couplings::leading)},
                                       {"u4" + suffix, each(values, &Couplings::quartic)},
                                       {"u6" + suffix, each(values, &Couplings::sextic)}});
    };
    add(plain, "");
    add(bars, "_bar");
    return columns;
}

Plot potential_panel(const std::string& name, Scheme scheme, const Trajectory& path) {
    const std::vector<threebody::spectral::Point>& points = path.points;
    const double minimum = field_scale(scheme, points.front().couplings);
    const double reach = minimum > 0 && std::isfinite(minimum) ? 1.5 * minimum : 1;
    const std::vector<double> fields = spaced(-reach, reach, 201);
    Plot panel{.script = "set xlabel 'field M'; set ylabel 'U(M) − U(0)'\nplot ",
               .data = {{name, {{"field", fields}}}}};
    int number = 0;
    for (const double share : {0.0, 0.04, 0.12, 0.25, 0.5, 1.0}) {
        const double wanted =
            points.front().scale * std::pow(points.back().scale / points.front().scale, share);
        const threebody::spectral::Point& point =
            *std::ranges::min_element(points, {}, [&](const threebody::spectral::Point& other) {
                return std::abs(other.scale - wanted);
            });
        panel.data[0].columns.push_back(
            {fmt::format("U{}", ++number), each(fields, [&](double field) {
                 return effective_potential(scheme, point.couplings, field);
             })});
        panel.script += fmt::format(
            "{} using 'field':'U{}' with lines lw 2 lc palette frac {} title 'k^2 = {:.2g}'{}",
            name, number, 0.9 - 0.18 * (number - 1), point.scale, share < 1 ? ", " : "\n");
    }
    panel.script.insert(0, "unset colorbox\n");
    return panel;
}

Plot spectrum_panel(const std::string& name, std::vector<double> eigenvalues,
                    const MarchenkoPastur& law, double most) {
    std::erase(eigenvalues, 0.0);
    const auto count = static_cast<double>(eigenvalues.size());
    most = std::max(most, std::ranges::min(eigenvalues));
    std::erase_if(eigenvalues, [&](double value) { return value > most; });
    std::vector<Column> bins =
        histogram(eigenvalues, std::clamp<std::size_t>(eigenvalues.size() / 6, 4, 70));
    const double width = bins[0].values[1] - bins[0].values[0];
    bins.push_back({"density", each(bins[1].values, [&](double n) { return n / count / width; })});
    // Closer together at the edges, where the law is steep.
    const std::vector<double> lambdas = each(spaced(0, std::acos(-1.0), 300), [&](double angle) {
        return std::lerp(law.bottom(), law.top(), (1 - std::cos(angle)) / 2);
    });
    const auto densities = each(lambdas, [&](double x) { return law.eigenvalue_density(x); });
    const double height =
        std::max(std::ranges::max(bins[2].values), threebody::numerics::median(densities));
    return {
        .script = fmt::format(
            "set xlabel 'eigenvalue λ'; set ylabel 'density'; set yrange [0:{1:.6e}]\n"
            "plot {0}_bins using 'centre':'density' with boxes lt 5 lw 1 fill solid 0.5 title "
            "'eigenvalues', {0}_law using 'lambda':'density' with lines lt 2 title 'noise law'\n",
            name, 1.3 * height),
        .data = {{name + "_bins", bins},
                 {name + "_law", {{"lambda", lambdas}, {"density", densities}}}}};
}

void append(Plot& plot, const Plot& panel) {
    plot.script += panel.script;
    plot.data.insert(plot.data.end(), panel.data.begin(), panel.data.end());
}

}  // namespace support
