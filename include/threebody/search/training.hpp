#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include <threebody/ml/vae_ensemble.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/search/codec.hpp>

// From scaled potentials to a codec. The same seed gives the same bits on any number of threads.

namespace threebody::search {

/// Scaled potentials, one a row, on a grid with this range of ln r.
struct TrainingSet {
    static constexpr std::size_t default_count = 33'000;  ///< the paper's 30,000 and 3,000
    static constexpr int test_stride = 11;  ///< one potential in so many is for the test

    ml::Rows<> training;
    ml::Rows<> test;
    double log_range;
};

/// Holds out every eleventh potential for the test. Refuses one that is not finite, by its row.
[[nodiscard]] THREEBODY_HEAVY TrainingSet training_set(const ml::RowsView<>& potentials,
                                                       double log_range = GridShape().log_range);

/// The same from `count` potentials of `PotentialGenerator`.
[[nodiscard]] THREEBODY_HEAVY TrainingSet
random_training_set(std::size_t count = TrainingSet::default_count, const GridShape& shape = {},
                    std::uint64_t seed = 1, const Progress& progress = {});

enum class CodecKind : unsigned char { vae, pca };

/// As files and reports spell it.
[[nodiscard]] inline const char* name_of(CodecKind kind) {
    return kind == CodecKind::vae ? "vae" : "pca";
}

struct TrainingOptions {
    CodecKind codec = CodecKind::vae;
    int members = 8;  ///< VAEs of three latent dimensions; PCA takes as many as they have together
    int epochs = 10;  ///< for each VAE
    bool printed_recipe = false;  ///< `ml::VaeOptions::printed`
    std::uint64_t seed = 1;
};

/// VAEs on so fine a grid would not fit in memory. PCA has no such limit.
struct TooManyWeights : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// Throws std::invalid_argument if `count` potentials are too few or too many for training. A
/// caller can ask before it reads or makes them.
THREEBODY_HEAVY void check_training_size(std::size_t count, std::size_t steps,
                                         const TrainingOptions& options);

struct TrainedCodec {
    std::shared_ptr<const Codec> codec;  ///< a `VaeCodec` or a `PcaCodec`
    std::vector<double> test_loss;       ///< L1 in scaled units, after each member; one for PCA
    ml::RowVector latent_spread;         ///< the deviation of each latent number on the test set
};

/// Trains a codec. The state of the VAEs' training is their ensemble, and a step adds a member, as
/// in `ml::Booster`. PCA takes seconds, and saves nothing. Throws NotConverged if training
/// diverges.
[[nodiscard]] THREEBODY_HEAVY TrainedCodec
train_codec(TrainingSet data, const TrainingOptions& options = {},
            ml::Checkpoint<ml::VaeEnsemble> checkpoint = {}, const Progress& progress = {});

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/training.hpp>
#endif
