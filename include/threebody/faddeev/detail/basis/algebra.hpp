#pragma once

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/eigen.hpp>

// The matrix types of the solvers, and the names of numerics/.

namespace threebody::faddeev::detail {

using namespace numerics;
using Eigen::Index;

template <class T>
using MatrixOf = Eigen::MatrixX<T>;
template <class T>
using VectorOf = Eigen::VectorX<T>;
using Matrix = MatrixOf<double>;
using Vector = VectorOf<double>;
using FloatMatrix = MatrixOf<float>;

}  // namespace threebody::faddeev::detail
