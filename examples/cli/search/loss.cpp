#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <fmt/format.h>

#include <threebody/numerics/statistics.hpp>

#include "cli/channel_options.hpp"
#include "cli/command.hpp"
#include "support/array_output.hpp"
#include "support/charts.hpp"
#include "support/number_lists.hpp"
#include "support/searches.hpp"

namespace cli {

using namespace threebody;

namespace {

struct LossOptions {
    std::string file;
    ChannelOptions channel;
    double log_range = search::GridShape().log_range;
    bool range_given = false;
    std::string out;
};

std::vector<io::Column> score_columns(const std::vector<Score<>>& scores) {
    using support::each;
    return {{"lc_loss", each(scores, [](const Score<>& s) { return s.lc_loss.value_or(NAN); })},
            {"displacement", each(scores, &Score<>::displacement)},
            {"pole_count", each(scores, &Score<>::pole_count)},
            {"coverage", each(scores, &Score<>::coverage)}};
}

support::Output columns_as_npy(const std::string& name, const std::vector<io::Column>& columns) {
    std::vector<double> rows;
    for (std::size_t i = 0; i < columns.front().values.size(); ++i) {
        for (const io::Column& column : columns) rows.push_back(column.values[i]);
    }
    return support::npy_output<double>(name, rows, columns.size());
}

Report run(LossOptions options, const Common& common) {
    const io::Reading reading = settle_grid(options.file, options.log_range, options.range_given);
    const std::vector<io::Column> columns = score_columns(
        support::score_array(options.file, options.log_range, options.channel.score()));
    Report report{options.channel.json(), nlohmann::json::object()};
    report.reading = reading;
    report.settings.update({{"file", options.file},
                            {"steps", reading.columns.size()},
                            {"log_range", options.log_range}});
    if (common.json) {
        for (const auto& [name, values] : columns) report.results[name] = values;  // NaN is null
        report.results["pole_count"] =
            std::vector<std::size_t>(columns[2].values.begin(), columns[2].values.end());
    }
    if (io::Path(options.out).extension() == ".npy") {
        report.files.push_back(columns_as_npy(options.out, columns));
    } else if (!options.out.empty()) {
        report.add_table(options.out, columns);
    }

    std::vector<double> losses = columns[0].values;
    const std::size_t without = std::erase_if(losses, [](double loss) { return std::isnan(loss); });
    const auto [mean, deviation] = numerics::mean_and_deviation(columns[2].values);
    report.summary =
        fmt::format("{} potentials with {:.1f} +- {:.1f} poles\n", reading.rows, mean, deviation);
    if (without > 0)
        report.summary += fmt::format("{} have under three poles, and so no LCLoss\n", without);
    if (losses.empty()) {
        if (!common.plot.empty()) report.failure = "there is no LCLoss to plot";
        return report;
    }
    const double least = std::ranges::min(losses);
    report.summary +=
        fmt::format("LCLoss: least {:.4g} in row {}, median {:.4g}, greatest {:.4g}\n", least,
                    std::ranges::find(columns[0].values, least) - columns[0].values.begin() + 1,
                    numerics::median(losses), std::ranges::max(losses));
    if (!common.plot.empty()) {
        report.plot = {
            .script =
                "set xlabel 'log_{10} LCLoss'\nset ylabel 'potentials'\nset yrange [0:*]\n"
                "plot losses using 'centre':'count' with boxes lt 1 fill solid 0.6",
            .data = {
                {"losses",
                 support::histogram(
                     support::each(losses, [](double x) { return std::log10(x + 1e-17); }), 40)}}};
    }
    return report;
}

}  // namespace

void add_loss(CLI::App& app) {
    const auto options = std::make_shared<LossOptions>();
    CLI::App& command = add_command(
        app, "loss", "LCLoss, displacement and pole count of many scaled potentials",
        "loss X.npy --out losses.csv", [=](const Common& common) { return run(*options, common); },
        Ranks::all);
    reads_grid(add_input(command, "FILE", options->file,
                         "A .npy file with one scaled potential a row, on a logarithmic grid"))
        ->required();
    command
        .add_option("--log-range", options->log_range,
                    "Its radii run from exp(-RANGE) to 1, if no grid file says so")
        ->transform(positive_number())
        ->each([=](const std::string&) { options->range_given = true; });
    options->channel.add_to(command);
    options->channel.add_poles_to(command);
    add_output(command, "--out", options->out, "Write one row of results for each, as CSV or .npy");
}

}  // namespace cli
