#pragma once

#include <threebody/ml/rows.hpp>
#include <threebody/random.hpp>

namespace threebody::ml {

using threebody::Random;

/// Points from the standard normal distribution, one a row.
[[nodiscard]] inline Rows<> standard_normal(Index rows, Index columns, Random random) {
    Rows<> points(rows, columns);
    for (float& value : points.reshaped<Eigen::RowMajor>())
        value = static_cast<float>(random.normal());
    return points;
}

}  // namespace threebody::ml
