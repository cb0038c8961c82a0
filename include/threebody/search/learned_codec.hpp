#pragma once

#include <cstddef>
#include <utility>

#include <threebody/ml/pca.hpp>
#include <threebody/ml/vae_ensemble.hpp>
#include <threebody/search/codec.hpp>

namespace threebody::search {

/// The Codec of a model that has `ml::encode` and `ml::decode`.
template <class Model>
class LearnedCodec final : public Codec {
public:
    /// `latent` holds the moments of the model's own latent numbers.
    LearnedCodec(Model model, ml::Moments latent, double log_range)
        : model_(std::move(model)), latent_(std::move(latent)), log_range_(log_range) {}

    /// Takes those moments from a sample of potentials.
    [[nodiscard]] static LearnedCodec calibrated(Model model, const ml::RowsView<>& sample, double log_range) {
        ml::Moments latent = ml::column_moments(ml::encode(model, sample));
        return {std::move(model), std::move(latent), log_range};
    }

    [[nodiscard]] GridShape shape() const override {
        return {static_cast<std::size_t>(model_.features()), log_range_};
    }

    [[nodiscard]] ml::Index latent_size() const override { return latent_.mean.size(); }

    [[nodiscard]] ml::Rows<> encode(const ml::RowsView<>& potentials) const override {
        ml::Rows<> latent = ml::encode(model_, potentials);
        latent_.standardise(latent);
        return latent;
    }

    [[nodiscard]] ml::Rows<> decode(const ml::RowsView<>& latent) const override {
        detail::require(latent.cols() == latent_size(), "decode: a latent point needs ", latent_size(), " numbers");
        ml::Rows<> own = latent;
        latent_.restore(own);
        return ml::decode(model_, own);
    }

    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] const ml::Moments& latent_moments() const { return latent_; }

private:
    Model model_;
    ml::Moments latent_;
    double log_range_;
};

using VaeCodec = LearnedCodec<ml::VaeEnsemble>;
using PcaCodec = LearnedCodec<ml::Pca>;

/// The mean absolute error of the potentials after encoding and decoding.
[[nodiscard]] inline double reconstruction_loss(const Codec& codec, const ml::RowsView<>& potentials) {
    return (codec.decode(codec.encode(potentials)) - potentials).cast<double>().cwiseAbs().mean();
}

}  // namespace threebody::search
