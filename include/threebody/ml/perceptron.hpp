#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <threebody/ml/training.hpp>

// Dense networks with ReLU between their layers.

namespace threebody::ml {

/// The layers between these widths, from the input to the output.
[[nodiscard]] inline std::vector<Shape> perceptron(const std::vector<Index>& widths) {
    std::vector<Shape> shapes;
    for (std::size_t i = 1; i < widths.size(); ++i) {
        shapes.push_back(dense(widths[i - 1], widths[i],
                               i + 1 < widths.size() ? Activation::relu : Activation::none));
    }
    return shapes;
}

/// The slope of the squared error, for one target.
struct SquareLoss {
    [[nodiscard]] float operator()(Index /*output*/, float error) const { return 2 * error; }
};

/// The slope of the pinball loss, under which output i learns the quantile levels[i] of one target.
struct QuantileLoss {
    std::vector<float> levels;

    [[nodiscard]] float operator()(Index output, float error) const {
        return (error > 0 ? 1.0F : 0.0F) - levels[static_cast<std::size_t>(output)];
    }
};

/// Trains a network from a random start. Each row of `examples` holds the inputs and then a target;
/// `slope(i, output i - target)` is the derivative of a sample's loss.
template <class Loss>
[[nodiscard]] Network<> fit(const std::vector<Shape>& shapes, const RowsView<>& examples,
                            const Loss& slope, const Schedule& schedule, const AdamOptions& options,
                            Random random) {
    Network<> network = make_network(shapes);
    numerics::require(examples.rows() > 0 && examples.cols() == shapes.front().inputs + 1,
                      "fit: it needs examples, each with the network's inputs and one target");
    randomise(network, random, network.size());
    Adam<> adam(network, options);
    Pass<> pass(network, schedule.batch);
    pass.prepare_training(network);
    for_batches(
        examples.rows(), schedule, random, {}, [&](std::span<const Index> rows, double rate) {
            gather_batch(examples, rows, pass.input());
            pass.forward(network);
            Rows<>& gradient = pass.output_gradient();
            gradient.setZero();
            const float weight = 1 / static_cast<float>(rows.size());
            for (Index j = 0; const Index row : rows) {
                const float target = examples(row, examples.cols() - 1);
                for (Index i = 0; i < gradient.rows(); ++i)
                    gradient(i, j) = weight * slope(i, pass.output()(i, j) - target);
                ++j;
            }
            pass.backward(network, std::ssize(rows), Pass<>::Reach::parameters, adam.step(rate));
        });
    return network;
}

}  // namespace threebody::ml
