#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <threebody/detail/jet.hpp>
#include <threebody/detail/state.hpp>
#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody::detail {

/// The largest phase sqrt(|q|) x of a thin cell. It is below pi, so such a cell has at most one
/// zero, and the series loses at most a factor cosh(3) = 10 to cancellation.
inline constexpr int max_phase = 3;

/// 1/n, so that the recurrences need no division.
template <class Real, std::size_t Size>
[[nodiscard]] const std::array<Real, Size>& reciprocals() {
    static const auto table = [] {
        std::array<Real, Size> values{};
        for (std::size_t n = 1; n < Size; ++n) values[n] = Real(1) / Real(n);
        return values;
    }();
    return table;
}

/// The Taylor series of the solution across a thin cell from R to R (1 + x).
///
/// With y(R (1 + x s)) = sum b_n s^n and d_n = n b_n / x, the radial equation reads
///     (n + 1) d_(n+2) = -(n + 2 nu + 1) x d_(n+1) - q x (b_n + x b_(n-1)).
/// It holds for any sign of q and for complex q, and needs no root or branch.
template <class Real>
class Series {
public:
    static constexpr std::size_t max_terms = static_cast<std::size_t>(1.6 * e_folds<Real>) + 16;

    explicit Series(const Real& order)
        : order_(order),
          damping_(2 * order + 1),
          max_width_(1 / std::max<Real>(4, damping_)),
          inverse_(reciprocals<Real, max_terms + 1>().data()) {}

    [[nodiscard]] const Real& order() const { return order_; }

    /// The largest x of a thin cell.
    [[nodiscard]] const Real& max_width() const { return max_width_; }

    /// How many terms reach rounding in cells up to this width and squared phase. It runs the
    /// recurrence with all signs positive, scaled so that the part of z that is proportional to q
    /// has full relative accuracy.
    [[nodiscard]] THREEBODY_APART std::size_t terms(const Real& width,
                                                    const Real& phase_squared) const {
        const auto& inverse = reciprocals<double, max_terms + 1>();
        const auto x = static_cast<double>(width);
        const auto phase2 = static_cast<double>(phase_squared);
        const auto damping = static_cast<double>(damping_);
        std::array<double, 3> b{0, 1, phase2};
        double d = 1;
        std::size_t n = 0;
        double factor = damping * x;
        for (; n + 3 < max_terms; ++n) {
            const double next = (factor * inverse[n + 1]) * d +
                                (inverse[n + 1] * b[1] + (x * inverse[n + 1]) * b[0]);
            if (next + x * d + b[2] * inverse[n + 2] < epsilon<Real> / 2) break;
            factor += x;
            d = next;
            b = {b[1], b[2], (phase2 * inverse[n + 2]) * d};
        }
        return n + 2;
    }

    /// The state at the far end. `pull(v)` is q x v, and `visit(n, b_n)` sees each coefficient
    /// from n = 1 to `terms - 1`.
    template <class X, class V, class Pull, class Visit>
    [[nodiscard]] THREEBODY_INLINE State<V> expand(const State<V>& start, const X& x, Pull pull,
                                                   std::size_t terms, Visit visit) const {
        V d = start.z;
        V b = x * d;
        V older = start.y;
        V source = start.y;  // b_n + x b_(n-1)
        State<V> sum{b, d};
        Real damping = damping_;
        visit(std::size_t{1}, b);
        for (std::size_t n = 0; n + 2 < terms; ++n) {
            d = X(Real(-inverse_[n + 1])) * mad(X(X(damping) * x), d, pull(source));
            source = mad(x, older, b);
            older = b;
            b = X(X(inverse_[n + 2]) * x) * d;
            sum = {sum.y + b, sum.z + d};
            damping += 1;
            visit(n + 2, b);
        }
        return {start.y + sum.y, mad(x, sum.z, sum.z)};
    }

    /// The state at the far end of a cell that starts with the given q.
    template <class V, class X>
    [[nodiscard]] THREEBODY_INLINE State<V> advance(const State<V>& start, const V& q, const X& x,
                                                    std::size_t terms) const {
        const V qx = x * q;
        return expand(
            start, x, [&](const V& v) { return V(qx * v); }, terms, [](std::size_t, const V&) {});
    }

    template <class V, class X>
    [[nodiscard]] THREEBODY_INLINE Transfer<V> transfer(const V& q, const X& x,
                                                        std::size_t terms) const {
        // Both columns in one loop, which shares their factors and hides their latency.
        using Row = Jet<V, 2>;
        const V zero(Real(0));
        const V one(Real(1));
        const V qx = x * q;
        const auto [y, z] = expand(
            State<Row>{{one, zero}, {zero, one}}, x,
            [&](const Row& v) THREEBODY_INLINE_LAMBDA { return qx * v; }, terms,
            [](std::size_t, const Row&) {});
        return {y[0], y[1], z[0], z[1]};
    }

private:
    Real order_;
    Real damping_;
    Real max_width_;
    const Real* inverse_;
};

}  // namespace threebody::detail
