#pragma once

#include <cstddef>
#include <string>

#include <nlohmann/json.hpp>

#include <threebody/search/displacement_networks.hpp>
#include <threebody/search/training.hpp>

#include "support/cache.hpp"

// The library's training with a progress bar and the cache. Under MPI the root trains or reads, and
// every rank gets the result.

namespace support {

struct TrainingSettings : threebody::search::TrainingOptions {
    std::string data{};  ///< a .npy file of scaled potentials, or empty for random ones
    std::size_t count = threebody::search::TrainingSet::default_count;
    threebody::search::GridShape shape{};

    [[nodiscard]] nlohmann::json json() const;
};

struct Model : threebody::search::TrainedCodec {
    std::string kind;         ///< the name of its codec
    std::string fingerprint;  ///< of its file, for the keys of what is made from it
};

struct Trained {
    threebody::search::TrainedCodec model;
    threebody::io::Tensors file;
    CacheEntry checkpoint;  ///< discard it once the file is safe
    bool resumed;
};

/// Trains a model in this process, going on from the checkpoint of a run with the same settings.
[[nodiscard]] Trained train(const TrainingSettings& settings);

/// The cached model with these settings, trained now if there is none.
[[nodiscard]] Model cached_model(const TrainingSettings& settings);

[[nodiscard]] Model read_model(const threebody::io::Path& path);

/// The cached displacement networks of a model, trained now if there are none.
[[nodiscard]] threebody::search::DisplacementNetworks cached_displacement_networks(
    const Model& model, const threebody::ScoreOptions<>& score,
    const threebody::search::DisplacementOptions& options = {});

}  // namespace support
