#pragma once

#include <cstddef>

#include <threebody/ml/regressor.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>

namespace threebody::search {

/// Random latent points and their displacements, from which the networks of Sec. IV.2.1 learn. The
/// paper finds each target by a grid search; here it is the closed form. The points spread more
/// widely than those that the networks will meet, or a rare far one would get several times its
/// poles.
[[nodiscard]] inline ml::Examples displacement_examples(const Codec& codec, ml::Index count,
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

}  // namespace threebody::search
