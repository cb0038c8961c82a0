#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <threebody/ml/training.hpp>

// The convolutional variational autoencoder of B. Kaspschak and U.-G. Meissner,
// Mach. Learn. Sci. Tech. 3, 025003 (2022), Sec. IV.1. Equation numbers are theirs.

namespace threebody::ml {

struct Architecture {
    Index features = 1000;
    Index latent = 3;
    Index channels = 16;

    /// The positions that are left after two convolutions of stride 3.
    [[nodiscard]] Index length() const {
        numerics::require(
            features >= 9 && latent > 0 && channels > 0,
            "Architecture: it needs at least 9 features, a latent dimension and a channel");
        return features / 9;
    }

    /// Fig. 4a. The outputs are the means, then the logarithms of the deviations.
    [[nodiscard]] std::vector<Shape> encoder() const {
        return {convolution(1, channels, 3, 3 * length(), Activation::gelu),
                convolution(channels, channels, 3, length(), Activation::gelu),
                dense(channels * length(), 2 * latent)};
    }

    /// Fig. 4b, with any number of outputs.
    [[nodiscard]] std::vector<Shape> decoder(Index outputs) const {
        return {dense(latent, channels * length()),
                transposed_convolution(channels, channels, 3, length(), Activation::gelu),
                transposed_convolution(channels, 1, 3, 3 * length(), Activation::gelu),
                dense(9 * length(), outputs)};
    }
};

/// The defaults keep the paper's size, beta, batch and epochs, and boost to a lower error than its
/// recipe. A member that is trained gently leaves a simpler residual for the next one.
struct VaeOptions {
    Index latent = 3;
    Index channels = 16;
    double beta = 1e-4;  ///< the weight of the KL divergence, Eq. (58)
    Distance distance = Distance::rms;
    Scaling scaling = Scaling::common;
    Schedule schedule{.decay = Decay::linear};
    AdamOptions adam{.beta2 = 0.99, .last_layer = 0.2};

    /// Sec. IV.1.2.
    [[nodiscard]] static VaeOptions printed() {
        return {
            .distance = Distance::l1, .scaling = Scaling::by_feature, .schedule = {}, .adam = {}};
    }
};

template <class Real = float>
struct Vae {
    using Options = VaeOptions;

    Network<Real> encoder;
    Network<Real> decoder;

    /// All parameters start at zero.
    [[nodiscard]] static Vae blank(const Architecture& architecture) {
        return {make_network<Real>(architecture.encoder()),
                make_network<Real>(architecture.decoder(architecture.features))};
    }

    [[nodiscard]] Index latent_size() const { return decoder.front().shape().inputs; }

    /// The means of the encoded distributions.
    [[nodiscard]] Rows<Real> encode(const RowsView<Real>& rows) const {
        return run(encoder, rows).leftCols(latent_size());
    }

    /// Calls take(first row, block) with the reconstruction of each block of rows. `take` may
    /// change the rows.
    template <class Take>
    void predict(const RowsView<Real>& rows, Take take) const {
        run(decoder, encode(rows), take);
    }

    /// Trains a new autoencoder on the rows, which are also the targets.
    [[nodiscard]] static Vae train(const RowsView<Real>& rows, const RowsView<Real>& targets,
                                   const VaeOptions& options, Random random,
                                   const Progress& progress = {});
};

/// The loss of Eq. (58) on one batch, and its gradient.
template <class Real = float>
class VaeLoss {
public:
    VaeLoss(const Vae<Real>& vae, const VaeOptions& options)
        : encoding_(vae.encoder, options.schedule.batch),
          decoding_(vae.decoder, options.schedule.batch),
          beta_(static_cast<Real>(options.beta)),
          distance_(options.distance) {
        numerics::require(options.beta >= 0, "VaeLoss: beta must not be negative");
        encoding_.prepare_training(vae.encoder);
        decoding_.prepare_training(vae.decoder);
        // The input is also the target, so it has a row for every feature, even those that the
        // encoder's strides leave out.
        encoding_.input() = decoding_.output();
        noise_ = decoding_.input();
    }

    /// The loss on the chosen rows. The rules receive its gradient, as in `Pass::backward`.
    template <class EncoderRule, class DecoderRule>
    double operator()(const Vae<Real>& vae, const RowsView<Real>& data, std::span<const Index> rows,
                      Random& random, EncoderRule encoder_rule, DecoderRule decoder_rule) {
        const Index samples = std::ssize(rows);
        const Index latent = vae.latent_size();
        gather_batch(data, rows, encoding_.input());
        encoding_.forward(vae.encoder);

        const Array mean = encoding_.output().topRows(latent);
        const Array log_sigma = encoding_.output().bottomRows(latent);
        const Array sigma = log_sigma.exp();
        for (Index j = 0; j < samples; ++j) {
            for (Index i = 0; i < latent; ++i) noise_(i, j) = static_cast<Real>(random.normal());
        }
        decoding_.input() = mean + noise_ * sigma;
        decoding_.forward(vae.decoder);
        const double reconstruction = mean_distance(
            distance_, decoding_.output(), encoding_.input(), samples, decoding_.output_gradient());
        decoding_.backward(vae.decoder, samples, Pass<Real>::Reach::input, decoder_rule);

        const Real weight = beta_ / static_cast<Real>(samples);
        const Array pull = decoding_.input_gradient();
        encoding_.output_gradient().topRows(latent) = pull + weight * mean;
        encoding_.output_gradient().bottomRows(latent) =
            pull * noise_ * sigma + weight * (sigma.square() - 1);
        encoding_.output_gradient().rightCols(mean.cols() - samples).setZero();
        encoding_.backward(vae.encoder, samples, Pass<Real>::Reach::parameters, encoder_rule);
        // Eq. (57).
        return reconstruction +
               weight / 2 *
                   (mean.square() + sigma.square() - 1 - 2 * log_sigma).leftCols(samples).sum();
    }

private:
    using Array = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

    Pass<Real> encoding_;
    Pass<Real> decoding_;
    Real beta_;
    Distance distance_;
    Array noise_;
};

template <class Real>
Vae<Real> Vae<Real>::train(const RowsView<Real>& rows, const RowsView<Real>& /*targets*/,
                           const VaeOptions& options, Random random, const Progress& progress) {
    Vae vae = blank({rows.cols(), options.latent, options.channels});
    randomise(vae.encoder, random, vae.encoder.size());
    // The last layer starts at zero. A random one adds noise that ten epochs do not remove.
    randomise(vae.decoder, random, vae.decoder.size() - 1);
    Adam<Real> encoder_adam(vae.encoder, options.adam);
    Adam<Real> decoder_adam(vae.decoder, options.adam);
    VaeLoss<Real> loss(vae, options);
    for_batches(rows.rows(), options.schedule, random, progress,
                [&](std::span<const Index> batch, double rate) {
                    loss(vae, rows, batch, random, encoder_adam.step(rate),
                         decoder_adam.step(rate));
                });
    return vae;
}

}  // namespace threebody::ml
