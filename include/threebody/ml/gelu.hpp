#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <type_traits>
#include <utility>

#include <threebody/ml/rows.hpp>
#include <threebody/numerics/lanes.hpp>

namespace threebody::ml {

namespace detail {

/// erf(t) and t exp(-t^2).
template <class V>
[[nodiscard]] THREEBODY_INLINE std::pair<V, V> erf_and_bell(const V& t) {
    if constexpr (Single<V>) {
        return {std::erf(t), t * std::exp(-t * t)};
    } else {
        // Only its absolute error matters, so the exponential is a short series raised to the 16th
        // power. That takes a third of the work of a general one.
        const V bounded = larger(smaller(t, V(4.5F)), V(-4.5F));
        const V v = bounded * bounded * V(-1.0F / 16);
        V bell(1.0F / 720);
        for (const float coefficient : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
            bell = mad(bell, v, V(coefficient));
        for (int squaring = 0; squaring < 4; ++squaring) bell = bell * bell;
        return {erf(t), bounded * bell};
    }
}

}  // namespace detail

/// Replaces each x by GELU(x) = x Phi(x), in its exact form. Unless `slopes` is null, it receives
/// the derivatives Phi(x) + x phi(x).
template <class Real>
THREEBODY_KERNEL void gelu(Real* values, Real* slopes, std::size_t count) {
    using numerics::mad;
    // The lanes of `erf_and_bell` have the accuracy of float.
    using V = std::conditional_t<numerics::has_lane_erf<Real> && std::is_same_v<Real, float>,
                                 numerics::Lanes<Real, 4>, Real>;
    const V half(Real(0.5));
    numerics::for_lanes<V>(count, [&](std::size_t i, std::size_t left) {
        const V x = numerics::load_some<V>(values + i, left);
        const auto [erf, bell] = detail::erf_and_bell(V(x * V(std::numbers::sqrt2_v<Real> / 2)));
        const V share = mad(erf, half, half);
        numerics::store_some(values + i, left, V(x * share));
        if (slopes != nullptr)
            numerics::store_some(slopes + i, left,
                                 mad(bell, V(std::numbers::inv_sqrtpi_v<Real>), share));
    });
}

}  // namespace threebody::ml
