#include "support/extrapolation_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "support/charts.hpp"
#include "support/number_lists.hpp"

namespace support {

using namespace threebody::extrapolate;

namespace {

template <std::size_t N>
void append(std::vector<Column>& columns, const std::array<double, N>& row) {
    for (std::size_t i = 0; i < N; ++i) columns[i].values.push_back(row[i]);
}

/// Up to nine frequencies of the last Nmax, followed down in Nmax. A row of NaN ends each line.
std::vector<Column> sequences(const BasisTable& table) {
    std::vector<Column> columns{{"nmax", {}}, {"hw", {}}, {"value", {}}};
    const std::vector<Point>& mesh =
        std::ranges::max_element(table.curves().rbegin(), table.curves().rend(), {},
                                 [](const Curve& curve) { return curve.points().size(); })
            ->points();
    for (std::size_t i = 0; i < mesh.size(); i += (mesh.size() + 8) / 9) {
        for (const Curve& curve : table.curves()) {
            if (const auto value = curve.at(mesh[i].hw))
                append<3>(columns, {static_cast<double>(curve.nmax()), mesh[i].hw, *value});
        }
        append<3>(columns, {static_cast<double>(mesh[i].nmax), mesh[i].hw, NAN});
    }
    return columns;
}

/// The columns centre and count of an ensemble's predictions, or none.
std::vector<Column> prediction_bins(const Extrapolation& result, Method method) {
    if (method == Method::isu && result.isu.details) {
        const std::vector<double> predictions = result.isu.details->tally.predictions();
        if (predictions.size() > 1) return histogram(predictions, 10);
    }
    if (method == Method::tuda && result.tuda.details) {
        const Histogram& bins = result.tuda.details->histogram;
        const std::size_t count = bins.counts().size();
        return {{"centre", spaced(bins.centre(0), bins.centre(count - 1), count)},
                {"count", bins.smoothed()}};
    }
    return {};
}

/// Each histogram lies on its side, to the right of its Nmax.
std::vector<Column> sideways_bins(const ExtrapolationRow& row, const Interval& view) {
    std::vector<Column> columns{
        {"nmax", {}}, {"end", {}}, {"low", {}}, {"high", {}}, {"inside", {}}};
    for (const Extrapolation& result : row.results) {
        const std::vector<Column> bins = prediction_bins(result, row.method);
        const std::optional<Estimate>& estimate = result[row.method].estimate;
        if (bins.empty() || !estimate) continue;
        const std::vector<double>& centres = bins[0].values;
        const std::vector<double>& counts = bins[1].values;
        const double half = (centres[1] - centres[0]) / 2;
        const double scale = 1.4 / std::ranges::max(counts);
        const Interval interval = estimate->interval.value_or(Interval{NAN, NAN});
        for (std::size_t i = 0; i < centres.size(); ++i) {
            if (counts[i] == 0 || centres[i] < view.lower || centres[i] > view.upper) continue;
            const bool inside = centres[i] >= interval.lower && centres[i] <= interval.upper;
            append<5>(columns, {static_cast<double>(result.nmax), result.nmax + scale * counts[i],
                                centres[i] - half, centres[i] + half, inside ? 1.0 : 0.0});
        }
    }
    return columns;
}

/// All the estimates, with room for the tails of their histograms.
Interval view_of(const ExtrapolationRow& row) {
    std::vector<double> values;
    if (row.limit) values.push_back(*row.limit);
    if (row.table.observable() == Observable::energy) values.push_back(row.table.lowest());
    for (const Method method :
         {row.method, row.with_recommended ? Method::recommended : row.method}) {
        for (const Column& column : estimate_columns(row.results, method)) {
            if (column.name != "nmax")
                std::ranges::copy_if(column.values, std::back_inserter(values),
                                     [](double x) { return std::isfinite(x); });
        }
    }
    if (values.empty()) values.push_back(row.table.lowest());
    const auto [low, high] = std::ranges::minmax(values);
    const double margin = 0.3 * (high - low) + 1e-5 * std::abs(high) + 1e-12;
    return {low - margin, high + margin};
}

void add_row(Plot& plot, const ExtrapolationRow& row, std::size_t number) {
    const bool energy = row.table.observable() == Observable::energy;
    const Interval view = view_of(row);
    const std::string limit =
        row.limit ? fmt::format(", {:.10e} lc rgb 'black' dt 2 lw 1.5 title 'exact'", *row.limit)
                  : "";
    const auto [least, most] = std::ranges::minmax(row.table.points(), {}, &Point::hw);
    plot.data.push_back({fmt::format("sequences{}", number), sequences(row.table)});
    plot.script += fmt::format(
        "set ylabel '{}'; set autoscale; set offsets 1, 1, graph 0.03, graph 0.03; set cbrange "
        "[{}:{}]\n"
        "plot sequences{} using 'nmax':'value':'hw' with linespoints lt 1 palette{}\n",
        energy ? "energy (MeV)" : "radius (fm)", least.hw * 0.999, most.hw * 1.001, number, limit);

    std::string layers = "NaN";
    const auto layer = [&](const char* name, std::vector<Column> columns,
                           const std::string& style) {
        if (columns.front().values.empty()) return;
        layers += fmt::format(", {}{} using {}", name, number, style);
        plot.data.push_back({fmt::format("{}{}", name, number), std::move(columns)});
    };
    layer("bins", sideways_bins(row, view),
          "'nmax':'low':'nmax':'end':'low':'high':(column('inside') > 0 ? 0xe69f00 : 0x56b4e9) "
          "with boxxyerror lc rgb variable fill solid noborder");
    const auto bars = [&](const char* name, Method method, double shift, int type,
                          const std::string& title) {
        std::vector<Column> columns = estimate_columns(row.results, method);
        // gnuplot would drop an estimate without an interval.
        for (std::size_t i = 0; i < columns[1].values.size(); ++i) {
            if (std::isnan(columns[2].values[i]))
                columns[2].values[i] = columns[3].values[i] = columns[1].values[i];
        }
        layer(name, columns,
              fmt::format(
                  "(column('nmax') + {}):'value':'lower':'upper' with yerrorbars lt {} title {}",
                  shift, type, literal(title)));
    };
    bars("estimates", row.method, 0, 1, row.label);
    if (row.with_recommended) bars("recommended", Method::recommended, -0.3, 2, "recommended");
    if (energy && !row.limit)
        layers += fmt::format(", {:.10e} lt 7 dt 3 title 'variational bound'", row.table.lowest());
    const auto first =
        std::ranges::find(row.results, Obstacle::none,
                          [&](const Extrapolation& result) { return result[row.method].obstacle; });
    const int start = (first == row.results.end() ? row.results.back() : *first).nmax;
    plot.script +=
        fmt::format("unset offsets; set xrange [{}:{}]; set yrange [{}:{}]\nplot {}{}\n",
                    start - (row.with_recommended ? 3 : 1), row.results.back().nmax + 1.8,
                    view.lower, view.upper, layers, limit);
}

}  // namespace

std::vector<Column> estimate_columns(const std::vector<Extrapolation>& results, Method method) {
    std::vector<Column> columns{{"nmax", {}}, {"value", {}}, {"lower", {}}, {"upper", {}}};
    for (const Extrapolation& result : results) {
        const std::optional<Estimate>& estimate = result[method].estimate;
        if (!estimate) continue;
        const auto [lower, upper] = estimate->interval.value_or(Interval{NAN, NAN});
        append<4>(columns, {static_cast<double>(result.nmax), estimate->value, lower, upper});
    }
    return columns;
}

Plot extrapolation_plot(const std::vector<ExtrapolationRow>& rows) {
    Plot plot{1500, 600 * static_cast<int>(rows.size()),
              fmt::format("set multiplot layout {},2\n"
                          "set xlabel 'N_{{max}}'; set cblabel 'ħΩ (MeV)'; set key above left\n",
                          rows.size())};
    for (std::size_t i = 0; i < rows.size(); ++i) add_row(plot, rows[i], i + 1);
    plot.script += "unset multiplot";
    return plot;
}

}  // namespace support
