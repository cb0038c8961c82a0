#include "cli/search/training_options.hpp"

#include "cli/channel_options.hpp"

namespace cli {

using namespace threebody;

CLI::App& add_training_options(CLI::App& command, support::TrainingSettings& settings) {
    const auto choose_codec = [&settings](const std::string& name) {
        settings.codec = name == "pca" ? search::CodecKind::pca : search::CodecKind::vae;
    };
    command
        .add_option_function<std::string>("--codec", choose_codec,
                                          "The boosted VAE ensemble, or principal components")
        ->default_str(search::name_of(settings.codec))
        ->check(CLI::IsMember({"vae", "pca"}));
    CLI::App& group = *command.add_option_group("Training");
    group.option_defaults()->always_capture_default();
    auto* data = add_input(group, "--data", settings.data,
                           "Your own scaled potentials: a .npy file with one a row");
    reads_grid(data);
    group
        .add_option("--count", settings.count,
                    "Random potentials; every eleventh is for the test set")
        ->transform(whole_number(33, 100'000'000))
        ->excludes(data);
    add_grid_options(group, settings.shape);
    group.get_option("--steps")->excludes(data);
    group
        .add_option("--members", settings.members,
                    "VAEs of three latent dimensions; PCA takes as many dimensions")
        ->transform(whole_number(1, 100));
    group.add_option("--epochs", settings.epochs, "Epochs for each VAE")
        ->transform(whole_number(1, 100'000));
    group.add_flag("--printed-recipe", settings.printed_recipe,
                   "Use the paper's standardisation and learning rates");
    return group;
}

std::optional<io::Reading> settle_training_grid(support::TrainingSettings& settings,
                                                bool range_given) {
    if (settings.data.empty()) return std::nullopt;
    return settle_grid(settings.data, settings.shape.log_range, range_given);
}

}  // namespace cli
