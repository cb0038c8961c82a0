#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/io/tensors.hpp>
#include <threebody/ml/regressor.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>

#include "support/cache.hpp"

// Training with checkpoints, and models that are trained on first use and kept.

namespace support {

struct TrainingSettings {
    std::string codec = "vae";
    std::string data{};  ///< a .npy file of scaled potentials, or empty for random ones
    std::size_t count = 33'000;
    threebody::search::GridShape shape{};
    int members = 8;  ///< PCA takes as many dimensions as they have together
    int epochs = 10;
    bool printed_recipe = false;
    std::uint64_t seed = 1;

    [[nodiscard]] nlohmann::json json() const;
};

struct Model {
    explicit Model(threebody::io::Tensors tensors);

    threebody::io::Tensors file;
    std::shared_ptr<const threebody::search::Codec> codec;
    std::vector<double> test_loss;  ///< after each member, in scaled units
};

/// One potential in this many goes into the test set.
inline constexpr int test_stride = 11;

/// The training and the test set.
[[nodiscard]] std::pair<threebody::ml::Rows<>, threebody::ml::Rows<>> potential_sets(
    const TrainingSettings& settings);

struct Trained {
    threebody::io::Tensors file;
    CacheEntry checkpoint;  ///< discard it once the file is safe
    bool resumed;
};

/// Trains a model, going on from the checkpoint of an earlier run with the same settings.
[[nodiscard]] Trained train(const TrainingSettings& settings);

/// The kept model with these settings, trained now if there is none.
[[nodiscard]] Model kept_model(const TrainingSettings& settings);

[[nodiscard]] Model read_model(const threebody::io::Path& path);

struct DisplacementSettings {
    threebody::ml::Index count = 3000;  ///< training pairs; there are a tenth as many test pairs
    int members = 8;
    int epochs = 40;
};

/// The kept displacement networks of a model, trained now if there are none.
[[nodiscard]] threebody::ml::Ensemble<threebody::ml::Regressor> kept_displacement_networks(
    const Model& model, const threebody::ScoreOptions<>& score,
    const DisplacementSettings& settings = {});

}  // namespace support
