#pragma once

#include <complex>
#include <cstddef>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody::numerics {

/// Complex numbers on lanes, with the real and imaginary parts in separate registers. A product
/// then needs no shuffle, which makes it several times faster than on Eigen's interleaved packets.
template <class Part>
struct Split {
    Part re;
    Part im;

    Split() = default;
    THREEBODY_INLINE Split(const Part& real, const Part& imaginary) : re(real), im(imaginary) {}
    template <class Real>
    THREEBODY_INLINE explicit Split(const Real& real) : re(real), im(Real(0)) {}

    using In = const Split&;
    THREEBODY_INLINE friend Split operator+(In a, In b) { return {a.re + b.re, a.im + b.im}; }
    THREEBODY_INLINE friend Split operator*(const Part& a, In b) { return {a * b.re, a * b.im}; }
    THREEBODY_INLINE friend Split operator*(In a, In b) {
        return {a.re * b.re - a.im * b.im, mad(a.re, b.im, Part(a.im * b.re))};
    }
    THREEBODY_INLINE friend Split mad(const Part& a, In b, In c) {
        return {mad(a, b.re, c.re), mad(a, b.im, c.im)};
    }
    THREEBODY_INLINE friend Split mad(In a, In b, In c) {
        return {mad(a.re, b.re, mad(a.im, Part(-b.im), c.re)),
                mad(a.re, b.im, mad(a.im, b.re, c.im))};
    }
};

/// A real or complex `Scalar` on lanes, and an array of them that lanes load from and store to.
template <class Scalar, std::size_t Size>
struct LaneArray {
    using Part = Lanes<Scalar>;
    using V = Part;
    std::array<Scalar, Size> values;

    [[nodiscard]] THREEBODY_INLINE Scalar at(std::size_t i) const { return values[i]; }
    THREEBODY_INLINE void set(std::size_t i, const Scalar& value) { values[i] = value; }
    THREEBODY_INLINE void put(std::size_t i, const V& value) { store(&values[i], value); }
    [[nodiscard]] THREEBODY_INLINE V get(std::size_t i) const { return load<V>(&values[i]); }
    [[nodiscard]] THREEBODY_INLINE V get(std::size_t i, std::size_t stride) const {
        return gather<V>(&values[i], stride);
    }
};

template <class Real, std::size_t Size>
struct LaneArray<std::complex<Real>, Size> {
    using Part = Lanes<Real, 1>;
    using V = Split<Part>;
    std::array<Real, Size> re;
    std::array<Real, Size> im;

    [[nodiscard]] THREEBODY_INLINE std::complex<Real> at(std::size_t i) const {
        return {re[i], im[i]};
    }
    THREEBODY_INLINE void set(std::size_t i, const std::complex<Real>& value) {
        re[i] = value.real();
        im[i] = value.imag();
    }
    THREEBODY_INLINE void put(std::size_t i, const V& value) {
        store(&re[i], value.re);
        store(&im[i], value.im);
    }
    [[nodiscard]] THREEBODY_INLINE V get(std::size_t i) const {
        return {load<Part>(&re[i]), load<Part>(&im[i])};
    }
    [[nodiscard]] THREEBODY_INLINE V get(std::size_t i, std::size_t stride) const {
        return {gather<Part>(&re[i], stride), gather<Part>(&im[i], stride)};
    }
};

/// A number on all lanes of V.
template <class V, class Scalar>
[[nodiscard]] THREEBODY_INLINE V broadcast(const Scalar& value) {
    if constexpr (is_complex<Scalar>) {
        return {decltype(V::re)(value.real()), decltype(V::re)(value.imag())};
    } else {
        return V(value);
    }
}

/// `size_of` on lanes.
template <class V>
[[nodiscard]] THREEBODY_INLINE V sizes(const V& value) {
    using std::abs;
    return abs(value);
}
template <class Part>
[[nodiscard]] THREEBODY_INLINE Part sizes(const Split<Part>& value) {
    return sizes(value.re) + sizes(value.im);
}

template <class Part, class Real>
THREEBODY_INLINE void scatter(std::complex<Real>* target, std::size_t stride,
                              const Split<Part>& value) {
    const auto re = unpack<Real>(value.re);
    const auto im = unpack<Real>(value.im);
    for (std::size_t i = 0; i < re.size(); ++i)
        target[i * stride] = std::complex<Real>(re[i], im[i]);
}

}  // namespace threebody::numerics
