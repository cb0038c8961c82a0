#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <threebody/io/tensors.hpp>
#include <threebody/ml/network.hpp>

// A plain network as Tensors. docs/formats.md lists the names.

namespace threebody::io {

/// Adds PREFIX0.weight, PREFIX0.bias, PREFIX1.weight and so on: enough for a reader that knows the
/// shapes of the layers.
inline void store_parameters(Tensors& file, const std::string& prefix,
                             const ml::Network<>& network) {
    for (std::size_t i = 0; i < network.size(); ++i) {
        file.add(numerics::text(prefix, i, ".weight"), network[i].weights());
        file.add(numerics::text(prefix, i, ".bias"), network[i].biases().transpose());
    }
}

/// Adds the parameters, and the shapes as PREFIXlayers.
inline void store(Tensors& file, const std::string& prefix, const ml::Network<>& network) {
    Eigen::Matrix<ml::Index, Eigen::Dynamic, 5> layers(std::ssize(network), 5);
    for (ml::Index i = 0; const ml::Layer<float>& layer : network) {
        const auto& [inputs, outputs, positions, biases, activation] = layer.shape();
        layers.row(i++) << inputs, outputs, positions, biases, static_cast<ml::Index>(activation);
    }
    file.add(prefix + "layers", layers.cast<double>());
    store_parameters(file, prefix, network);
}

/// The network with these shapes. Throws std::invalid_argument unless the file has finite
/// parameters that fit them.
[[nodiscard]] inline ml::Network<> load_network(const Tensors& file, const std::string& prefix,
                                                const std::vector<ml::Shape>& shapes) {
    ml::Network<> network;
    for (const ml::Shape& shape : shapes) {
        const std::string name = numerics::text(prefix, network.size());
        // The weights come first, so that a false header allocates nothing.
        const ml::Rows<> weights = file.finite(name + ".weight", shape.outputs, shape.inputs);
        ml::Layer<float>& layer = network.emplace_back(shape);
        layer.weights() = weights;
        layer.biases() = file.finite(name + ".bias", 1, shape.biases).transpose();
    }
    return network;
}

/// The network that `store` has added under this prefix.
[[nodiscard]] inline ml::Network<> load_network(const Tensors& file, const std::string& prefix) {
    constexpr double max_size = 1e9;  // so that no product of two overflows
    constexpr auto last_activation = static_cast<ml::Index>(ml::Activation::relu);
    const Eigen::ArrayXXd table = file.matrix<double>(prefix + "layers", Tensors::any, 5);
    file.check(table.rows() > 0 && (table == table.floor() && table <= max_size).all() &&
                   (table.leftCols(4) > 0).all() && (table.col(4) >= 0).all(),
               "its table of layers is damaged");
    std::vector<ml::Shape> shapes;
    for (ml::Index i = 0; i < table.rows(); ++i) {
        const auto size = [&](ml::Index column) {
            return static_cast<ml::Index>(table(i, column));
        };
        file.check(size(4) <= last_activation, "the activation of layer ", i + 1, " is unknown");
        shapes.push_back(
            {size(0), size(1), size(2), size(3), static_cast<ml::Activation>(size(4))});
        file.check(size(1) % size(3) == 0 && (i == 0 || ml::fits(shapes.end()[-2], shapes.back())),
                   "its layers do not fit each other");
    }
    return load_network(file, prefix, shapes);
}

/// Writes a file that holds one network.
inline void save_network(const Path& path, const ml::Network<>& network) {
    Tensors file;
    store(file, "", network);
    file.write(path);
}

/// Reads the file of `save_network`. Throws std::invalid_argument if it is damaged.
[[nodiscard]] inline ml::Network<> load_network(const Path& path) {
    return load_network(Tensors::read(path), "");
}

}  // namespace threebody::io
