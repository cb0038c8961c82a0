#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/basis/element.hpp>
#include <threebody/faddeev/detail/basis/mesh.hpp>
#include <threebody/numerics/band.hpp>

namespace threebody::faddeev::detail {

/// A symmetric matrix on the nodes of an axis.
using Band = BandMatrix<order>;
using BandFactors = BandLdlt<order>;

/// Gauss-Lobatto elements for a function that vanishes at the origin. Its coefficient at a node is
/// its value times the root of the node's quadrature weight, which makes the basis orthonormal.
class Axis {
public:
    /// Whether the function vanishes at the last edge too.
    enum class End : unsigned char { zero, free };

    /// An element, and a coordinate from -1 to 1 in it.
    struct Place {
        Index element;
        double at;
    };

    explicit Axis(Edges edges, End end = End::zero)
        : edges_(std::move(edges)),
          nodes_(elements() * degree - (end == End::zero ? 1 : 0)),
          roots_(Vector::Zero(size())) {
        for (Index e = 0; e < elements(); ++e) {
            for (Index i = 0; i < order; ++i) {
                const Index node = index(e, i);
                if (node < 0) continue;
                nodes_[node] = edge(e) + half(e) * (1 + element().nodes[i]);
                roots_[node] += half(e) * element().weights[i];
            }
        }
        for (Index node = 0; node < size(); ++node) roots_[node] = std::sqrt(roots_[node]);
    }

    [[nodiscard]] const Edges& edges() const { return edges_; }
    [[nodiscard]] double edge(Index e) const { return edges_[static_cast<std::size_t>(e)]; }
    /// Half the width of an element.
    [[nodiscard]] double half(Index e) const { return (edge(e + 1) - edge(e)) / 2; }
    [[nodiscard]] double length() const { return edges_.back(); }
    [[nodiscard]] Index elements() const { return std::ssize(edges_) - 1; }
    [[nodiscard]] Index size() const { return nodes_.size(); }
    [[nodiscard]] const Vector& nodes() const { return nodes_; }
    /// The square roots of the quadrature weights.
    [[nodiscard]] const Vector& roots() const { return roots_; }

    /// The index of node i of an element, or -1 where the function is held at zero.
    [[nodiscard]] Index index(Index e, Index i) const {
        const Index node = e * degree + i - 1;
        return node < size() ? node : -1;
    }

    /// Searches from the element `near`. Past the last edge, the coordinate exceeds 1.
    [[nodiscard]] Place place(double x, Index near = 0) const {
        while (near > 0 && x < edge(near)) --near;
        while (near + 1 < elements() && x > edge(near + 1)) ++near;
        return {near, (x - edge(near)) / half(near) - 1};
    }

    /// The values at the nodes of an element.
    [[nodiscard]] Nodal values(const Vector& coefficients, Index e) const {
        Nodal result;
        for (Index i = 0; i < order; ++i) {
            const Index node = index(e, i);
            result[i] = node < 0 ? 0 : coefficients[node] / roots_[node];
        }
        return result;
    }

    /// The value at a point of the axis.
    [[nodiscard]] double value(const Vector& coefficients, double x) const {
        const Index above = std::ranges::upper_bound(edges_, x) - edges_.begin();
        const auto [e, at] = place(x, std::clamp<Index>(above - 1, 0, elements() - 1));
        return element().values(at).dot(values(coefficients, e));
    }

    /// Adds a linear functional of an element's nodal values to one of the coefficients, which has
    /// `size()` entries.
    void add_to(double* row, Index e, const Nodal& functional) const {
        for (Index i = 0; i < order; ++i) {
            if (const Index node = index(e, i); node >= 0)
                row[node] += functional[i] / roots_[node];
        }
    }

    /// Interpolation to another axis. Column i is the functional that gives its coefficient i.
    [[nodiscard]] Matrix transfer_to(const Axis& other) const {
        Matrix result = Matrix::Zero(size(), other.size());
        Place where{};
        for (Index i = 0; i < other.size() && other.nodes_[i] < length(); ++i) {
            where = place(other.nodes_[i], where.element);
            add_to(&result(0, i), where.element, other.roots_[i] * element().values(where.at));
        }
        return result;
    }

    /// -d^2/dx^2.
    [[nodiscard]] Band kinetic() const {
        Band band = Band::Zero(order, size());
        for (Index e = 0; e < elements(); ++e) add_block(band, e, element().stiffness / half(e));
        return band;
    }

    /// The product of `kinetic` and a vector. It works on differences of values, which spares it
    /// most of the matrix's rounding.
    [[nodiscard]] Vector apply_kinetic(const Vector& coefficients) const {
        const Element& unit = element();
        Vector result = Vector::Zero(size());
        for (Index e = 0; e < elements(); ++e) {
            const Nodal nodal = values(coefficients, e);
            Nodal slopes = Nodal::Zero();
            for (Index j = 1; j < order; ++j) slopes += (nodal[j] - nodal[0]) * unit.slopes.col(j);
            slopes = slopes.cwiseProduct(unit.weights);
            Nodal image;
            for (Index j = 0; j < order; ++j)
                image[j] = slopes.dot(Nodal(unit.slopes.col(j))) / half(e);
            add_to(result.data(), e, image);
        }
        return result;
    }

    /// Calls take(x, weight, polynomials) for the points of a quadrature on one element. It suits
    /// functions that are smooth on each of the panels, and zero beyond them.
    template <class Take>
    void for_points(Index e, const Edges& panels, Take take) const {
        constexpr int points = 16;  // exact for two polynomials and a function of degree 17
        for (auto panel = std::ranges::upper_bound(panels, edge(e));
             panel != panels.end() && panel[-1] < edge(e + 1); ++panel) {
            const double low = std::max(edge(e), panel[-1]);
            for_gauss_points(points, low, std::min(*panel, edge(e + 1)),
                             [&](double x, double weight) {
                                 take(x, weight, element().values((x - edge(e)) / half(e) - 1));
                             });
        }
    }

    /// Multiplication by such a function. Its values at the nodes alone would leave the error of a
    /// kink, or of the noise in a table, at first order.
    [[nodiscard]] Band multiplication(const std::function<double(double)>& function,
                                      const Edges& panels) const {
        Band band = Band::Zero(order, size());
        for (Index e = 0; e < elements(); ++e) {
            Block block = Block::Zero();
            for_points(e, panels, [&](double x, double weight, const Nodal& polynomials) {
                const Nodal weighted = weight * function(x) * polynomials;
                for (Index j = 0; j < order; ++j) block.col(j) += polynomials[j] * weighted;
            });
            add_block(band, e, block);
        }
        return band;
    }

private:
    /// Adds the matrix between the polynomials of one element.
    void add_block(Band& band, Index e, const Block& block) const {
        for (Index j = 0; j < order; ++j) {
            const Index column = index(e, j);
            for (Index i = j; column >= 0 && i < order && index(e, i) >= 0; ++i)
                band(i - j, column) += block(i, j) / (roots_[column] * roots_[column + i - j]);
        }
    }

    Edges edges_;
    Vector nodes_;
    Vector roots_;
};

}  // namespace threebody::faddeev::detail
