#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <threebody/search/latent_loss.hpp>

namespace threebody::search {

THREEBODY_HEAVY LatentLoss::LatentLoss(const Codec& codec, LatentLossOptions options)
    : codec_(&codec),
      options_(std::move(options)),
      prototype_(codec.shape().grid(), options_.score) {}

THREEBODY_HEAVY std::vector<double> LatentLoss::operator()(const ml::RowsView<>& latent,
                                                           const Progress& progress) const {
    std::vector<double> losses(static_cast<std::size_t>(latent.rows()),
                               std::numeric_limits<double>::infinity());
    // Each task decodes its own rows, so that they are still in its cache when it scores them.
    constexpr ml::Index max_block = 128;
    const auto judge_rows = [&](ml::Index first, ml::Index count) {
        const ml::Rows<> potentials = codec_->decode(latent.middleRows(first, count));
        ml::Rows<> given;
        if (options_.displacements) {
            given = options_.displacements(latent.middleRows(first, count));
            numerics::require(given.rows() == count && given.cols() == 1,
                              "LatentLoss: each latent point needs one displacement");
        }
        Scorer<> scorer = prototype_;
        for (ml::Index i = 0; i < count; ++i) {
            Score<> score;
            try {
                score =
                    scorer(ml::row_span(potentials, i),
                           given.size() > 0 ? std::optional<double>(given(i, 0)) : std::nullopt);
            } catch (const std::invalid_argument&) {
                continue;
            }
            if (!score.lc_loss) continue;
            losses[static_cast<std::size_t>(first + i)] =
                options_.loss ? options_.loss(score, scorer.log_poles()) : *score.lc_loss;
        }
    };
    ml::for_row_blocks(latent.rows(), std::min(max_block, ml::balanced_block(latent.rows())),
                       judge_rows, progress);
    return losses;
}

THREEBODY_HEAVY ml::BatchLoss latent_loss(const Codec& codec, const LatentLossOptions& options) {
    return LatentLoss(codec, options);
}

}  // namespace threebody::search
