#pragma once

#include <cstddef>
#include <utility>

#include <threebody/search/detail/streams.hpp>
#include <threebody/search/displacement_networks.hpp>

namespace threebody::search {

THREEBODY_HEAVY ml::Examples displacement_examples(const Codec& codec, ml::Index count,
                                                   const ScoreOptions<>& options,
                                                   const ml::Random& random) {
    constexpr float spread = 1.4F;
    ml::Examples examples{spread * ml::standard_normal(count, codec.latent_size(), random),
                          ml::Rows<>(count, 1)};
    const ml::Rows<> potentials = codec.decode(examples.inputs);
    const auto all = scores(codec.shape().grid(), ml::as_span(potentials), options);
    for (ml::Index i = 0; i < count; ++i)
        examples.targets(i, 0) = static_cast<float>(all[static_cast<std::size_t>(i)].displacement);
    return examples;
}

THREEBODY_HEAVY DisplacementNetworks train_displacement_networks(
    const Codec& codec, const ScoreOptions<>& score, const DisplacementOptions& options,
    ml::Checkpoint<DisplacementNetworks> checkpoint, const Progress& progress) {
    using detail::Purpose, detail::stream;
    constexpr ml::Index examples_per_test = 10;
    numerics::require(options.count >= examples_per_test,
                      "train_displacement_networks: it needs at least ", examples_per_test,
                      " examples");
    ml::RegressorOptions regressor{.features = static_cast<ml::Index>(codec.shape().steps)};
    regressor.schedule.epochs = options.epochs;
    return ml::train_ensemble<ml::Regressor>(
        displacement_examples(codec, options.count, score,
                              stream(options.seed, Purpose::training_pairs)),
        displacement_examples(codec, options.count / examples_per_test, score,
                              stream(options.seed, Purpose::test_pairs)),
        regressor, options.members, stream(options.seed, Purpose::weights), std::move(checkpoint),
        progress);
}

}  // namespace threebody::search
