#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include <threebody/io/array_grid.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/search/random_potentials.hpp>
#include <threebody/search/training.hpp>

#include "cli/channel_options.hpp"
#include "cli/command.hpp"
#include "support/charts.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

struct GenerateOptions {
    std::size_t count = search::TrainingSet::default_count;
    search::GridShape shape;
    std::uint64_t seed = 1;
    std::string out;
};

void write_potentials(io::FileWriter& file, const GenerateOptions& options,
                      const search::PotentialGenerator& generator) {
    support::ProgressBar bar("Generating");
    io::write_npy<float>(
        file, options.count, options.shape.steps,
        [&](std::size_t first, std::size_t count) {
            return generator.rows(count, options.seed, first);
        },
        [&](double share) { bar.update(share); });
}

/// A stream has no place beside it.
std::vector<std::string> grid_beside(const std::string& out) {
    return is_stream(out) ? std::vector<std::string>() : std::vector{io::grid_file(out).string()};
}

Report run(const GenerateOptions& options, const Common& common) {
    const search::PotentialGenerator generator(options.shape);

    Report report{{{"count", options.count},
                   {"steps", options.shape.steps},
                   {"log_range", options.shape.log_range},
                   {"seed", options.seed}},
                  {{"out", options.out}},
                  fmt::format("Wrote {} scaled potentials of {} steps to {}\n", options.count,
                              options.shape.steps, options.out)};
    report.files.push_back(
        {options.out, [=](io::FileWriter& file) { write_potentials(file, options, generator); }});
    for (const std::string& name : grid_beside(options.out))
        report.files.push_back(support::bytes_output(
            name, io::grid_text(options.shape.steps, options.shape.log_range)));
    if (!common.plot.empty()) {
        const auto first =
            generator.rows<double>(std::min<std::size_t>(options.count, 8), options.seed);
        report.plot = {
            .script = fmt::format(
                "set xlabel 'ln r'\nset ylabel 'scaled potential Ũ'\nset title 'The first "
                "potentials'\n"
                "plot for [i=1:{}] potentials using 'log_r':(column('u'.i)) with lines lt i",
                first.shape(0)),
            .data = {{"potentials",
                      support::potential_columns(options.shape.grid(), search::as_rows(first))}}};
    }
    return report;
}

}  // namespace

void add_generate(CLI::App& app) {
    const auto options = std::make_shared<GenerateOptions>();
    CLI::App& command =
        add_command(app, "generate", "Random singular potentials, scaled as ln(-U) / 8",
                    "generate --count 1000 --out X.npy",
                    [=](const Common& common) { return run(*options, common); });
    command.add_option("--count", options->count, "How many")
        ->transform(whole_number(1, 100'000'000));
    writes(add_output(command, "--out", options->out,
                      "The .npy file, float32 with one potential a row"),
           grid_beside)
        ->required();
    add_grid_options(command, options->shape);
    add_seed_option(command, options->seed);
}

}  // namespace cli
