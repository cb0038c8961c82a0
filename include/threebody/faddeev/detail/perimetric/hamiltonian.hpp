#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/faddeev/detail/perimetric/lagrange_mesh.hpp>
#include <threebody/faddeev/detail/perimetric/pair_energies.hpp>
#include <threebody/faddeev/detail/perimetric/triangles.hpp>
#include <threebody/faddeev/detail/system/problem.hpp>

namespace threebody::faddeev::detail {

/// H at L = 0 on the symmetric functions of a perimetric mesh. There is one unknown for each
/// triangle: the value of the function times the root of the volume of the triangle's points.
class PerimetricHamiltonian {
public:
    PerimetricHamiltonian(const Problem& problem, const PerimetricGrid& grid)
        : mesh_(grid),
          cube_(points()),
          triangle_at_(static_cast<std::size_t>(points() * lines())),
          roots_(size()),
          potential_(size()) {
        const Matrix pair = pair_energies(*problem.pair, mesh_);
        couplings_.reserve(static_cast<std::size_t>(size()));
        for_triangles(points(), [&](Index number, const Corners& nodes) {
            const auto [i, j, k] = nodes;
            const Triple r = pair_distances(at_corners(mesh_.nodes(), nodes));
            const double volume = multiplicity(nodes) * product_of(r) *
                                  product_of(at_corners(mesh_.weights(), nodes));
            roots_[number] = std::sqrt(volume);
            potential_[number] =
                pair(j, k) + pair(i, k) + pair(i, j) + problem.finite_three_body(hyperradius(r));
            const Coupling& added = couplings_.emplace_back(
                Coupling{{cell(i, j, k), cell(j, i, k), cell(k, i, j)}, Metric(r, volume)});
            for (const std::int32_t at : added.cells)
                triangle_at_[static_cast<std::size_t>(at)] = static_cast<std::int32_t>(number);
        });
    }

    [[nodiscard]] const LagrangeMesh& mesh() const { return mesh_; }
    [[nodiscard]] const SymmetricCube& cube() const { return cube_; }
    [[nodiscard]] Index points() const { return mesh_.size(); }
    [[nodiscard]] Index size() const { return triangle_count(points()); }
    /// U + W at each triangle.
    [[nodiscard]] const Vector& potential() const { return potential_; }
    /// The square roots of the volumes.
    [[nodiscard]] const Vector& roots() const { return roots_; }

    /// H times a vector. The derivatives by y and z are those by x at another point.
    [[nodiscard]] Vector operator()(const Eigen::Ref<const Vector>& vector) const {
        Vector values = vector.cwiseQuotient(roots_);
        Matrix work(points(), lines());
        for (Index at = 0; const std::int32_t triangle : triangle_at_)
            work(at++) = values[triangle];
        Matrix slopes = matrix_product(mesh_.slopes(), work);
        work.setZero();
        for (const auto& [cells, metric] : couplings_) {
            const auto& [squares, products] = metric;
            const double x = slopes(cells[0]);
            const double y = slopes(cells[1]);
            const double z = slopes(cells[2]);
            work(cells[0]) += squares[0] * x + products[2] * y + products[1] * z;
            work(cells[1]) += products[2] * x + squares[1] * y + products[0] * z;
            work(cells[2]) += products[1] * x + products[0] * y + squares[2] * z;
        }
        slopes = inner_products(mesh_.slopes(), work);
        values.setZero();
        for (Index at = 0; const std::int32_t triangle : triangle_at_)
            values[triangle] += slopes(at++);
        return values.cwiseQuotient(roots_) + potential_.cwiseProduct(vector);
    }

    /// The function of a vector at all points of the mesh.
    template <class T>
    [[nodiscard]] MatrixOf<T> function_of(const Eigen::Ref<const Vector>& vector) const {
        return cube_.spread<T>(vector.cwiseQuotient(roots_));
    }

    /// The vector of a symmetric function.
    [[nodiscard]] Vector vector_of(const Matrix& function) const {
        return cube_.picked(function).cwiseProduct(roots_);
    }

private:
    /// Derivatives are taken along lines in x, which by symmetry are needed only for y <= z.
    struct Coupling {
        std::array<std::int32_t, 3> cells;  ///< on those lines, with each corner of a triangle as x
        Metric metric;                      ///< times the volume
    };

    [[nodiscard]] Index lines() const { return points() * (points() + 1) / 2; }
    [[nodiscard]] std::int32_t cell(Index x, Index y, Index z) const {
        return static_cast<std::int32_t>(x + points() * (y + z * (z + 1) / 2));
    }

    LagrangeMesh mesh_;
    SymmetricCube cube_;
    std::vector<Coupling> couplings_;        ///< of each triangle
    std::vector<std::int32_t> triangle_at_;  ///< each cell
    Vector roots_;
    Vector potential_;
};

}  // namespace threebody::faddeev::detail
