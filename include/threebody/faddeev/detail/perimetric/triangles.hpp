#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/faddeev/detail/rules.hpp>

// The perimetric coordinates are x = r12 + r13 - r23 and its cyclic partners y and z, so that
// r23 = (y + z) / 2. Each runs from 0 to infinity on its own.

namespace threebody::faddeev::detail {

/// The pair distances that face the three coordinates.
[[nodiscard]] inline Eigen::Array3d pair_distances(const Eigen::Array3d& coordinates) {
    const Eigen::Array3d& c = coordinates;
    return {(c[1] + c[2]) / 2, (c[0] + c[2]) / 2, (c[0] + c[1]) / 2};
}

[[nodiscard]] inline double hyperradius(const Eigen::Array3d& distances) {
    return std::sqrt(distances.square().sum() / 3);
}

/// The kinetic energy is this quadratic form in the derivatives by the three coordinates.
struct Metric {
    Eigen::Array3d squares;   ///< xx, yy, zz
    Eigen::Array3d products;  ///< yz, xz, xy

    /// In the distances themselves, it is 1 on the diagonal, and off it half the cosine of the
    /// angle between two sides.
    explicit Metric(const Eigen::Array3d& r) {
        const Eigen::Array3d cosines = (r.square().sum() - 2 * r.square()) * r / (2 * r.prod());
        squares = 3 + 2 * cosines - cosines.sum();
        products = cosines - 1;
    }
};

/// The nodes of a triangle's three coordinates, ascending.
using Corners = std::array<Index, 3>;

/// How many points of the mesh are permutations of one triangle.
[[nodiscard]] inline double multiplicity(const Corners& nodes) {
    return nodes[0] == nodes[2] ? 1 : nodes[0] == nodes[1] || nodes[1] == nodes[2] ? 3 : 6;
}

/// The number of triangles whose nodes are all below this one.
[[nodiscard]] inline Index triangle_count(Index points) {
    return points * (points + 1) * (points + 2) / 6;
}

/// Calls take(number, corners) for each triangle, ordered by the last node first.
template <class Take>
void for_triangles(Index points, Take take) {
    for (Index k = 0, number = 0; k < points; ++k) {
        for (Index j = 0; j <= k; ++j) {
            for (Index i = 0; i <= j; ++i) take(number++, Corners{i, j, k});
        }
    }
}

/// Converts between a symmetric function at all the points of a mesh, as a matrix with x along its
/// columns, and its value for each triangle.
class SymmetricCube {
public:
    explicit SymmetricCube(Index points)
        : points_(points), triangle_at_(static_cast<std::size_t>(points * points * points)) {
        for_triangles(points, [&](Index number, Corners nodes) {
            do {
                triangle_at_[static_cast<std::size_t>(nodes[0] +
                                                      points * (nodes[1] + points * nodes[2]))] =
                    static_cast<std::int32_t>(number);
            } while (std::ranges::next_permutation(nodes).found);
        });
    }

    template <class T>
    [[nodiscard]] MatrixOf<T> spread(const Vector& values) const {
        MatrixOf<T> cube(points_, points_ * points_);
        for (Index point = 0; const std::int32_t triangle : triangle_at_)
            cube(point++) = static_cast<T>(values[triangle]);
        return cube;
    }

    template <class T>
    [[nodiscard]] Vector picked(const MatrixOf<T>& cube) const {
        Vector values(triangle_count(points_));
        for_triangles(points_, [&](Index number, const Corners& nodes) {
            values[number] = cube(nodes[0], nodes[1] + points_ * nodes[2]);
        });
        return values;
    }

private:
    Index points_;
    std::vector<std::int32_t> triangle_at_;
};

}  // namespace threebody::faddeev::detail
