#pragma once

#include <functional>
#include <span>
#include <vector>

#include <threebody/ml/genetic.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/score.hpp>
#include <threebody/search/codec.hpp>

namespace threebody::search {

/// Judges one decoded potential from its score and its poles. It is called from several threads.
using PoleLoss = std::function<double(const Score<>&, std::span<const double> log_poles)>;

/// One displacement for each latent point. It is called from several threads.
using Displacements = std::function<ml::Rows<>(const ml::RowsView<>&)>;

struct LatentLossOptions {
    ScoreOptions<> score{};
    PoleLoss loss{};                ///< LCLoss if empty
    Displacements displacements{};  ///< the closed form if empty
};

/// The loss that the genetic algorithm minimises: decode, displace, find the poles, judge them.
/// A potential with under three poles, or one past the `limits`, has an infinite loss.
class LatentLoss {
public:
    /// The codec must outlive it.
    THREEBODY_HEAVY LatentLoss(const Codec& codec, LatentLossOptions options);

    /// One loss for each latent point, on all threads.
    [[nodiscard]] THREEBODY_HEAVY std::vector<double> operator()(
        const ml::RowsView<>& latent, const Progress& progress = {}) const;

private:
    const Codec* codec_;
    LatentLossOptions options_;
    Scorer<> prototype_;
};

/// A `LatentLoss` for `ml::evolve`. The codec must outlive the result.
[[nodiscard]] THREEBODY_HEAVY ml::BatchLoss latent_loss(const Codec& codec,
                                                        const LatentLossOptions& options = {});

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/latent_loss.hpp>
#endif
