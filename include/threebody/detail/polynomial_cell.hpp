#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <threebody/detail/jet.hpp>
#include <threebody/detail/series.hpp>

namespace threebody::detail {

/// The transfer matrix of a thin cell of one fixed width, as four polynomials in the squared phase
/// q x^2. On a geometric grid all steps share it.
template <class Real>
class PolynomialCell {
public:
    THREEBODY_APART PolynomialCell(const Series<Real>& series, const Real& width)
        : order_(series.order()), width_(width) {
        using Polynomial = Jet<Real, max_degree + 1>;
        const Real inverse_width = 1 / width;
        const auto column = [&](int y, int z) {
            const auto constant = [](int value) {
                return Polynomial::generate(
                    [&](std::size_t m) { return Real(m == 0 ? value : 0); });
            };
            const auto pull = [&](const Polynomial& v) {
                return Polynomial::generate([&](std::size_t m) {
                    return m == 0 ? Real(0) : Real(v[m - 1] * inverse_width);
                });
            };
            return series.expand(State<Polynomial>{constant(y), constant(z)}, width, pull,
                                 series.terms(width, Real(max_phase * max_phase)),
                                 [](std::size_t, const Polynomial&) {});
        };
        const State<Polynomial> left = column(1, 0);
        const State<Polynomial> right = column(0, 1);
        free_zz_ = right.z[0];
        // All but yz have a known constant term, which is split off.
        for (std::size_t m = 0; m < max_degree; ++m) {
            coefficients_[m] = {left.y[m + 1], right.y[m], left.z[m + 1], right.z[m + 1]};
        }
    }

    /// The cell for this order and width. A thread keeps the last one, because making it costs as
    /// much as crossing several hundred steps.
    [[nodiscard]] static const PolynomialCell& recent(const Series<Real>& series,
                                                      const Real& width) {
        thread_local PolynomialCell last(series, width);
        if (last.order_ != series.order() || last.width_ != width)
            last = PolynomialCell(series, width);
        return last;
    }

    [[nodiscard]] const Real& width() const { return width_; }

    /// The degree that reaches rounding up to a squared phase.
    [[nodiscard]] std::size_t degree(const Real& phase_squared) const {
        std::size_t m = 1;
        while (phase_squared > reach_[m - 1]) ++m;
        return m;
    }

    /// The matrix at the squared phase p.
    template <class V>
    [[nodiscard]] THREEBODY_INLINE Transfer<V> transfer(const V& p, std::size_t degree) const {
        const Transfer<Real>* c = &coefficients_[degree - 1];
        Transfer<V> m{V(c->yy), V(c->yz), V(c->zy), V(c->zz)};
        while (c != coefficients_.data()) {
            --c;
            m = {mad(m.yy, p, V(c->yy)), mad(m.yz, p, V(c->yz)), mad(m.zy, p, V(c->zy)),
                 mad(m.zz, p, V(c->zz))};
        }
        return {mad(m.yy, p, V(Real(1))), m.yz, m.zy * p, mad(m.zz, p, V(free_zz_))};
    }

private:
    // Degree m leaves out p^m / (2m + 1)!, the next term of sin(phase) / phase.
    static constexpr std::size_t max_degree = [] {
        std::size_t m = 0;
        for (double term = 1; term > epsilon<Real>; ++m) {
            term *= 1.01 * max_phase * max_phase / static_cast<double>((2 * m + 2) * (2 * m + 3));
        }
        return m;
    }();

    /// The squared phase up to which each degree is enough.
    static const std::array<double, max_degree>& reaches() {
        static const auto table = [] {
            std::array<double, max_degree> values{};
            double bound = epsilon<Real>;
            for (std::size_t m = 1; m <= max_degree; ++m) {
                bound *= static_cast<double>(2 * m * (2 * m + 1));
                values[m - 1] = std::pow(bound, 1 / static_cast<double>(m));
            }
            return values;
        }();
        return table;
    }

    Real order_;
    Real width_;
    const double* reach_ = reaches().data();
    Real free_zz_;
    std::array<Transfer<Real>, max_degree> coefficients_;
};

}  // namespace threebody::detail
