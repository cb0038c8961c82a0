#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include <fmt/format.h>

#include <threebody/io/npy.hpp>
#include <threebody/numerics/statistics.hpp>

#include "cli/channel_options.hpp"
#include "cli/command.hpp"
#include "support/array_output.hpp"
#include "support/charts.hpp"
#include "support/cluster.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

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

constexpr std::array result_names{"lc_loss", "displacement", "pole_count", "coverage"};
constexpr std::size_t result_count = result_names.size();

/// Each task reads its own rows a few at a time, so that they are scored while in the cache.
template <class Stored>
void score_rows(const LossOptions& options, const Scorer<>& prototype, std::size_t begin,
                std::size_t end, double* results) {
    const std::size_t steps = prototype.grid().size();
    const std::size_t task = std::max<std::size_t>(1, 500'000 / steps);
    numerics::parallel_blocks(end - begin, task, [&](std::size_t from, std::size_t to) {
        io::NpyReader reader(options.file);
        Scorer<> scorer = prototype;
        const std::size_t block = reader.is_by_columns() ? task : (task + 15) / 16;
        std::vector<Stored> rows(block * steps);
        for (std::size_t row = from; row < to; ++row) {
            const std::size_t place = (row - from) % block;
            if (place == 0)
                reader.read(begin + row, std::span(rows).first(std::min(block, to - row) * steps));
            const Score<> score =
                scorer.numbered(begin + row + 1, std::span(rows).subspan(place * steps, steps));
            std::ranges::copy(std::array{score.lc_loss.value_or(NAN), score.displacement,
                                         static_cast<double>(score.pole_count), score.coverage},
                              results + row * result_count);
        }
    });
}

/// `result_count` numbers for each row of the file.
std::vector<double> score_file(const LossOptions& options, const io::NpyReader& reader) {
    numerics::require(reader.columns() >= 2, options.file,
                      ": each row must be a scaled potential of at least two steps");
    const Scorer<> scorer(log_grid<double>(reader.columns(), options.log_range),
                          options.channel.score());
    const std::size_t round = std::max<std::size_t>(64, 50'000'000 / reader.columns()) *
                              static_cast<std::size_t>(support::cluster::size());
    std::vector<double> results;
    support::ProgressBar bar("Scoring");
    for (std::size_t first = 0; first < reader.rows(); first += round) {
        bar.update(static_cast<double>(first) / static_cast<double>(reader.rows()));
        const auto part = support::cluster::share_rows(
            std::min(round, reader.rows() - first), result_count,
            [&](std::size_t begin, std::size_t end, double* out) {
                (reader.is_double() ? score_rows<double> : score_rows<float>)(options, scorer,
                                                                              first + begin,
                                                                              first + end, out);
            });
        results.insert(results.end(), part.begin(), part.end());
    }
    return results;
}

Report run(LossOptions options, const Common& common) {
    const io::Reading reading = settle_grid(options.file, options.log_range, options.range_given);
    const io::NpyReader reader(options.file);
    const std::vector<double> results = score_file(options, reader);
    Report report{options.channel.json(), nlohmann::json::object()};
    report.reading = reading;
    report.settings.update(
        {{"file", options.file}, {"steps", reader.columns()}, {"log_range", options.log_range}});
    std::vector<io::Column> columns;
    for (const char* name : result_names) {
        const Eigen::Map<const ml::Rows<double>> table(
            results.data(), static_cast<ml::Index>(reader.rows()), result_count);
        columns.push_back({name, support::each(table.col(std::ssize(columns)))});
        if (common.json) report.results[name] = columns.back().values;  // NaN becomes null
    }
    if (common.json)
        report.results["pole_count"] =
            std::vector<std::size_t>(columns[2].values.begin(), columns[2].values.end());
    if (io::Path(options.out).extension() == ".npy") {
        report.files.push_back(support::npy_output<double>(options.out, results, result_count));
    } else if (!options.out.empty()) {
        report.add_table(options.out, columns);
    }

    std::vector<double> losses = columns[0].values;
    const std::size_t without = std::erase_if(losses, [](double loss) { return std::isnan(loss); });
    const auto [mean, deviation] = numerics::mean_and_deviation(columns[2].values);
    report.summary =
        fmt::format("{} potentials with {:.1f} +- {:.1f} poles\n", reader.rows(), mean, deviation);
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
