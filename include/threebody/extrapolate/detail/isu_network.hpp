#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <threebody/numerics/decay.hpp>
#include <threebody/random.hpp>

// The 2-8-1 network, for plain numbers and for SIMD lanes.

namespace threebody::extrapolate::detail {

using namespace numerics;

inline constexpr std::size_t hidden_units = 8;
inline constexpr std::size_t weight_count = 4 * hidden_units + 1;

/// For each hidden unit its weights of x and y, its bias and its output weight; then the last bias.
template <class V>
using Weights = std::array<V, weight_count>;

template <class V>
using Hidden = std::array<V, hidden_units>;

/// Nmax, hw and the value, each scaled to [-1, 1].
template <class V>
struct Sample {
    V x;
    V y;
    V target;
};

/// The input of one hidden unit.
template <class V>
[[nodiscard]] THREEBODY_INLINE V unit_input(const Weights<V>& w, std::size_t unit, const V& x,
                                            const V& y) {
    return mad(w[4 * unit], x, mad(w[4 * unit + 1], y, w[4 * unit + 2]));
}

/// The output at (x, y). `hidden` receives the tanh of each unit, which is computed from
/// exp(-2 |z|) because lanes have no tanh.
template <class V>
[[nodiscard]] THREEBODY_INLINE V network_output(const Weights<V>& w, const V& x, const V& y,
                                                Hidden<V>& hidden) {
    using std::abs;
    V sum = w.back();
    THREEBODY_UNROLL
    for (std::size_t i = 0; i < hidden_units; ++i) {
        const V z = unit_input(w, i, x, y);
        const V small = decay(V(V(-2.0) * abs(z)));
        const V size = (V(1.0) - small) / (V(1.0) + small);
        hidden[i] = if_less(z, V(0.0), V(-size), size);
        sum = mad(w[4 * i + 3], hidden[i], sum);
    }
    return sum;
}

/// The initialisation of Nguyen and Widrow, which spreads the hidden units over the square of the
/// inputs.
[[nodiscard]] inline Weights<double> initial_weights(Random& random) {
    const double size = 0.7 * std::sqrt(double{hidden_units});
    Weights<double> w{};
    for (double& weight : w) weight = random.uniform(-1, 1);
    for (std::size_t i = 0; i < hidden_units; ++i) {
        const double factor = size / std::hypot(w[4 * i], w[4 * i + 1]);
        const double position = 2 * static_cast<double>(i) / double{hidden_units - 1} - 1;
        w[4 * i] *= factor;
        w[4 * i + 1] *= factor;
        w[4 * i + 2] = std::copysign(size, w[4 * i]) * position;
    }
    return w;
}

}  // namespace threebody::extrapolate::detail
