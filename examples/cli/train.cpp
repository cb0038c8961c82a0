#include <memory>

#include <fmt/format.h>

#include "command.hpp"
#include "support/cluster.hpp"
#include "support/statistics.hpp"

namespace cli {

using namespace threebody;

namespace {

struct TrainOptions {
    support::TrainingSettings training;
    std::string out;
};

Report run(const TrainOptions& options) {
    protect_input(options.training.data, {options.out});
    std::vector<double> losses;
    std::vector<double> spreads;
    bool resumed = false;
    support::cluster::on_root([&] {
        resumed = support::train(options.training, [&](io::Tensors& file) {
            file.write(options.out);
            losses = support::each(file.matrix<double>("test_loss").reshaped());
            spreads = support::each(file.matrix<float>("latent_spread").reshaped());
        });
    });
    Report report{options.training.json(),
                  {{"test_loss", losses},
                   {"latent_spread", spreads},
                   {"resumed", resumed},
                   {"out", options.out}}};
    report.summary = resumed ? "Went on from a checkpoint\n" : "";
    report.summary += options.training.codec == "vae"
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
    command.add_option("--out", options->out, "The model file")->required()->check(output_file());
    add_training_options(command, options->training);
    add_seed_option(command, options->training.seed);
}

}  // namespace cli
