#pragma once

#include <boost/math/special_functions/legendre.hpp>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/numerics/quadrature.hpp>

namespace threebody::faddeev::detail {

/// The degree of the elements. Their nodes then fill whole SIMD registers.
inline constexpr Index degree = 7;
inline constexpr Index order = degree + 1;  ///< the number of nodes in an element

using Nodal = Eigen::Matrix<double, order, 1>;  ///< a number for each of them
using Block = Eigen::Matrix<double, order, order>;

/// The reference element: Lagrange polynomials on the Gauss-Lobatto nodes of [-1, 1].
struct Element {
    Nodal nodes;
    Nodal weights;
    Nodal barycentric;  ///< polynomial j is barycentric_j times the product of (x - other nodes)
    Block slopes;       ///< of polynomial j at node i
    Block stiffness;    ///< the integrals of the products of two slopes
    Nodal top;          ///< its product with nodal values is their highest Legendre coefficient

    // Apart, or each kernel that calls `element` would get a copy of it.
    THREEBODY_APART Element() {
        for (Index i = 0; const auto& [at, weight] : lobatto_rule(order)) {
            nodes[i] = at;
            weights[i] = weight;
            top[i++] = weight * boost::math::legendre_p(degree, at) * degree / 2;
        }
        for (Index i = 0; i < order; ++i) {
            double product = 1;
            for (Index j = 0; j < order; ++j) product *= j == i ? 1 : nodes[i] - nodes[j];
            barycentric[i] = 1 / product;
        }
        for (Index i = 0; i < order; ++i) {
            slopes(i, i) = 0;  // the polynomials add up to a constant
            for (Index j = 0; j < order; ++j) {
                if (j == i) continue;
                slopes(i, j) = barycentric[j] / barycentric[i] / (nodes[i] - nodes[j]);
                slopes(i, i) -= slopes(i, j);
            }
        }
        for (Index i = 0; i < order; ++i) {
            for (Index j = 0; j < order; ++j) {
                stiffness(i, j) = 0;
                for (Index k = 0; k < order; ++k)
                    stiffness(i, j) += slopes(k, i) * weights[k] * slopes(k, j);
            }
        }
    }

    /// All the polynomials at x.
    [[nodiscard]] Nodal values(double x) const {
        Nodal result = barycentric;
        double left = 1;
        double right = 1;
        for (Index i = 1; i < order; ++i) {
            result[i] *= left *= x - nodes[i - 1];
            result[degree - i] *= right *= x - nodes[order - i];
        }
        return result;
    }
};

[[nodiscard]] inline const Element& element() {
    static const Element reference;
    return reference;
}

}  // namespace threebody::faddeev::detail
