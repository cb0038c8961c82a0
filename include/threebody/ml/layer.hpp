#pragma once

#include <cmath>

#include <threebody/ml/random.hpp>
#include <threebody/ml/rows.hpp>
#include <threebody/numerics/product.hpp>

namespace threebody::ml {

/// Files store these by their numbers.
enum class Activation : unsigned char { none, gelu, relu };

/// One affine map, applied to `positions` consecutive patches of its input. With the channels of a
/// position next to each other, a convolution whose stride equals its kernel size is such a map,
/// and so is its transpose. A dense layer has one position.
struct Shape {
    Index inputs;   ///< of one patch
    Index outputs;  ///< of one patch
    Index positions;
    Index biases;  ///< output o has the bias o % biases
    Activation activation;

    bool operator==(const Shape&) const = default;
};

/// Whether the output of one layer can be the input of the next.
[[nodiscard]] inline bool fits(const Shape& before, const Shape& after) {
    return before.outputs * before.positions == after.inputs * after.positions;
}

[[nodiscard]] inline Shape dense(Index inputs, Index outputs,
                                 Activation activation = Activation::none) {
    return {inputs, outputs, 1, outputs, activation};
}

/// Kernel size and stride are both `kernel`; the result has `length` positions.
[[nodiscard]] inline Shape convolution(Index channels_in, Index channels_out, Index kernel,
                                       Index length, Activation activation) {
    return {channels_in * kernel, channels_out, length, channels_out, activation};
}

/// Kernel size and stride are both `kernel`; the input has `length` positions.
[[nodiscard]] inline Shape transposed_convolution(Index channels_in, Index channels_out,
                                                  Index kernel, Index length,
                                                  Activation activation) {
    return {channels_in, channels_out * kernel, length, channels_out, activation};
}

/// The weights and biases of a Shape. They start at zero.
template <class Real>
class Layer {
public:
    using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

    explicit Layer(const Shape& shape) : shape_(shape), stride_(shape.inputs) {
        numerics::require(
            shape.inputs > 0 && shape.outputs > 0 && shape.positions > 0 && shape.biases > 0 &&
                shape.outputs % shape.biases == 0,
            "Layer: the sizes must be positive, and the biases must divide the outputs");
        if (is_wide()) {
            stride_ = padded(shape.inputs);
            // Rows a power of two apart would share their cache sets.
            if (stride_ % 256 == 0) stride_ += numerics::tile_width<Real>;
        }
        parameters_.setZero(padded(bias_offset() + shape.biases));
    }

    /// Uniform within 1/sqrt(fan-in), as PyTorch starts its layers.
    void randomise(Random& random) {
        // PyTorch takes the fan-in of a transposed convolution from its outputs.
        const Index fan_in = shape_.biases == shape_.outputs ? shape_.inputs : shape_.outputs;
        const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
        const auto draw = [&] { return static_cast<Real>(random.uniform(-bound, bound)); };
        for (Index o = 0; o < shape_.outputs; ++o) {
            for (Index i = 0; i < shape_.inputs; ++i) weights()(o, i) = draw();
        }
        for (Index o = 0; o < shape_.biases; ++o) biases()[o] = draw();
    }

    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// outputs x inputs.
    [[nodiscard]] auto weights() { return weights_in<Rows<Real>>(parameters_.data()); }
    [[nodiscard]] auto weights() const { return weights_in<const Rows<Real>>(parameters_.data()); }
    [[nodiscard]] auto biases() { return parameters_.segment(bias_offset(), shape_.biases); }
    [[nodiscard]] auto biases() const { return parameters_.segment(bias_offset(), shape_.biases); }

    /// Weights, biases and the padding between them, which has no effect on the output.
    [[nodiscard]] Vector& parameters() { return parameters_; }
    [[nodiscard]] const Vector& parameters() const { return parameters_; }
    [[nodiscard]] Index stride() const { return stride_; }
    [[nodiscard]] Index bias_offset() const { return padded(shape_.outputs * stride_); }

    /// Whether the weight gradient is formed with the inputs on the lanes, not the samples.
    [[nodiscard]] bool is_wide() const {
        return shape_.positions == 1 && shape_.inputs >= 32 && shape_.outputs >= 32;
    }

    [[nodiscard]] static Index padded(Index count) {
        return (count + numerics::tile_width<Real> - 1) / numerics::tile_width<Real> *
               numerics::tile_width<Real>;
    }

private:
    template <class Matrix, class Pointer>
    [[nodiscard]] Eigen::Map<Matrix, 0, Eigen::OuterStride<>> weights_in(Pointer data) const {
        return {data, shape_.outputs, shape_.inputs, Eigen::OuterStride<>(stride_)};
    }

    Shape shape_;
    Index stride_;
    Vector parameters_;
};

}  // namespace threebody::ml
