#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <threebody/search/detail/streams.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/random_potentials.hpp>
#include <threebody/search/training.hpp>

namespace threebody::search {

THREEBODY_HEAVY TrainingSet training_set(const ml::RowsView<>& potentials, double log_range) {
    constexpr ml::Index stride = TrainingSet::test_stride;
    const ml::Index tests = potentials.rows() / stride;
    TrainingSet set{ml::Rows<>(potentials.rows() - tests, potentials.cols()),
                    ml::Rows<>(tests, potentials.cols()), log_range};
    for (ml::Index i = 0; i < potentials.rows(); ++i) {
        numerics::require(numerics::all_finite(potentials.row(i).data(),
                                               static_cast<std::size_t>(potentials.cols())),
                          "row ", i + 1, " is not finite");
        (i % stride == stride - 1 ? set.test.row(i / stride) : set.training.row(i - i / stride)) =
            potentials.row(i);
    }
    return set;
}

THREEBODY_HEAVY TrainingSet random_training_set(std::size_t count, const GridShape& shape,
                                                std::uint64_t seed, const Progress& progress) {
    const Array<> potentials = PotentialGenerator(shape).rows(count, seed, 0, progress);
    return training_set(as_rows(potentials), shape.log_range);
}

THREEBODY_HEAVY void check_training_size(std::size_t count, std::size_t steps,
                                         const TrainingOptions& options) {
    using numerics::require;
    constexpr std::size_t least_count = std::size_t{3} * TrainingSet::test_stride;
    constexpr std::size_t least_steps = 9;  // for two convolutions of stride 3
    constexpr std::size_t max_values = 2'000'000'000;
    constexpr std::size_t max_weights = 800'000'000;
    require(options.members >= 1, "training needs at least one member");
    require(count >= least_count, "training needs at least ", least_count, " potentials, not ",
            count);
    require(steps >= least_steps, "training needs at least ", least_steps, " steps, not ", steps);
    require(count <= max_values / steps, "it has more than the limit of ", max_values, " values");
    // Nearly all weights are in the decoders' last layers, of steps x steps.
    if (options.codec == CodecKind::vae &&
        steps > max_weights / static_cast<std::size_t>(options.members) / steps) {
        throw TooManyWeights(numerics::text(options.members, " VAEs of ", steps,
                                            " steps pass the limit of ", max_weights, " weights"));
    }
}

THREEBODY_HEAVY TrainedCodec train_codec(TrainingSet data, const TrainingOptions& options,
                                         ml::Checkpoint<ml::VaeEnsemble> checkpoint,
                                         const Progress& progress) {
    check_training_size(static_cast<std::size_t>(data.training.rows() + data.test.rows()),
                        static_cast<std::size_t>(data.training.cols()), options);
    numerics::require(data.test.rows() >= 2 && data.log_range > 0,
                      "train_codec: it needs two test potentials, and a positive range of ln r");
    const Random random = detail::stream(options.seed, detail::Purpose::weights);
    ml::VaeOptions vae = options.printed_recipe ? ml::VaeOptions::printed() : ml::VaeOptions();
    vae.schedule.epochs = options.epochs;

    TrainedCodec trained;
    if (options.codec == CodecKind::pca) {
        const ml::Index dimensions = std::min(
            {options.members * vae.latent, data.training.cols(), data.training.rows() - 1});
        trained.codec = std::make_shared<PcaCodec>(
            ml::fit_pca(data.training, dimensions, random, progress), data.log_range);
        trained.test_loss = {reconstruction_loss(*trained.codec, data.test)};
    } else {
        ml::VaeEnsemble ensemble =
            ml::train_ensemble<ml::Vae<>>({{}, std::move(data.training)}, {{}, data.test}, vae,
                                          options.members, random, std::move(checkpoint), progress);
        for (const auto& stage : ensemble.stages) trained.test_loss.push_back(stage.test_loss);
        trained.codec = std::make_shared<VaeCodec>(std::move(ensemble), data.log_range);
    }
    trained.latent_spread = ml::column_moments(trained.codec->encode(data.test)).deviation;
    return trained;
}

}  // namespace threebody::search
