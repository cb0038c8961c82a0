#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include <threebody/numerics/checks.hpp>

namespace threebody::numerics {

template <class T>
struct RealOf {
    using type = T;
};
template <class T>
struct RealOf<std::complex<T>> {
    using type = T;
};
template <class Scalar>
using real_t = typename RealOf<Scalar>::type;

template <class Scalar>
inline constexpr bool is_complex = !std::is_same_v<Scalar, real_t<Scalar>>;

/// `Real`, but at least double.
template <class Real>
using Wide = std::conditional_t<std::is_same_v<Real, float>, double, Real>;

/// A parameter of this type converts to `T` and takes no part in deducing it.
template <class T>
using Plain = std::type_identity_t<T>;

/// Machine epsilon as a constant `double`, for choosing the length of a series.
template <class Real>
inline constexpr double epsilon = [] {
    static_assert(
        std::numeric_limits<Real>::is_specialized && std::numeric_limits<Real>::digits10 <= 280,
        "threebody needs a real type with a fixed precision of at most 280 digits");
    double value = 1;
    for (int digit = 1; digit < std::numeric_limits<Real>::digits; ++digit) {
        value /= std::numeric_limits<Real>::radix;
    }
    return value;
}();

/// Slightly more than -ln(epsilon).
template <class Real>
inline constexpr double e_folds = 2.31 * (std::numeric_limits<Real>::digits10 + 1);

/// A cheap bound on the modulus: exact for real numbers, within sqrt(2) for complex ones.
template <class Scalar>
[[nodiscard]] real_t<Scalar> size_of(const Scalar& value) {
    using std::abs;
    if constexpr (is_complex<Scalar>) {
        return abs(value.real()) + abs(value.imag());
    } else {
        return abs(value);
    }
}

/// The sign by which zeros are counted. Either answer would do for 0, as long as it is always the
/// same.
template <class Real>
[[nodiscard]] bool is_negative(const Real& value) {
    if constexpr (std::is_floating_point_v<Real>) {
        return std::signbit(value);
    } else {
        return value < 0;
    }
}

template <class Scalar>
[[nodiscard]] bool is_finite(const Scalar& value) {
    return size_of(value) <= std::numeric_limits<real_t<Scalar>>::max();
}

}  // namespace threebody::numerics
