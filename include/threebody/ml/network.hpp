#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <threebody/ml/detail/passes.hpp>
#include <threebody/ml/layer.hpp>

namespace threebody::ml {

/// Layers in sequence.
template <class Real = float>
using Network = std::vector<Layer<Real>>;

/// A network whose parameters are all zero.
template <class Real = float>
[[nodiscard]] Network<Real> make_network(const std::vector<Shape>& shapes) {
    numerics::require(!shapes.empty(), "make_network: it needs a layer");
    Network<Real> network;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        numerics::require(i == 0 || fits(shapes[i - 1], shapes[i]), "make_network: layer ", i + 1,
                          " does not fit the one before it");
        network.emplace_back(shapes[i]);
    }
    return network;
}

/// Draws the parameters of the first `layers` layers.
template <class Real>
void randomise(Network<Real>& network, Random& random, std::size_t layers) {
    for (std::size_t i = 0; i < layers; ++i) network[i].randomise(random);
}

/// The activations of one batch in a network, and the memory that its passes need. Each array has
/// a row for each feature and a column for each sample, with spare columns to fill the SIMD lanes.
/// A column's result does not depend on the other columns.
template <class Real = float>
class Pass {
public:
    Pass(const Network<Real>& network, Index samples) : scratch_(network.size()) {
        const Index width = Layer<Real>::padded(samples);
        const Shape& first = network.front().shape();
        values_.push_back(Rows<Real>::Zero(first.inputs * first.positions, width));
        for (const Layer<Real>& layer : network) {
            values_.push_back(
                Rows<Real>::Zero(layer.shape().outputs * layer.shape().positions, width));
        }
    }

    [[nodiscard]] Rows<Real>& input() { return values_.front(); }
    [[nodiscard]] const Rows<Real>& output() const { return values_.back(); }

    /// The input (0) and the output of each layer (from 1).
    [[nodiscard]] const Rows<Real>& values(std::size_t stage) const { return values_[stage]; }

    /// Computes the output from the input.
    void forward(const Network<Real>& network) {
        for (std::size_t i = 0; i < network.size(); ++i) {
            detail::forward(network[i], values_[i].data(), values_[i + 1].data(), slopes(i + 1),
                            width());
        }
    }

    /// Makes `forward` keep what `backward` needs.
    void prepare_training(const Network<Real>& network) {
        for (std::size_t stage = 0; stage < values_.size(); ++stage) {
            const bool activated =
                stage > 0 && network[stage - 1].shape().activation != Activation::none;
            deltas_.push_back(Rows<Real>::Zero(values_[stage].rows(), width()));
            slopes_.push_back(Rows<Real>::Zero(activated ? values_[stage].rows() : 0, width()));
        }
    }

    /// The derivative of the loss by the output, which the caller sets before `backward`. It must
    /// be zero in the spare columns.
    [[nodiscard]] Rows<Real>& output_gradient() { return deltas_.back(); }

    /// The derivative of the loss by the input, after `backward` was asked for it.
    [[nodiscard]] const Rows<Real>& input_gradient() const { return deltas_.front(); }

    enum class Reach : unsigned char { parameters, input };

    /// Backpropagates the first `samples` columns. `rule(i)` returns a function of (offset, lanes)
    /// that receives the gradient of layer i's parameters. It may change those parameters, because
    /// the pass no longer needs them.
    template <class Rule>
    void backward(const Network<Real>& network, Index samples, Reach reach, Rule rule) {
        if (slopes_.back().size() > 0) deltas_.back().array() *= slopes_.back().array();
        for (std::size_t i = network.size(); i-- > 0;) {
            const Real* delta = deltas_[i + 1].data();
            if (i > 0 || reach == Reach::input) {
                detail::backward(network[i], delta, slopes(i), deltas_[i].data(), width(), spare_);
            }
            detail::differentiate(network[i], values_[i].data(), delta, width(), samples,
                                  scratch_[i], rule(i));
        }
    }

private:
    [[nodiscard]] Index width() const { return values_.front().cols(); }

    [[nodiscard]] Real* slopes(std::size_t stage) {
        return slopes_.empty() || slopes_[stage].size() == 0 ? nullptr : slopes_[stage].data();
    }

    std::vector<Rows<Real>> values_;
    std::vector<Rows<Real>> slopes_;
    std::vector<Rows<Real>> deltas_;
    std::vector<Rows<Real>> scratch_;
    Rows<Real> spare_;
};

/// Runs a network on all rows, on all threads, and calls take(first row, outputs) for each block.
/// `outputs` has one row a sample. Columns of `inputs` that the first layer does not reach are
/// ignored.
template <class Real, class Take>
void run(const Network<Real>& network, const RowsView<Real>& inputs, Take take) {
    const Shape& shape = network.front().shape();
    const Index features = shape.inputs * shape.positions;
    numerics::require(inputs.cols() >= features, "run: the network takes ", features,
                      " values, not ", inputs.cols());
    for_row_blocks(inputs.rows(), balanced_block(inputs.rows()), [&](Index first, Index count) {
        Pass<Real> pass(network, row_batch);
        for (Index row = first; row < first + count; row += row_batch) {
            const Index samples = std::min(row_batch, first + count - row);
            pass.input().leftCols(samples) = inputs.block(row, 0, samples, features).transpose();
            pass.forward(network);
            take(row, pass.output().leftCols(samples).transpose());
        }
    });
}

/// The outputs of a network, one row for each row of `inputs`.
template <class Real>
[[nodiscard]] Rows<Real> run(const Network<Real>& network, const RowsView<Real>& inputs) {
    const Shape& last = network.back().shape();
    Rows<Real> outputs(inputs.rows(), last.outputs * last.positions);
    run(network, inputs,
        [&](Index row, const auto& part) { outputs.middleRows(row, part.rows()) = part; });
    return outputs;
}

}  // namespace threebody::ml
