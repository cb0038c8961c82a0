#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/band.hpp>
#include <threebody/faddeev/detail/mesh.hpp>

namespace threebody::faddeev::detail {

/// Gauss-Lobatto elements for a function that vanishes at the origin. Its coefficient at a node is
/// its value times the root of the node's quadrature weight, which makes the basis orthonormal.
class Axis {
public:
    enum class End : unsigned char { zero, free };

    /// An element, and a coordinate from -1 to 1 in it.
    struct Place {
        Index element;
        double at;
    };

    explicit Axis(Edges edges, End end = End::zero) : edges_(std::move(edges)) {
        Vector nodes(elements() * degree + 1);
        Vector weights = Vector::Zero(nodes.size());
        for (Index e = 0; e < elements(); ++e) {
            nodes.segment<order>(e * degree) = edge(e) + half(e) * (1 + element().nodes.array());
            weights.segment<order>(e * degree) += half(e) * element().weights;
        }
        nodes_ = nodes.segment(1, nodes.size() - (end == End::zero ? 2 : 1));
        roots_ = weights.segment(1, size()).cwiseSqrt();
    }

    [[nodiscard]] const Edges& edges() const { return edges_; }
    [[nodiscard]] double edge(Index e) const { return edges_[static_cast<std::size_t>(e)]; }
    [[nodiscard]] double half(Index e) const { return (edge(e + 1) - edge(e)) / 2; }
    [[nodiscard]] double length() const { return edges_.back(); }
    [[nodiscard]] Index elements() const { return std::ssize(edges_) - 1; }
    [[nodiscard]] Index size() const { return nodes_.size(); }
    [[nodiscard]] const Vector& nodes() const { return nodes_; }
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
    template <class Coefficients>
    [[nodiscard]] Nodal values(const Coefficients& coefficients, Index e) const {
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

    /// Adds a functional of an element's nodal values to a row that acts on coefficients.
    template <class Row>
    void add_to(Row&& row, Index e, const Nodal& functional) const {
        for (Index i = 0; i < order; ++i) {
            if (const Index node = index(e, i); node >= 0)
                row[node] += functional[i] / roots_[node];
        }
    }

    /// The matrix that takes coefficients on this axis to those on another.
    [[nodiscard]] Matrix transfer_to(const Axis& other) const {
        Matrix result = Matrix::Zero(other.size(), size());
        Place where{};
        for (Index i = 0; i < other.size() && other.nodes_[i] < length(); ++i) {
            where = place(other.nodes_[i], where.element);
            add_to(result.row(i), where.element, other.roots_[i] * element().values(where.at));
        }
        return result;
    }

    /// -d^2/dx^2.
    [[nodiscard]] Band kinetic() const {
        const Block unit =
            element().slopes.transpose() * element().weights.asDiagonal() * element().slopes;
        return assemble([&](Index e) { return Block(unit / half(e)); });
    }

    /// The product of `kinetic` and a vector. It works on differences of values, which spares it
    /// most of the matrix's rounding.
    template <class Coefficients>
    [[nodiscard]] Vector apply_kinetic(const Coefficients& coefficients) const {
        Vector result = Vector::Zero(size());
        for (Index e = 0; e < elements(); ++e) {
            const Nodal nodal = values(coefficients, e);
            const Nodal slopes = element().slopes * (nodal.array() - nodal[0]).matrix();
            add_to(result, e,
                   element().slopes.transpose() * slopes.cwiseProduct(element().weights) / half(e));
        }
        return result;
    }

    /// Calls take(x, weight, polynomials) for a rule on an element that is exact for a function
    /// that is smooth on each of the panels, and zero beyond them.
    template <class Take>
    void for_points(Index e, const Edges& panels, Take take) const {
        for (auto panel = std::ranges::upper_bound(panels, edge(e));
             panel != panels.end() && panel[-1] < edge(e + 1); ++panel) {
            const double low = std::max(edge(e), panel[-1]);
            for_gauss_points(16, low, std::min(*panel, edge(e + 1)), [&](double x, double weight) {
                take(x, weight, element().values((x - edge(e)) / half(e) - 1));
            });
        }
    }

    /// Multiplication by such a function. Its values at the nodes alone would leave the error of a
    /// kink, or of the noise in a table, at first order.
    template <class Function>
    [[nodiscard]] Band multiplication(const Function& function, const Edges& panels) const {
        return assemble([&](Index e) {
            Block block = Block::Zero();
            for_points(e, panels, [&](double x, double weight, const Nodal& polynomials) {
                block.noalias() += (weight * function(x) * polynomials) * polynomials.transpose();
            });
            return block;
        });
    }

private:
    template <class BlockOf>
    [[nodiscard]] Band assemble(BlockOf block_of) const {
        Band band = Band::Zero(order, size());
        for (Index e = 0; e < elements(); ++e) {
            const Block block = block_of(e);
            for (Index j = 0; j < order; ++j) {
                const Index column = index(e, j);
                for (Index i = j; column >= 0 && i < order && index(e, i) >= 0; ++i)
                    band(i - j, column) += block(i, j) / (roots_[column] * roots_[column + i - j]);
            }
        }
        return band;
    }

    Edges edges_;
    Vector nodes_;
    Vector roots_;
};

}  // namespace threebody::faddeev::detail
