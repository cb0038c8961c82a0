#pragma once

#include <array>
#include <cstddef>

#include <threebody/faddeev/detail/basis/element.hpp>

namespace threebody::faddeev::detail {

/// Evaluates the tiles of one cell at a point, with the nodes of an element on the SIMD lanes.
template <class T>
class Interpolator {
public:
    Interpolator() : scale_(element().barycentric.cast<T>()) {
        for (Index k = 1; Column & nodes : others_) {
            for (Index j = 0; j < order; ++j)
                nodes[j] = static_cast<T>(element().nodes[(j + k) % order]);
            ++k;
        }
    }

    /// The sum of the waves, each times factor(wave), at coordinates from -1 to 1.
    template <class Waves, class Factor>
    [[nodiscard]] THREEBODY_INLINE T operator()(const T* tile, double x, double y, Waves waves,
                                                Factor factor) const {
        const Column of_x = polynomials(static_cast<T>(x));
        Column sum = Column::Zero();
        for (Index w = 0; w < waves; ++w, tile += order * order) {
            Column wave = of_x[0] * Eigen::Map<const Column>(tile);
            THREEBODY_UNROLL
            for (Index i = 1; i < order; ++i)
                wave += of_x[i] * Eigen::Map<const Column>(tile + i * order);
            sum += factor(w) * wave;
        }
        return (sum * polynomials(static_cast<T>(y))).sum();
    }

private:
    using Column = Eigen::Array<T, order, 1>;

    [[nodiscard]] THREEBODY_INLINE Column polynomials(T at) const {
        const auto gap = [&](std::size_t k) { return Column(at - others_[k]); };
        static_assert(degree == 7, "the product is written as a tree, which halves its latency");
        return ((scale_ * gap(0)) * (gap(1) * gap(2))) * ((gap(3) * gap(4)) * (gap(5) * gap(6)));
    }

    Column scale_;
    std::array<Column, degree> others_;  ///< lane j holds each node but node j once
};

}  // namespace threebody::faddeev::detail
