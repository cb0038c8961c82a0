#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include <threebody/ml/genetic.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>

namespace threebody::search {

/// Judges one decoded potential from its score and its poles. It is called from several threads.
using PoleLoss = std::function<double(const Score<>&, std::span<const double> log_poles)>;

/// One displacement for each latent point.
using Displacements = std::function<ml::Rows<>(const ml::RowsView<>&)>;

struct LatentLossOptions {
    ScoreOptions<> score{};
    PoleLoss loss{};                ///< LCLoss if empty
    Displacements displacements{};  ///< the closed form if empty
};

/// The loss that the genetic algorithm minimises: decode, displace, find the poles, judge them.
/// A potential with under three poles, or one past the `limits`, has an infinite loss.
/// The codec must outlive the result.
[[nodiscard]] inline ml::BatchLoss latent_loss(const Codec& codec,
                                               const LatentLossOptions& options = {}) {
    return [&codec, options,
            prototype = Scorer<>(codec.shape().grid(), options.score)](const ml::Rows<>& latent) {
        std::vector<double> losses(static_cast<std::size_t>(latent.rows()),
                                   std::numeric_limits<double>::infinity());
        // Each task decodes its own rows, so that they are still in its cache when it scores them.
        constexpr ml::Index batch = 32;
        const ml::Index block =
            batch *
            std::clamp<ml::Index>(latent.rows() / (batch * 4 * numerics::thread_count()) + 1, 1, 4);
        ml::detail::for_row_blocks(latent.rows(), block, [&](ml::Index first, ml::Index count) {
            const ml::Rows<> potentials = codec.decode(latent.middleRows(first, count));
            const ml::Rows<> given = options.displacements
                                         ? options.displacements(latent.middleRows(first, count))
                                         : ml::Rows<>();
            Scorer<> scorer = prototype;
            for (ml::Index i = 0; i < count; ++i) {
                Score<> score;
                try {
                    score = scorer(
                        ml::row_span(potentials, i),
                        given.size() > 0 ? std::optional<double>(given(i, 0)) : std::nullopt);
                } catch (const std::invalid_argument&) {
                    continue;
                }
                if (!score.lc_loss) continue;
                losses[static_cast<std::size_t>(first + i)] =
                    options.loss ? options.loss(score, scorer.log_poles()) : *score.lc_loss;
            }
        });
        return losses;
    };
}

}  // namespace threebody::search
