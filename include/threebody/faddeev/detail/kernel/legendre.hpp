#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <threebody/faddeev/detail/basis/jacobi_grid.hpp>
#include <threebody/numerics/lanes.hpp>

namespace threebody::faddeev::detail {

/// Two steps of the recurrence at once, for p_l = sqrt(2l + 1) P_l:
/// p_(l+2) = (scale u^2 + shift) p_l + lower p_(l-2).
struct LegendreStep {
    double scale, shift, lower;
};

[[nodiscard]] THREEBODY_APART inline std::array<LegendreStep, max_waves> legendre_steps() {
    const auto c = [](double l) { return l > 0 ? l / std::sqrt(4 * l * l - 1) : 0; };
    std::array<LegendreStep, max_waves> steps{};
    for (double l = 0; LegendreStep & step : steps) {
        const double scale = 1 / (c(l + 1) * c(l + 2));
        step = {scale, -scale * (c(l) * c(l) + c(l + 1) * c(l + 1)), -scale * c(l) * c(l - 1)};
        l += 2;
    }
    return steps;
}

/// Calls take(w, sqrt(2l + 1) P_l(u)) for l = 2w and w below `waves`.
template <class V, class Take>
THREEBODY_INLINE void for_even_legendre(const V& u, Index waves, Take take) {
    static const std::array<LegendreStep, max_waves> steps = legendre_steps();
    const V square = u * u;
    V lower(0.0);
    V value(1.0);
    for (Index w = 0; w < waves; ++w) {
        take(w, value);
        const LegendreStep& step = steps[static_cast<std::size_t>(w)];
        const V next =
            mad(mad(V(step.scale), square, V(step.shift)), value, V(V(step.lower) * lower));
        lower = value;
        value = next;
    }
}

}  // namespace threebody::faddeev::detail
