#include "support/charts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <threebody/numerics/statistics.hpp>

#include "support/number_lists.hpp"

namespace support {

using namespace threebody;

std::vector<Column> coupling_curve(const Coupling<double>& h, const Window<double>& window,
                                   std::size_t poles) {
    const std::vector<double> logs =
        spaced(window.lower, window.upper, std::clamp<std::size_t>(40 * poles, 2000, 200'000));
    return {{"log_cutoff", logs},
            {"coupling", h(each(logs, [](double x) { return std::exp(x); }))}};
}

Plot coupling_plot(const Coupling<double>& h, const Window<double>& window,
                   const std::vector<double>& log_poles) {
    const std::vector<Column> curve = coupling_curve(h, window, log_poles.size());
    std::vector<Column> broken{{"log_cutoff", {}}, {"coupling", {}}};
    std::vector<double> marked;
    auto pole = log_poles.begin();
    for (std::size_t i = 0; i < curve[0].values.size(); ++i) {
        // gnuplot does not draw through a point without a value.
        if (pole != log_poles.end() && *pole <= curve[0].values[i]) {
            marked.push_back(*pole);
            broken[0].values.push_back(*pole);
            broken[1].values.push_back(NAN);
            pole = std::upper_bound(pole, log_poles.end(), curve[0].values[i]);
        }
        for (const std::size_t column : {0U, 1U})
            broken[column].values.push_back(curve[column].values[i]);
    }
    const double reach =
        6 * numerics::median(each(curve[1].values, [](double value) { return std::abs(value); }));
    std::string script = "set xlabel 'ln R_*'\nset ylabel 'H(R_*, α)'\nset key above right\n";
    if (window.length() > 0)
        script += fmt::format("set xrange [{}:{}]\n", window.lower, window.upper);
    if (!marked.empty())
        script += fmt::format("reach = {:.6e}\nset yrange [-reach:reach]\n", reach);
    script += "plot curve using 'log_cutoff':'coupling' with lines lt 1 title 'coupling'";
    if (!marked.empty())
        script += ", poles using 'log_pole':(-0.96*reach) with points lt 2 pt 9 title 'poles'";
    return {.script = script + '\n',
            .data = {{"curve", broken}, {"poles", {{"log_pole", marked}}}}};
}

std::vector<Column> potential_columns(const Grid<double>& grid, const ml::Rows<double>& rows,
                                      const std::string& prefix) {
    std::vector<Column> columns{
        {"r", each(grid.radii())},
        {"log_r", each(grid.radii(), [](double r) { return std::log(r); })}};
    for (ml::Index i = 0; i < rows.rows(); ++i)
        columns.push_back({prefix + std::to_string(i + 1), each(rows.row(i))});
    return columns;
}

std::vector<Column> histogram(const std::vector<double>& values, std::size_t bins) {
    const auto [low, high] = std::ranges::minmax(values);
    const double width = high > low ? (high - low) / static_cast<double>(bins) : 1;
    std::vector<double> counts(bins);
    for (const double value : values)
        ++counts[std::min(bins - 1, static_cast<std::size_t>((value - low) / width))];
    return {
        {"centre", spaced(low + width / 2, low + width * (static_cast<double>(bins) - 0.5), bins)},
        {"count", counts}};
}

}  // namespace support
