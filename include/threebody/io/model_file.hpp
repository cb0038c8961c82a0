#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <threebody/io/network_file.hpp>
#include <threebody/ml/regressor.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/training.hpp>

// Codecs, ensembles and the checkpoints of their training as Tensors. docs/formats.md lists the
// names.

namespace threebody::io {

namespace detail {

/// The architecture, as the decoder's weights show it.
[[nodiscard]] inline ml::Architecture load_architecture(const Tensors& file,
                                                        const std::string& prefix) {
    const ml::Rows<> first = file.finite(prefix + "decoder.0.weight");
    const ml::Index channels = file.finite(prefix + "decoder.1.weight").cols();
    file.check(first.rows() >= channels, "its layers do not fit each other");
    return {9 * (first.rows() / channels), first.cols(), channels};
}

inline void store(Tensors& file, const std::string& prefix, const ml::Vae<>& vae) {
    store_parameters(file, prefix + "encoder.", vae.encoder);
    store_parameters(file, prefix + "decoder.", vae.decoder);
}

inline void store(Tensors& file, const std::string& prefix, const ml::Regressor& regressor) {
    store_parameters(file, prefix + "decoder.", regressor.network);
}

}  // namespace detail

/// An ensemble of VAEs or regressors, whole or as the checkpoint of its training.
template <class Member>
void store(Tensors& file, const ml::Ensemble<Member>& ensemble) {
    file.add("mean", ensemble.moments.mean);
    file.add("deviation", ensemble.moments.deviation);
    for (std::size_t i = 0; i < ensemble.stages.size(); ++i) {
        const std::string prefix = numerics::text("member.", i, '.');
        detail::store(file, prefix, ensemble.stages[i].member);
        file.add(prefix + "scale", ensemble.stages[i].scale);
        file.add(prefix + "test_loss", ensemble.stages[i].test_loss);
    }
}

template <class Member>
[[nodiscard]] ml::Ensemble<Member> load_ensemble(const Tensors& file) {
    const ml::Rows<> mean = file.finite("mean", 1, Tensors::any);
    ml::Ensemble<Member> ensemble{{mean, file.finite("deviation", 1, mean.cols())}, {}};
    const ml::Architecture architecture = detail::load_architecture(file, "member.0.");
    for (std::string prefix = "member.0.";
         ensemble.stages.empty() || file.contains(prefix + "scale");
         prefix = numerics::text("member.", ensemble.stages.size(), '.')) {
        Member member{};
        ml::Network<> decoder =
            load_network(file, prefix + "decoder.", architecture.decoder(ensemble.features()));
        if constexpr (std::is_same_v<Member, ml::Regressor>) {
            member.network = std::move(decoder);
        } else {
            file.check(ensemble.features() / 9 == architecture.length(),
                       "its layers do not fit its grid");
            member = {load_network(file, prefix + "encoder.", architecture.encoder()),
                      std::move(decoder)};
        }
        const auto scale = static_cast<float>(file.number(prefix + "scale"));
        file.check(std::isfinite(scale), "the scale of a member is not finite");
        ensemble.stages.push_back({std::move(member), scale, file.number(prefix + "test_loss")});
    }
    return ensemble;
}

inline void store(Tensors& file, const ml::Pca& pca) {
    file.add("mean", pca.mean);
    file.add("axes", pca.axes);
    file.add("units", pca.units);
}

template <class Model>
void store(Tensors& file, const search::LearnedCodec<Model>& codec) {
    file.set_text("codec", std::is_same_v<Model, ml::Pca> ? "pca" : "vae");
    file.add("log_range", codec.shape().log_range);
    store(file, codec.model());
}

[[nodiscard]] inline ml::Pca load_pca(const Tensors& file) {
    const ml::Rows<> axes = file.finite("axes");
    return {file.finite("mean", 1, axes.cols()), axes, file.finite("units", 1, axes.rows())};
}

/// A codec of either kind.
[[nodiscard]] inline std::unique_ptr<search::Codec> load_codec(const Tensors& file) {
    const std::string kind = file.text("codec");
    const double log_range = file.number("log_range");
    if (kind == "vae")
        return std::make_unique<search::VaeCodec>(load_ensemble<ml::Vae<>>(file), log_range);
    file.check(kind == "pca", "its codec is unknown");
    return std::make_unique<search::PcaCodec>(load_pca(file), log_range);
}

/// Refuses a codec that is neither a `VaeCodec` nor a `PcaCodec`.
inline void store(Tensors& file, const search::TrainedCodec& trained) {
    if (const auto* vae = dynamic_cast<const search::VaeCodec*>(trained.codec.get())) {
        store(file, *vae);
    } else if (const auto* pca = dynamic_cast<const search::PcaCodec*>(trained.codec.get())) {
        store(file, *pca);
    } else {
        numerics::refuse("store: only a VaeCodec or a PcaCodec can be stored");
    }
    file.add("test_loss", Eigen::Map<const Eigen::VectorXd>(trained.test_loss.data(),
                                                            std::ssize(trained.test_loss)));
    file.add("latent_spread", trained.latent_spread);
}

[[nodiscard]] inline search::TrainedCodec load_trained_codec(const Tensors& file) {
    std::shared_ptr<const search::Codec> codec = load_codec(file);
    const ml::Rows<double> losses = file.matrix<double>("test_loss");
    return {std::move(codec),
            {losses.data(), losses.data() + losses.size()},
            file.matrix<float>("latent_spread", 1)};
}

}  // namespace threebody::io
