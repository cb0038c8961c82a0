#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <threebody/ml/training.hpp>

// Supervised training of a network.
//
// A loss has `targets(outputs)`, the number of targets that it compares so many outputs with, and
// `differentiate(output, target, samples, gradient)`. Those matrices have a column for each sample.
// It sets the derivative of the mean loss of the first `samples` columns, and zeros in the others.

namespace threebody::ml {

/// The sum of the squared errors of the outputs.
struct SquareLoss {
    [[nodiscard]] static Index targets(Index outputs) { return outputs; }

    static void differentiate(const Rows<>& output, const Rows<>& target, Index samples,
                              Rows<>& gradient) {
        gradient = 2 / static_cast<float>(samples) * (output - target);
        gradient.rightCols(gradient.cols() - samples).setZero();
    }
};

/// The mean of the absolute errors of the outputs.
struct AbsoluteLoss {
    [[nodiscard]] static Index targets(Index outputs) { return outputs; }

    static void differentiate(const Rows<>& output, const Rows<>& target, Index samples,
                              Rows<>& gradient) {
        mean_distance(Distance::l1, output, target, samples, gradient);
    }
};

/// The pinball loss, under which output i learns the quantile levels[i] of one target.
struct QuantileLoss {
    std::vector<float> levels;

    [[nodiscard]] Index targets(Index outputs) const {
        numerics::require(outputs == std::ssize(levels), "QuantileLoss: each output needs a level");
        return 1;
    }

    void differentiate(const Rows<>& output, const Rows<>& target, Index samples,
                       Rows<>& gradient) const {
        const float weight = 1 / static_cast<float>(samples);
        gradient.setZero();
        for (Index i = 0; i < output.rows(); ++i) {
            const float level = levels[static_cast<std::size_t>(i)];
            for (Index j = 0; j < samples; ++j)
                gradient(i, j) = weight * ((output(i, j) > target(0, j) ? 1.0F : 0.0F) - level);
        }
    }
};

struct FitOptions {
    Schedule schedule{};
    AdamOptions adam{};
    double noise = 0;  ///< the deviation of normal noise that is added to the inputs
};

/// Trains a network from a random start, on one row of `inputs` and of `targets` for each example.
template <class Loss>
[[nodiscard]] Network<> fit(const std::vector<Shape>& shapes, const RowsView<>& inputs,
                            const RowsView<>& targets, const Loss& loss, const FitOptions& options,
                            Random random, const Progress& progress = {}) {
    Network<> network = make_network(shapes);
    numerics::require(options.schedule.batch > 0 && options.noise >= 0,
                      "fit: the batch size must be positive, and the noise not negative");
    Pass<> pass(network, options.schedule.batch);
    Rows<> target = Rows<>::Zero(loss.targets(pass.output().rows()), pass.output().cols());
    numerics::require(inputs.rows() > 0 && inputs.rows() == targets.rows() &&
                          inputs.cols() == pass.input().rows() && targets.cols() == target.rows(),
                      "fit: it needs examples, each with ", pass.input().rows(), " inputs and ",
                      target.rows(), " targets");
    randomise(network, random, network.size());
    Adam<> adam(network, options.adam);
    pass.prepare_training(network);
    const auto step = [&](std::span<const Index> rows, double rate) {
        const Index samples = std::ssize(rows);
        gather_batch(inputs, rows, pass.input());
        gather_batch(targets, rows, target);
        if (options.noise > 0) {
            for (float& value : pass.input().leftCols(samples).reshaped())
                value += static_cast<float>(random.normal(0, options.noise));
        }
        pass.forward(network);
        loss.differentiate(pass.output(), target, samples, pass.output_gradient());
        pass.backward(network, samples, Pass<>::Reach::parameters, adam.step(rate));
    };
    for_batches(inputs.rows(), options.schedule, random, progress, step);
    return network;
}

}  // namespace threebody::ml
