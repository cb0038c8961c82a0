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
    /// The model was trained on a grid with this range of ln r.
    explicit LearnedCodec(Model model, double log_range = GridShape().log_range)
        : model_(std::move(model)), log_range_(log_range) {}

    [[nodiscard]] GridShape shape() const override {
        return {static_cast<std::size_t>(model_.features()), log_range_};
    }
    [[nodiscard]] ml::Index latent_size() const override { return ml::latent_size(model_); }

    [[nodiscard]] ml::Rows<> encode(const ml::RowsView<>& potentials) const override {
        return ml::encode(model_, potentials);
    }

    [[nodiscard]] ml::Rows<> decode(const ml::RowsView<>& latent) const override {
        return ml::decode(model_, latent);
    }

    [[nodiscard]] const Model& model() const { return model_; }

private:
    Model model_;
    double log_range_;
};

using VaeCodec = LearnedCodec<ml::VaeEnsemble>;
using PcaCodec = LearnedCodec<ml::Pca>;

/// The mean absolute error of the potentials after encoding and decoding.
[[nodiscard]] inline double reconstruction_loss(const Codec& codec,
                                                const ml::RowsView<>& potentials) {
    return (codec.decode(codec.encode(potentials)) - potentials).cast<double>().cwiseAbs().mean();
}

}  // namespace threebody::search
