#pragma once

#include <array>
#include <cstddef>

#include <threebody/numerics/lanes.hpp>

namespace threebody::detail {

using namespace numerics;

/// The first `Size` coefficients of a power series. Running a linear recurrence on jets gives the
/// dependence of its result on a parameter.
template <class V, std::size_t Size>
struct Jet {
    std::array<V, Size> coefficient;

    template <class Function>
    THREEBODY_INLINE static Jet generate(Function function) {
        Jet result;
        THREEBODY_UNROLL
        for (std::size_t i = 0; i < Size; ++i) result.coefficient[i] = function(i);
        return result;
    }

    THREEBODY_INLINE const V& operator[](std::size_t i) const { return coefficient[i]; }

    THREEBODY_INLINE friend Jet operator+(const Jet& a, const Jet& b) {
        return generate([&](std::size_t i) THREEBODY_INLINE_LAMBDA { return V(a[i] + b[i]); });
    }
    template <class Factor>
    THREEBODY_INLINE friend Jet operator*(const Factor& a, const Jet& b) {
        return generate([&](std::size_t i) THREEBODY_INLINE_LAMBDA { return V(a * b[i]); });
    }
    template <class Factor>
    THREEBODY_INLINE friend Jet mad(const Factor& a, const Jet& b, const Jet& c) {
        return generate([&](std::size_t i) THREEBODY_INLINE_LAMBDA { return mad(a, b[i], c[i]); });
    }
};

}  // namespace threebody::detail
