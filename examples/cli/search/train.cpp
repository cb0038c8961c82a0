#include <memory>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/search/training_options.hpp"
#include "support/number_lists.hpp"

namespace cli {

using namespace threebody;

namespace {

struct TrainOptions {
    support::TrainingSettings training;
    bool range_given = false;
    std::string out;
};

Report run(TrainOptions options) {
    const auto reading = settle_training_grid(options.training, options.range_given);
    const auto [model, file, checkpoint, resumed] = support::train(options.training);
    const std::vector<double>& losses = model.test_loss;
    const std::vector<double> spreads = support::each(model.latent_spread);
    Report report{options.training.json(),
                  {{"test_loss", losses},
                   {"latent_spread", spreads},
                   {"resumed", resumed},
                   {"out", options.out}}};
    report.reading = reading;
    report.files.push_back(support::bytes_output(options.out, file.bytes()));
    report.delivered = [entry = checkpoint] { entry.discard(); };
    report.summary = resumed ? "Went on from a checkpoint\n" : "";
    report.summary += options.training.codec == search::CodecKind::vae
                          ? "Test L1 in scaled units, after each member:"
                          : "Test L1 in scaled units:";
    for (const double loss : losses) report.summary += fmt::format(" {:.3g}", loss);
    report.summary += fmt::format("\nWrote the model, with {} latent dimensions, to {}\n",
                                  spreads.size(), options.out);
    report.plot = {
        .script =
            "set xlabel 'members'\nset ylabel 'test L1 (scaled units)'\nset logscale y\nset format "
            "y '%g'\nset xtics 1\n"
            "set offsets 0.5, 0.5, 0, 0\nplot losses using 'members':'test_loss' with linespoints "
            "lt 1",
        .data = {
            {"losses", {{"members", support::numbered(losses.size())}, {"test_loss", losses}}}}};
    return report;
}

}  // namespace

void add_train(CLI::App& app) {
    const auto options = std::make_shared<TrainOptions>();
    CLI::App& command =
        add_command(app, "train", "Train a codec of potentials: the boosted VAE ensemble, or PCA",
                    "train --out model.safetensors", [=](const Common&) { return run(*options); });
    add_output(command, "--out", options->out, "The model file")->required();
    add_training_options(command, options->training);
    add_seed_option(command, options->training.seed);
    command.parse_complete_callback(
        [=, &command] { options->range_given = command.count("--log-range") > 0; });
}

}  // namespace cli
