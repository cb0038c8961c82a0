#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/perimetric/hamiltonian.hpp>
#include <threebody/faddeev/wavefunction.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// A wave function as its values on a perimetric mesh.
class PerimetricWave : public Wave {
public:
    /// The integral of the squared values, times r12 r13 r23, over x, y and z is 1.
    PerimetricWave(std::shared_ptr<const LagrangeMesh> mesh, MatrixOf<float> values)
        : mesh_(std::move(mesh)), values_(std::move(values)) {}

    [[nodiscard]] double value(double r12, double r13, double r23) const override {
        // d^3r d^3rho is 2 pi^2 r12 r13 r23 dx dy dz.
        return at(r12 + r13 - r23, r12 + r23 - r13, r13 + r23 - r12) /
               (std::numbers::sqrt2 * std::numbers::pi);
    }

    [[nodiscard]] double mean(const std::function<double(double)>& of_radius) const override {
        const Vector& x = mesh_->nodes();
        double sum = 0;
        double norm = 0;
        for_triangles(x.size(), [&](Index, const Corners& nodes) {
            const Triple r = pair_distances(at_corners(x, nodes));
            const double psi = values_(nodes[0], nodes[1] + x.size() * nodes[2]);
            const double weight = multiplicity(nodes) *
                                  product_of(at_corners(mesh_->weights(), nodes)) * product_of(r) *
                                  psi * psi;
            sum += weight * of_radius(hyperradius(r));
            norm += weight;
        });
        return sum / norm;
    }

    /// It integrates along rays, over the shapes with x <= y <= z.
    [[nodiscard]] RadialDensity radial_density() const override {
        constexpr std::size_t radii_per_node = 3;
        PerimetricGrid finer = mesh_->grid();
        finer.points = std::min<std::size_t>(radii_per_node * finer.points, max_gauss_points);
        // R is x for an equilateral triangle, and x / sqrt(6) where only x is large.
        const Vector radii = LagrangeMesh(finer).nodes();
        RadialDensity result{{radii.data(), radii.data() + radii.size()},
                             std::vector<double>(finer.points)};
        parallel_for(finer.points,
                     [&](std::size_t i) { result.density[i] = density_at(result.radii[i]); });
        return result;
    }

private:
    [[nodiscard]] double at(double x, double y, double z) const {
        const auto along = [&](double coordinate) {
            return VectorOf<float>(mesh_->values(std::max(coordinate, 0.0)).cast<float>());
        };
        const Index n = mesh_->size();
        // With the coordinates in ascending order, rounding keeps the symmetry.
        if (x > y) std::swap(x, y);
        if (y > z) std::swap(y, z);
        if (x > y) std::swap(x, y);
        if (z > mesh_->grid().outer) return 0;
        using Reshaped = Eigen::Map<const FloatMatrix>;
        const FloatMatrix slice = matrix_product(Reshaped(values_.data(), n * n, n), along(z));
        const FloatMatrix line = matrix_product(Reshaped(slice.data(), n, n), along(y));
        return inner_products(along(x), line)(0, 0);
    }

    [[nodiscard]] double density_at(double radius) const {
        constexpr int points = 12;
        constexpr double panel_ratio = 3;
        double sum = 0;
        // v is y / z, and u is x / y. A close pair has a small v.
        for (double high = 1; high > 0;) {
            const double low =
                high * radius > mesh_->grid().scale / panel_ratio ? high / panel_ratio : 0;
            for_gauss_points(points, low, high, [&](double v, double v_weight) {
                for_gauss_points(points, 0, 1, [&](double u, double u_weight) {
                    const Triple shape = pair_distances({u * v, v, 1});
                    const double z = radius / hyperradius(shape);
                    sum += v_weight * u_weight * v * product_of(shape) *
                           std::pow(z * z * z * at(u * v * z, v * z, z), 2);
                });
            });
            high = low;
        }
        return 6 * sum / radius;
    }

    std::shared_ptr<const LagrangeMesh> mesh_;
    MatrixOf<float> values_;
};

/// The wave functions of the columns.
[[nodiscard]] inline std::vector<std::shared_ptr<const Wave>> perimetric_waves(
    const PerimetricHamiltonian& hamiltonian, const Matrix& states) {
    const auto mesh = std::make_shared<const LagrangeMesh>(hamiltonian.mesh());
    std::vector<std::shared_ptr<const Wave>> waves;
    for (Index i = 0; i < states.cols(); ++i) {
        Vector state = states.col(i);
        if (state.sum() < 0) state *= -1;
        waves.push_back(
            std::make_shared<const PerimetricWave>(mesh, hamiltonian.function_of<float>(state)));
    }
    return waves;
}

}  // namespace threebody::faddeev::detail
