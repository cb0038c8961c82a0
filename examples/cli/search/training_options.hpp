#pragma once

#include <optional>

#include "cli/command.hpp"
#include "support/models.hpp"

namespace cli {

/// Adds the options of training, except for its seed, as a group, which it returns.
CLI::App& add_training_options(CLI::App& command, support::TrainingSettings& settings);

/// The account of --data, if there is any, whose grid goes into the settings.
[[nodiscard]] std::optional<threebody::io::Reading> settle_training_grid(
    support::TrainingSettings& settings, bool range_given);

}  // namespace cli
