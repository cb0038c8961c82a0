#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <type_traits>

#include <threebody/detail/eigen.hpp>

#include <unsupported/Eigen/SpecialFunctions>

#include <threebody/detail/lanes.hpp>

namespace threebody::ml {

/// Replaces each x by GELU(x) = x Phi(x), in its exact form. Unless `slopes` is null, it receives
/// the derivatives Phi(x) + x phi(x).
template <class Real>
THREEBODY_KERNEL void gelu(Real* values, Real* slopes, std::size_t count) {
    using namespace threebody::detail;  // NOLINT(google-build-using-namespace)
    using std::exp;
    // Eigen vectorises erf only for float.
    using V = std::conditional_t<Eigen::internal::packet_traits<Real>::HasErf && std::is_same_v<Real, float>, Lanes<Real>, Real>;
    const V half(Real(0.5));
    for (std::size_t i = 0; i < count; i += lane_count<V>) {
        const V x = load_some<V>(values + i, count - i);
        const V scaled = x * V(std::numbers::sqrt2_v<Real> / 2);
        V erf;
        if constexpr (Single<V>) {
            erf = std::erf(scaled);
        } else {
            erf = V::zip([](const auto& part) { return Eigen::internal::perf(part); }, scaled);
        }
        const V share = mad(erf, half, half);
        store_some(values + i, count - i, V(x * share));
        if (slopes == nullptr) continue;
        // The bound keeps the density out of the slow subnormal range.
        const V density = exp(-smaller(V(scaled * scaled), V(Real(40))));
        store_some(slopes + i, count - i, mad(V(scaled * V(std::numbers::inv_sqrtpi_v<Real>)), density, share));
    }
}

}  // namespace threebody::ml
