#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <mutex>
#include <numbers>
#include <utility>
#include <vector>

#include <boost/math/special_functions/legendre.hpp>

#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/scalar.hpp>

// Quadrature rules and the reference element, both on [-1, 1].

namespace threebody::faddeev::detail {

using namespace numerics;
using Eigen::Index;
template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using VectorOf = Eigen::Matrix<T, Eigen::Dynamic, 1>;
using Matrix = MatrixOf<double>;
using Vector = VectorOf<double>;

struct Sample {
    double at;
    double weight;
};

struct Legendre {
    double value;
    double slope;
};

/// P_n and its derivative inside (-1, 1), for n > 0.
[[nodiscard]] inline Legendre legendre(int n, double x) {
    double lower = 1;
    double value = x;
    for (int k = 1; k < n; ++k) {
        lower = std::exchange(
            value, boost::math::legendre_next(static_cast<unsigned>(k), x, value, lower));
    }
    return {value, n * (lower - x * value) / (1 - x * x)};
}

inline constexpr int max_gauss_points = 192;

/// The Gauss-Legendre rule of n ascending points. Boost.Math fixes n at compile time.
[[nodiscard]] inline const std::vector<Sample>& gauss_rule(int n) {
    static std::array<std::vector<Sample>, max_gauss_points + 1> rules;
    static std::array<std::once_flag, max_gauss_points + 1> made;
    const auto size = static_cast<std::size_t>(n);
    std::vector<Sample>& rule = rules.at(size);
    std::call_once(made[size], [&] {
        rule.resize(size);
        for (std::size_t i = 0; 2 * i < size; ++i) {
            double x = -std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
            Legendre p = legendre(n, x);
            for (int step = 0; step < 4; ++step) p = legendre(n, x -= p.value / p.slope);
            const double weight = 2 / ((1 - x * x) * p.slope * p.slope);
            rule[size - 1 - i] = {-x, weight};
            rule[i] = {x, weight};
        }
    });
    return rule;
}

/// Calls take(x, weight) for the n Gauss points of [low, high].
template <class Take>
void for_gauss_points(int n, double low, double high, Take take) {
    const double half = (high - low) / 2;
    for (const auto& [at, weight] : gauss_rule(n)) take(low + half * (1 + at), half * weight);
}

/// The degree of the elements. Their nodes then fill whole SIMD registers.
inline constexpr Index degree = 7;
inline constexpr Index order = degree + 1;
using Nodal = Eigen::Matrix<double, order, 1>;
using Block = Eigen::Matrix<double, order, order>;

/// Lagrange polynomials on the Gauss-Lobatto nodes.
struct Element {
    Nodal nodes;
    Nodal weights;
    Nodal barycentric;  ///< polynomial j is barycentric_j times the product of (x - other nodes)
    Block slopes;       ///< of polynomial j at node i
    Nodal top;          ///< its product with nodal values is their highest Legendre coefficient

    Element() {
        constexpr double eigenvalue = degree * (degree + 1);
        for (Index i = 0; i < order; ++i) {
            double x = -std::cos(std::numbers::pi * static_cast<double>(i) / degree);
            double value = i == 0 && degree % 2 == 1 ? -1 : 1;
            for (int step = 0; step < 8 && i > 0 && i < degree; ++step) {
                const Legendre p = legendre(degree, x);
                x += (1 - x * x) * p.slope / (eigenvalue * p.value);
                value = p.value;
            }
            nodes[i] = x;
            weights[i] = 2 / (eigenvalue * value * value);
            top[i] = weights[i] * value * degree / 2;
        }
        const Block gaps = nodes.replicate<1, order>() - nodes.transpose().replicate<order, 1>() +
                           Block::Identity();
        barycentric = gaps.rowwise().prod().cwiseInverse();
        slopes = (barycentric.cwiseInverse() * barycentric.transpose()).cwiseQuotient(gaps);
        slopes.diagonal() -= Nodal(slopes.rowwise().sum());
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
