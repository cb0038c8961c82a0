#pragma once

#include <algorithm>
#include <cstddef>

#include <threebody/ml/gelu.hpp>
#include <threebody/ml/layer.hpp>
#include <threebody/numerics/product.hpp>

// The three passes through one layer. An array of activations has a row for each feature and a
// column for each sample, so that the samples lie on the lanes.

namespace threebody::ml::detail {

/// The part of a layer's work that one task does.
struct Share {
    Index task;
    Index first_position;
    Index end_position;
    Index first_row;
    Index end_row;
};

inline constexpr Index max_tasks = 16;

/// Where part `part` of `parts` starts, if `rows` are divided in whole tiles.
template <class Real>
[[nodiscard]] Index boundary(Index rows, Index part, Index parts) {
    const Index tiles = (rows + tile_height<Real> - 1) / tile_height<Real>;
    return std::min(rows, tiles * part / parts * tile_height<Real>);
}

/// The number of tasks depends on the layer alone, so sums keep their order on any number of
/// threads.
[[nodiscard]] inline Index task_count(const Shape& shape, Index width) {
    const Index work = (shape.inputs + 8) * shape.outputs * shape.positions * width;
    // Outputs that share a bias cannot go to different tasks.
    const bool indivisible = shape.positions == 1 && shape.biases != shape.outputs;
    return work < 300'000 || indivisible ? 1 : max_tasks;
}

/// Divides the positions among tasks or, if there is only one, the `rows` of the result.
template <class Real, class Task>
void for_shares(const Shape& shape, Index rows, Index width, Task task) {
    const Index tasks = task_count(shape, width);
    const auto row = [&](Index t) { return boundary<Real>(rows, t, tasks); };
    const auto run = [&](std::size_t index) {
        const auto t = static_cast<Index>(index);
        const Index positions = shape.positions;
        task(positions == 1
                 ? Share{t, 0, 1, row(t), row(t + 1)}
                 : Share{t, positions * t / tasks, positions * (t + 1) / tasks, 0, rows});
    };
    parallel_for(static_cast<std::size_t>(tasks), run,
                 tasks == 1 ? Sharing::serial : Sharing::pinned);
}

/// Replaces each x by max(x, 0), in whole tiles. Unless `slopes` is null, it receives 0 or 1.
template <class Real>
THREEBODY_KERNEL void relu(Real* values, Real* slopes, std::size_t count) {
    using V = Lanes<Real>;
    const V zero(Real(0));
    for (std::size_t i = 0; i < count; i += lane_count<V>) {
        const V x = load<V>(values + i);
        store(values + i, larger(x, zero));
        if (slopes != nullptr) store(slopes + i, if_less(zero, x, V(Real(1)), zero));
    }
}

/// `slopes` receives the derivative of the activation, unless it is null.
template <class Real>
void forward(const Layer<Real>& layer, const Real* input, Real* output, Real* slopes, Index width) {
    using V = Lanes<Real>;
    const Shape& shape = layer.shape();
    const Strided<Real> weights{layer.parameters().data(), layer.stride()};
    Eigen::Matrix<Real, Eigen::Dynamic, 1> repeated;
    if (shape.biases != shape.outputs)
        repeated = layer.biases().replicate(shape.outputs / shape.biases, 1);
    const Real* biases = repeated.size() > 0 ? repeated.data() : layer.biases().data();
    for_shares<Real>(shape, shape.outputs, width, [&](const Share& share) {
        for (Index p = share.first_position; p < share.end_position; ++p) {
            Real* out = output + p * shape.outputs * width;
            multiply(
                weights, {input + p * shape.inputs * width, width}, share.first_row, share.end_row,
                shape.inputs, width, [=](Index o, Index) { return V(biases[o]); },
                [=](Index o, Index j, const V& sum) { store(out + o * width + j, sum); });
            if (shape.activation == Activation::none) continue;
            const Index first = (p * shape.outputs + share.first_row) * width;
            const auto activate = shape.activation == Activation::relu ? relu<Real> : gelu<Real>;
            activate(output + first, slopes != nullptr ? slopes + first : nullptr,
                     static_cast<std::size_t>((share.end_row - share.first_row) * width));
        }
    });
}

/// Sets the share's rows of `result` to the gradient that flows back from the outputs `first` to
/// `last - 1`, times `slopes` unless it is null.
template <class Real>
void pull_back(const Layer<Real>& layer, const Share& share, Index first, Index last,
               const Real* delta, const Real* slopes, Real* result, Index width) {
    using V = Lanes<Real>;
    const Shape& shape = layer.shape();
    // This walks down the columns of the weights: a few dozen rows at a time stay in the cache.
    constexpr Index block = 48;
    for (Index p = share.first_position; p < share.end_position; ++p) {
        const Index offset = p * shape.inputs * width;
        Real* out = result + offset;
        for (Index o = first; o < last; o += block) {
            const Real* factor = slopes != nullptr && o + block >= last ? slopes + offset : nullptr;
            multiply<Real>(
                {layer.parameters().data() + o * layer.stride(), 1, layer.stride()},
                {delta + (p * shape.outputs + o) * width, width}, share.first_row, share.end_row,
                std::min(block, last - o), width,
                [=](Index i, Index j) {
                    return o == first ? V(Real(0)) : load<V>(out + i * width + j);
                },
                [=](Index i, Index j, const V& sum) {
                    const Index at = i * width + j;
                    store(out + at, factor != nullptr ? V(sum * load<V>(factor + at)) : sum);
                });
        }
    }
}

/// From the gradient at the layer's sums to that at its inputs, times `slopes` unless it is null.
template <class Real>
void backward(const Layer<Real>& layer, const Real* delta, const Real* slopes, Real* result,
              Index width, Rows<Real>& spare) {
    using V = Lanes<Real>;
    const Shape& shape = layer.shape();
    if (!layer.is_wide() || task_count(shape, width) == 1) {
        for_shares<Real>(shape, shape.inputs, width, [&](const Share& share) {
            pull_back(layer, share, 0, shape.outputs, delta, slopes, result, width);
        });
        return;
    }
    // The other two passes divide the weights by rows. Summing each half of the rows apart lets a
    // thread, or a group of them, keep to the weights that are already in its cache.
    spare.resize(shape.inputs, width);
    const Index middle = boundary<Real>(shape.outputs, 1, 2);
    constexpr Index half = max_tasks / 2;
    for_shares<Real>(shape, shape.inputs, width, [&](const Share& any) {
        const Index t = any.task % half;
        const Share share{t, 0, 1, boundary<Real>(shape.inputs, t, half),
                          boundary<Real>(shape.inputs, t + 1, half)};
        const bool upper = any.task < half;
        pull_back<Real>(layer, share, upper ? 0 : middle, upper ? middle : shape.outputs, delta,
                        nullptr, upper ? result : spare.data(), width);
    });
    for_shares<Real>(shape, shape.inputs, width, [&](const Share& share) {
        for (Index at = share.first_row * width; at < share.end_row * width;
             at += tile_width<Real>) {
            const V sum = load<V>(result + at) + load<V>(spare.data() + at);
            store(result + at, slopes != nullptr ? V(sum * load<V>(slopes + at)) : sum);
        }
    });
}

/// Sums the deltas of a task's rows over its positions and samples. Rows may share a bias.
template <class Real>
THREEBODY_INLINE void sum_bias_gradients(const Shape& shape, const Share& share,
                                         const MatrixPairs<Real>& pairs, Index width,
                                         Real* biases) {
    using V = Lanes<Real>;
    for (Index o = share.first_row; o < share.end_row; ++o) {
        V sum(Real(0));
        for (Index p = 0; p < pairs.count; ++p) {
            const Real* row = pairs.left + p * pairs.left_step + o * width;
            for (Index j = 0; j < width; j += tile_width<Real>) sum = sum + load<V>(row + j);
        }
        Real& bias = biases[o < shape.biases ? o : o % shape.biases];
        bias = total(sum) + (o < shape.biases ? 0 : bias);
    }
}

/// Calls update(offset, gradient) once for each run of lanes in the layer's parameters, from
/// several threads. Only the first `samples` columns of `delta` may differ from zero.
template <class Real, class Update>
void differentiate(const Layer<Real>& layer, const Real* input, const Real* delta, Index width,
                   Index samples, Rows<Real>& scratch, Update update) {
    using V = Lanes<Real>;
    const Shape& shape = layer.shape();
    const Index stride = layer.stride();
    // The gradients that are not handed over at once collect in one row of `scratch` for each task.
    const Index first = layer.is_wide() ? layer.bias_offset() : 0;
    const Index collected = layer.parameters().size() - first;
    const Index partials = shape.positions == 1 ? 1 : task_count(shape, width);
    if (scratch.size() == 0)
        scratch.setZero(partials + (layer.is_wide() ? width : 0), std::max(collected, stride));

    if (layer.is_wide()) {
        for_shares<Real>(shape, shape.inputs, width, [&](const Share& share) {
            const Index count = share.end_row - share.first_row;
            scratch.block(partials, share.first_row, width, count) =
                Eigen::Map<const Rows<Real>>(input + share.first_row * width, count, width)
                    .transpose();
        });
    }
    for_shares<Real>(shape, shape.outputs, width, [&](const Share& share) {
        Real* partial = scratch.row(partials == 1 ? 0 : share.task).data();
        const MatrixPairs<Real> pairs{delta + share.first_position * shape.outputs * width,
                                      input + share.first_position * shape.inputs * width,
                                      shape.outputs * width,
                                      shape.inputs * width,
                                      share.end_position - share.first_position,
                                      width};
        if (layer.is_wide()) {
            multiply<Real>(
                {delta, width}, {scratch.row(partials).data(), scratch.cols()}, share.first_row,
                share.end_row, samples, stride, [](Index, Index) { return V(Real(0)); },
                [=](Index o, Index i, const V& gradient) { update(o * stride + i, gradient); });
        } else if (shape.positions == 1 && shape.inputs > shape.outputs) {
            // Too few outputs to share out, so each task takes some inputs for all of them.
            const Index tasks = task_count(shape, width);
            const Index from = boundary<Real>(shape.inputs, share.task, tasks);
            dot_rows<Real>({delta, input + from * width, 0, 0, 1, width}, 0, shape.outputs,
                           boundary<Real>(shape.inputs, share.task + 1, tasks) - from,
                           partial + from, stride);
        } else {
            dot_rows(pairs, share.first_row, share.end_row, shape.inputs, partial, stride);
        }
        sum_bias_gradients(shape, share, pairs, width, partial + layer.bias_offset() - first);
    });
    for (Index i = 0; i < collected; i += tile_width<Real>) {
        V gradient = load<V>(&scratch(0, i));
        for (Index task = 1; task < partials; ++task)
            gradient = gradient + load<V>(&scratch(task, i));
        update(first + i, gradient);
    }
}

}  // namespace threebody::ml::detail
