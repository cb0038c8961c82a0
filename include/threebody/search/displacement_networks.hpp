#pragma once

#include <cstdint>

#include <threebody/ml/regressor.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>

namespace threebody::search {

/// Random latent points and their displacements, from which the networks of Sec. IV.2.1 learn. The
/// paper finds each target by a grid search; here it is the closed form. The points spread more
/// widely than those that the networks will meet, or a rare far one would get several times its
/// poles.
[[nodiscard]] THREEBODY_HEAVY ml::Examples displacement_examples(const Codec& codec,
                                                                 ml::Index count,
                                                                 const ScoreOptions<>& options,
                                                                 const ml::Random& random);

struct DisplacementOptions {
    ml::Index count = 3000;  ///< examples for the training; there are a tenth as many for the test
    int members = 8;
    int epochs = 40;
    std::uint64_t seed = 0;
};

/// `ml::predict` gives their displacement for each latent point.
using DisplacementNetworks = ml::Ensemble<ml::Regressor>;

/// Trains the networks for one codec and one channel. A step of the checkpoint is one member.
[[nodiscard]] THREEBODY_HEAVY DisplacementNetworks train_displacement_networks(
    const Codec& codec, const ScoreOptions<>& score, const DisplacementOptions& options = {},
    ml::Checkpoint<DisplacementNetworks> checkpoint = {}, const Progress& progress = {});

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/displacement_networks.hpp>
#endif
