#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <threebody/numerics/lanes.hpp>

namespace threebody::numerics {

/// exp(x) for x <= 0.
template <class V>
[[nodiscard]] THREEBODY_INLINE V decay(const V& x) {
    using std::exp;
    return exp(x);
}

/// Eigen's general exponential spends most of its time on the ends of the range, and took a fifth
/// of the time of scoring a potential. Below exp(-708) this one stays at that value.
template <int Registers>
[[nodiscard]] THREEBODY_INLINE Simd<double, Registers> decay(const Simd<double, Registers>& x) {
    using V = Simd<double, Registers>;
    const V bounded = larger(x, V(-708.0));
    // Adding this rounds to a whole number n, and leaves the biased exponent of 2^n in the low
    // bits.
    const V shift(0x1.8p52 + 1023);
    const V shifted = mad(bounded, V(std::numbers::log2e), shift);
    const V n = shifted - shift;
    // ln 2 in two parts, of which the first times n is exact.
    // NOLINTNEXTLINE(modernize-use-std-numbers)
    const V rest = mad(n, V(-0x1.a39ef35793c76p-33), mad(n, V(-0x1.62e42feep-1), bounded));
    double coefficient = 1.0 / 6'227'020'800;  // 1 / 13!
    V sum(coefficient);
    THREEBODY_UNROLL
    for (int k = 13; k > 0; --k) sum = mad(sum, rest, V(k > 2 ? coefficient *= k : 1.0));
    auto powers = unpack<double>(shifted);
    for (double& power : powers)
        power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(power) << 52U);
    return sum * load<V>(powers.data());
}

}  // namespace threebody::numerics
