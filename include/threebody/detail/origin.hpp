#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <threebody/detail/state.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody::detail {

/// The regular solution on the first step, up to a factor that is positive for real q.
template <class Scalar>
struct Regular {
    Scalar y;
    Scalar next;        ///< -z / q, which stays finite at q = 0
    std::size_t zeros;  ///< between the origin and here; 0 for complex q
};

/// Miller's backward recurrence for J_(nu+m)(sqrt q) / sqrt(q)^m. The values form a Sturm sequence:
/// its sign changes count the zeros of J_nu below sqrt(q). The cost is proportional to sqrt(|q|).
template <class Scalar>
[[nodiscard]] Regular<Scalar> regular_solution(const real_t<Scalar>& order, const Scalar& q) {
    using Real = real_t<Scalar>;
    const double root = std::sqrt(static_cast<double>(size_of(q)));
    // Past the turning point the wanted solution falls like Airy's function, or faster.
    const double beyond =
        std::cbrt(0.29 * e_folds<Real> * e_folds<Real> * root) + e_folds<Real> / 8;
    const double turning = std::max(0.0, root - static_cast<double>(order));
    const Real ceiling(1e15);
    Regular<Scalar> result{Scalar(1), Scalar(0), 0};
    const auto start = static_cast<long>(turning + beyond) + 2;
    Real twice_m(2 * start);
    for (long m = start; m > 0; --m) {
        const Scalar lower = Real(2 * order + twice_m) * result.y - q * result.next;
        if constexpr (!is_complex<Scalar>)
            result.zeros += is_negative(lower) != is_negative(result.y) ? 1U : 0U;
        twice_m -= 2;
        result.next = result.y;
        result.y = lower;
        if (size_of(lower) > ceiling) [[unlikely]] {
            result.y /= ceiling;
            result.next /= ceiling;
        }
    }
    return result;
}

/// The regular solution that is 1 at the origin. Accurate for |q| up to `4 (order + 1)`.
template <class Scalar>
[[nodiscard]] Scalar regular_amplitude(const real_t<Scalar>& order, const Scalar& q) {
    using Real = real_t<Scalar>;
    Scalar term(1);
    Scalar sum(1);
    for (int m = 1; size_of(term) > Real(epsilon<Real> / 8); ++m) {
        term *= q / Real(-4 * m * (order + m));
        sum += term;
    }
    return sum;
}

}  // namespace threebody::detail
