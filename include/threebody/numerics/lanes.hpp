#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <type_traits>

#include <threebody/numerics/eigen.hpp>
// It must follow eigen.hpp.
#include <unsupported/Eigen/SpecialFunctions>

// Kernels are templates on a type V that is either a plain number or `Simd`. The functions here
// give both the same spelling, so that one kernel serves single calls, batches and multiprecision.
// This is the only header that touches Eigen's packet layer.

namespace threebody::numerics {

namespace packet = Eigen::internal;

template <class T>
inline constexpr int packet_size = packet::packet_traits<T>::size;

/// Whether `erf` takes lanes of `T`.
template <class T>
inline constexpr bool has_lane_erf = packet::packet_traits<T>::HasErf != 0;

/// `Registers` SIMD registers of `T`, treated as one number.
template <class T, int Registers>
struct Simd {
    using Packet = typename packet::packet_traits<T>::type;
    Packet part[Registers];  // NOLINT(*-c-arrays): std::array drops a packet's attributes

    Simd() = default;
    ~Simd() = default;

    // g++ copies a trivial aggregate in pieces narrower than a register, and the next wide load
    // then waits for them. Copying packet by packet makes the kernels twice as fast.
    THREEBODY_INLINE Simd(const Simd& other) noexcept { *this = other; }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copying onto itself is harmless
    THREEBODY_INLINE Simd& operator=(const Simd& other) noexcept {
        THREEBODY_UNROLL
        for (int i = 0; i < Registers; ++i) part[i] = other.part[i];
        return *this;
    }

    THREEBODY_INLINE explicit Simd(T value) {
        THREEBODY_UNROLL
        for (int i = 0; i < Registers; ++i) part[i] = packet::pset1<Packet>(value);
    }

    /// Applies a packet function register by register.
    template <class Function, class... Rest>
    THREEBODY_INLINE static Simd zip(Function function, const Rest&... rest) {
        Simd result;
        THREEBODY_UNROLL
        for (int i = 0; i < Registers; ++i) result.part[i] = function(rest.part[i]...);
        return result;
    }

// A macro, because an overload set cannot be passed by name
#define THREEBODY_ZIP(function, ...) \
    zip([](const auto&... parts) { return packet::function(parts...); }, __VA_ARGS__)

    using In = const Simd&;
    THREEBODY_INLINE friend Simd operator+(In a, In b) { return THREEBODY_ZIP(padd, a, b); }
    THREEBODY_INLINE friend Simd operator-(In a, In b) { return THREEBODY_ZIP(psub, a, b); }
    THREEBODY_INLINE friend Simd operator*(In a, In b) { return THREEBODY_ZIP(pmul, a, b); }
    THREEBODY_INLINE friend Simd operator/(In a, In b) { return THREEBODY_ZIP(pdiv, a, b); }
    THREEBODY_INLINE friend Simd operator-(In a) { return THREEBODY_ZIP(pnegate, a); }
    THREEBODY_INLINE friend Simd mad(In a, In b, In c) { return THREEBODY_ZIP(pmadd, a, b, c); }
    THREEBODY_INLINE friend Simd larger(In a, In b) { return THREEBODY_ZIP(pmax, a, b); }
    THREEBODY_INLINE friend Simd smaller(In a, In b) { return THREEBODY_ZIP(pmin, a, b); }
    THREEBODY_INLINE friend Simd abs(In a) { return THREEBODY_ZIP(pabs, a); }
    THREEBODY_INLINE friend Simd sqrt(In a) { return THREEBODY_ZIP(psqrt, a); }
    THREEBODY_INLINE friend Simd exp(In a) { return THREEBODY_ZIP(pexp, a); }
    THREEBODY_INLINE friend Simd log(In a) { return THREEBODY_ZIP(plog, a); }
    THREEBODY_INLINE friend Simd erf(In a) { return THREEBODY_ZIP(perf, a); }

    THREEBODY_INLINE friend Simd if_less(In a, In b, In yes, In no) {
        return THREEBODY_ZIP(pselect, THREEBODY_ZIP(pcmp_lt, a, b), yes, no);
    }
#undef THREEBODY_ZIP

    THREEBODY_INLINE friend T largest(In a) {
        Packet all = a.part[0];
        for (int i = 1; i < Registers; ++i) all = packet::pmax(all, a.part[i]);
        return packet::predux_max(all);
    }

    THREEBODY_INLINE friend T total(In a) {
        Packet all = a.part[0];
        for (int i = 1; i < Registers; ++i) all = packet::padd(all, a.part[i]);
        return packet::predux(all);
    }
};

/// SIMD lanes of `T`, or `T` itself where the machine has none. Two registers hide the latency of
/// a multiply-add.
template <class T, int Registers = 2>
using Lanes = std::conditional_t<(packet_size<T> > 1), Simd<T, Registers>, T>;

template <class V>
inline constexpr std::size_t lane_count = 1;
template <class T, int Registers>
inline constexpr std::size_t lane_count<Simd<T, Registers>> =
    static_cast<std::size_t>(Registers) * packet_size<T>;

template <class V>
concept Single = lane_count<V> == 1;

template <class Body>
THREEBODY_KERNEL auto flattened(Body body) {
    return body();
}

/// Runs `body` as a kernel, if `Real` is a type of the machine.
template <class Real, class Body>
auto as_kernel(Body body) {
    if constexpr (std::is_floating_point_v<Real>) {
        return flattened(body);
    } else {
        return body();
    }
}

/// a b + c.
template <Single V>
THREEBODY_INLINE V mad(const V& a, const V& b, const V& c) {
    return a * b + c;
}
template <class T>
THREEBODY_INLINE std::complex<T> mad(const T& a, const std::complex<T>& b,
                                     const std::complex<T>& c) {
    return a * b + c;
}
template <Single V>
THREEBODY_INLINE V larger(const V& a, const V& b) {
    return std::max(a, b);
}
template <Single V>
THREEBODY_INLINE V smaller(const V& a, const V& b) {
    return std::min(a, b);
}
/// `yes` where a < b, `no` elsewhere.
template <Single V>
THREEBODY_INLINE V if_less(const V& a, const V& b, const V& yes, const V& no) {
    return a < b ? yes : no;
}
/// The largest lane.
template <Single V>
THREEBODY_INLINE V largest(const V& a) {
    return a;
}
/// The sum of the lanes.
template <Single V>
THREEBODY_INLINE V total(const V& a) {
    return a;
}

template <class V, class T>
THREEBODY_INLINE V load(const T* source) {
    if constexpr (Single<V>) {
        return *source;
    } else {
        V result;
        THREEBODY_UNROLL
        for (auto& part : result.part) {
            part = packet::ploadu<typename V::Packet>(source);
            source += packet_size<T>;
        }
        return result;
    }
}

template <class V, class T>
THREEBODY_INLINE void store(T* target, const V& value) {
    if constexpr (Single<V>) {
        *target = value;
    } else {
        THREEBODY_UNROLL
        for (const auto& part : value.part) {
            packet::pstoreu(target, part);
            target += packet_size<T>;
        }
    }
}

/// Lane i is source[i * stride].
template <class V, class T>
THREEBODY_INLINE V gather(const T* source, std::size_t stride) {
    if constexpr (Single<V>) {
        return *source;
    } else {
        V result;
        THREEBODY_UNROLL
        for (auto& part : result.part) {
            part =
                packet::pgather<T, typename V::Packet>(source, static_cast<Eigen::Index>(stride));
            source += stride * packet_size<T>;
        }
        return result;
    }
}

/// Writes lane i to target[i * stride].
template <class V, class T>
THREEBODY_INLINE void scatter(T* target, std::size_t stride, const V& value) {
    if constexpr (Single<V>) {
        *target = value;
    } else {
        THREEBODY_UNROLL
        for (const auto& part : value.part) {
            packet::pscatter<T, typename V::Packet>(target, part,
                                                    static_cast<Eigen::Index>(stride));
            target += stride * packet_size<T>;
        }
    }
}

/// The lanes of `value`, to be read one by one.
template <class T, class V>
THREEBODY_INLINE std::array<T, lane_count<V>> unpack(const V& value) {
    std::array<T, lane_count<V>> result;
    store(result.data(), value);
    return result;
}

/// Loads up to `count` values; the other lanes repeat the last one.
template <class V, class T>
THREEBODY_INLINE V load_some(const T* source, std::size_t count) {
    if (count >= lane_count<V>) return load<V>(source);
    std::array<T, lane_count<V>> padded;
    for (std::size_t i = 0; i < padded.size(); ++i) padded[i] = source[std::min(i, count - 1)];
    return load<V>(padded.data());
}

/// Lane i is source[indices[i]]; the lanes from `count` on repeat the last one.
template <class V, class T>
THREEBODY_INLINE V pick_lanes(const T* source, const std::size_t* indices, std::size_t count) {
    std::array<T, lane_count<V>> picked;
    for (std::size_t i = 0; i < picked.size(); ++i)
        picked[i] = source[indices[std::min(i, count - 1)]];
    return gather<V>(picked.data(), 1);
}

/// Stores up to `count` lanes.
template <class V, class T>
THREEBODY_INLINE void store_some(T* target, std::size_t count, const V& value) {
    if (count >= lane_count<V>) {
        store(target, value);
    } else {
        std::copy_n(unpack<T>(value).begin(), count, target);
    }
}

/// Calls step(i, left) for i = 0, lanes, 2 lanes, ... below `count`. `left` is what `load_some` and
/// `store_some` need; it is a constant in all calls but the last.
template <class V, class Step>
THREEBODY_INLINE void for_lanes(std::size_t count, Step step) {
    std::size_t i = 0;
    for (; i + lane_count<V> <= count; i += lane_count<V>) step(i, lane_count<V>);
    if (i < count) step(i, count - i);
}

/// target[i] = function(sources[i]...) on lanes. The target may be one of the sources.
template <class T, class Function, class... Sources>
THREEBODY_INLINE void transform_lanes(std::size_t count, T* target, Function function,
                                      const Sources*... sources) {
    using V = Lanes<T>;
    for_lanes<V>(count, [&](std::size_t i, std::size_t left) THREEBODY_INLINE_LAMBDA {
        store_some(target + i, left, V(function(load_some<V>(sources + i, left)...)));
    });
}

template <class T>
[[nodiscard]] T dot(const T* a, const T* b, std::size_t count) {
    using V = Lanes<T, 4>;
    V lanes(T(0));
    std::size_t i = 0;
    for (; i + lane_count<V> <= count; i += lane_count<V>)
        lanes = mad(load<V>(a + i), load<V>(b + i), lanes);
    T sum = total(lanes);
    for (; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

/// Whether no value is NaN or infinite.
template <class T>
[[nodiscard]] bool all_finite(const T* values, std::size_t count) {
    using V = Lanes<T, 4>;
    const V zero(T(0));
    V sum = zero;
    for (std::size_t i = 0; i < count; i += lane_count<V>) {
        sum = mad(load_some<V>(values + i, count - i), zero, sum);
    }
    return total(sum) == T(0);
}

}  // namespace threebody::numerics
