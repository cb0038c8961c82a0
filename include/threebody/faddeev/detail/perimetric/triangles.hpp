#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/faddeev/detail/basis/algebra.hpp>

// The perimetric coordinates are x = r12 + r13 - r23 and its cyclic partners y and z, so that
// r23 = (y + z) / 2. Each runs from 0 to infinity on its own.

namespace threebody::faddeev::detail {

/// A number for each of the three coordinates, or for each of the three sides.
using Triple = std::array<double, 3>;

[[nodiscard]] inline double product_of(const Triple& factors) {
    return factors[0] * factors[1] * factors[2];
}

/// The pair distances that face the three coordinates.
[[nodiscard]] inline Triple pair_distances(const Triple& coordinates) {
    const auto [x, y, z] = coordinates;
    return {(y + z) / 2, (x + z) / 2, (x + y) / 2};
}

[[nodiscard]] inline double hyperradius(const Triple& r) {
    return std::sqrt((r[0] * r[0] + r[1] * r[1] + r[2] * r[2]) / 3);
}

/// The kinetic energy is this quadratic form in the derivatives by the three coordinates.
struct Metric {
    Triple squares;   ///< xx, yy, zz
    Triple products;  ///< yz, xz, xy

    /// At the pair distances r, times a factor. In the distances themselves, the form is 1 on the
    /// diagonal, and off it half the cosine of the angle between two sides.
    explicit Metric(const Triple& r, double factor = 1) {
        const double sum = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
        Triple cosines;
        for (std::size_t i = 0; i < 3; ++i)
            cosines[i] = (sum - 2 * r[i] * r[i]) * r[i] / (2 * product_of(r));
        for (std::size_t i = 0; i < 3; ++i) {
            squares[i] = factor * (3 + 2 * cosines[i] - (cosines[0] + cosines[1] + cosines[2]));
            products[i] = factor * (cosines[i] - 1);
        }
    }
};

/// The nodes of a triangle's three coordinates, ascending.
using Corners = std::array<Index, 3>;

/// The values at those nodes.
[[nodiscard]] inline Triple at_corners(const Vector& values, const Corners& nodes) {
    return {values[nodes[0]], values[nodes[1]], values[nodes[2]]};
}

/// How many points of the mesh are permutations of one triangle.
[[nodiscard]] inline double multiplicity(const Corners& nodes) {
    if (nodes[0] == nodes[2]) return 1;
    return nodes[0] == nodes[1] || nodes[1] == nodes[2] ? 3 : 6;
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

    /// From the triangles to all points.
    template <class T>
    [[nodiscard]] MatrixOf<T> spread(const Vector& values) const {
        MatrixOf<T> cube(points_, points_ * points_);
        for (Index point = 0; const std::int32_t triangle : triangle_at_)
            cube(point++) = static_cast<T>(values[triangle]);
        return cube;
    }

    /// The reverse.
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
