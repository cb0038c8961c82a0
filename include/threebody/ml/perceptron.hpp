#pragma once

#include <cstddef>
#include <vector>

#include <threebody/ml/fit.hpp>

namespace threebody::ml {

/// Dense layers between these widths, from the input to the output, with ReLU between them.
[[nodiscard]] inline std::vector<Shape> perceptron(const std::vector<Index>& widths) {
    std::vector<Shape> shapes;
    for (std::size_t i = 1; i < widths.size(); ++i) {
        shapes.push_back(dense(widths[i - 1], widths[i],
                               i + 1 < widths.size() ? Activation::relu : Activation::none));
    }
    return shapes;
}

}  // namespace threebody::ml
