#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <Eigen/Eigenvalues>

#include <threebody/faddeev/detail/perimetric/lagrange_mesh.hpp>
#include <threebody/faddeev/detail/perimetric/pair_energies.hpp>
#include <threebody/faddeev/detail/problem.hpp>
#include <threebody/random.hpp>

// The Schroedinger equation at L = 0 in the perimetric coordinates x = r12 + r13 - r23 and its
// cyclic partners y and z, in which r23 = (y + z) / 2. Each runs from 0 to infinity on its own.

namespace threebody::faddeev::detail {

/// The hyperradius at three pair distances.
[[nodiscard]] inline double hyperradius(const Eigen::Array3d& distances) {
    return std::sqrt(distances.square().sum() / 3);
}

/// The pair distances that face three perimetric coordinates.
[[nodiscard]] inline Eigen::Array3d pair_distances(double x, double y, double z) {
    return {(y + z) / 2, (x + z) / 2, (x + y) / 2};
}

/// H on the symmetric functions of a mesh. There is one unknown for each triangle, that is for
/// each set of points that the permutations map onto each other: the value of the function times
/// the root of the set's volume.
class PerimetricHamiltonian {
public:
    /// `threshold` is the energy at which the trimer breaks up. The problem must outlive it.
    PerimetricHamiltonian(const Problem& problem, const PerimetricGrid& grid, double threshold)
        : problem_(&problem),
          mesh_(grid),
          threshold_(threshold),
          triangle_at_(static_cast<std::size_t>(points() * points() * points())),
          triangle_on_line_(static_cast<std::size_t>(points() * lines())),
          roots_(size()),
          potential_(size()),
          metric_ratios_(size()) {
        const Matrix pair = pair_energies(*problem.pair, mesh_);
        triangles_.reserve(static_cast<std::size_t>(size()));
        for (Index k = 0; k < points(); ++k) {
            for (Index j = 0; j <= k; ++j) {
                for (Index i = 0; i <= j; ++i) add_triangle({i, j, k}, pair);
            }
        }
        require(potential_.allFinite(), "trimers: the three-body force is not finite");
        serially([&] { build_preconditioner(); });
    }

    [[nodiscard]] const LagrangeMesh& mesh() const { return mesh_; }
    [[nodiscard]] Index size() const { return lines() * (points() + 2) / 3; }

    /// H times a vector. The derivatives by y and z are those by x at another corner.
    [[nodiscard]] Vector apply(const Eigen::Ref<const Vector>& vector) const {
        Vector values = vector.cwiseQuotient(roots_);
        Matrix work(points(), lines());
        for (Index cell = 0; const Number triangle : triangle_on_line_)
            work(cell++) = values[triangle];
        Matrix slopes = mesh_.slopes() * work;
        work.setZero();
        for (const auto& [cells, squares, products] : triangles_) {
            const double x = slopes(cells[0]);
            const double y = slopes(cells[1]);
            const double z = slopes(cells[2]);
            work(cells[0]) += squares[0] * x + products[2] * y + products[1] * z;
            work(cells[1]) += products[2] * x + squares[1] * y + products[0] * z;
            work(cells[2]) += products[1] * x + products[0] * y + squares[2] * z;
        }
        slopes.noalias() = mesh_.slopes().transpose() * work;
        values.setZero();
        for (Index cell = 0; const Number triangle : triangle_on_line_)
            values[triangle] += slopes(cell++);
        return values.cwiseQuotient(roots_) + potential_.cwiseProduct(vector);
    }

    /// About how far a state lies from others: the shift that makes H - energy positive.
    [[nodiscard]] double energy_scale(const Eigen::Ref<const Vector>& state, double energy) const {
        // Near the threshold, the box sets the spacing.
        const double depth = std::max(std::abs(threshold_ - energy), model_energies_[0] * 3.0);
        const double kinetic = energy - potential_.dot(state.cwiseAbs2());
        return std::min(2 * kinetic, depth);
    }

    /// An approximate inverse of H - energy. A kinetic energy that is a sum over the three
    /// coordinates is inverted exactly, between factors for the true metric and for a core.
    [[nodiscard]] Vector precondition(const Vector& residual, const Eigen::Ref<const Vector>& state,
                                      double energy) const {
        const double shift = energy_scale(state, energy);
        const Vector scales = (metric_ratios_.array() *
                               (1 + (potential_.array() - energy).max(0) / (shift + well_depth())))
                                  .rsqrt();
        MatrixOf<float> cube = along_all_axes(
            spread<float>(residual.cwiseProduct(scales).cwiseQuotient(multiplicity_roots_)),
            model_modes_);
        const auto& levels = model_energies_;
        for (Index line = 0; line < cube.cols(); ++line) {
            cube.col(line).array() /=
                levels.array() +
                (levels[line % points()] + levels[line / points()] + static_cast<float>(shift));
        }
        return picked(along_all_axes<float>(std::move(cube), model_modes_.transpose()))
            .cwiseProduct(scales)
            .cwiseProduct(multiplicity_roots_);
    }

    /// The function of a vector at all points of the mesh.
    template <class T>
    [[nodiscard]] MatrixOf<T> function_of(const Eigen::Ref<const Vector>& vector) const {
        return spread<T>(vector.cwiseQuotient(roots_));
    }

    /// The vector of a symmetric function.
    [[nodiscard]] Vector vector_of(const Matrix& function) const {
        return picked(function).cwiseProduct(roots_);
    }

    /// The probability that a given coordinate lies at each node.
    [[nodiscard]] Vector marginal(const Eigen::Ref<const Vector>& state) const {
        Vector result = Vector::Zero(points());
        for (Index t = 0; const Triangle& triangle : triangles_) {
            for (const Number cell : triangle.cells)
                result[cell % points()] += state[t] * state[t] / 3;
            ++t;
        }
        return result;
    }

    /// A random vector. It stays out of a core, which would take the first steps to leave.
    [[nodiscard]] Vector noise(Random& random) const {
        const double depth = well_depth() + model_energies_[0];
        return potential_.unaryExpr([&](double u) {
            return random.uniform(-1, 1) / std::pow(1 + std::max(u / depth + 1, 0.0), 2);
        });
    }

private:
    using Number = std::int32_t;

    /// Derivatives are taken along lines in x, which by symmetry are needed only for y <= z.
    struct Triangle {
        std::array<Number, 3> cells;     ///< on those lines, with each of its corners as x
        std::array<double, 3> squares;   ///< the metric times the volume: xx, yy, zz
        std::array<double, 3> products;  ///< yz, xz, xy
    };

    [[nodiscard]] Index points() const { return mesh_.size(); }
    [[nodiscard]] Index lines() const { return points() * (points() + 1) / 2; }

    /// A typical value of a coordinate.
    [[nodiscard]] double typical() const { return mesh_.grid().scale / 2; }
    [[nodiscard]] double well_depth() const { return std::abs(potential_.minCoeff()); }

    /// The nodes ascend.
    void add_triangle(std::array<Index, 3> nodes, const Matrix& pair) {
        const auto [i, j, k] = nodes;
        const auto number = static_cast<Number>(triangles_.size());
        double volume = 0;
        const Eigen::Array3d r =
            pair_distances(mesh_.nodes()[i], mesh_.nodes()[j], mesh_.nodes()[k]);
        do {
            triangle_at_[static_cast<std::size_t>(
                nodes[0] + points() * (nodes[1] + points() * nodes[2]))] = number;
            volume += r.prod() * mesh_.weights()[i] * mesh_.weights()[j] * mesh_.weights()[k];
        } while (std::ranges::next_permutation(nodes).found);
        roots_[number] = std::sqrt(volume);
        potential_[number] = pair(j, k) + pair(i, k) + pair(i, j) +
                             (problem_->three_body ? problem_->three_body(hyperradius(r)) : 0);

        // In the distances, the metric is 1 on the diagonal and half the cosine of the angle
        // between two sides off it. Here it is taken to the perimetric coordinates.
        const Eigen::Array3d cosines = (r.square().sum() - 2 * r.square()) * r / (2 * r.prod());
        const Eigen::Array3d squares = volume * (3 + 2 * cosines - cosines.sum());
        const Eigen::Array3d products = volume * (cosines - 1);
        const Eigen::Array3d corners(mesh_.nodes()[i], mesh_.nodes()[j], mesh_.nodes()[k]);
        metric_ratios_[number] = (squares * (corners + typical()) / corners).mean() / (3 * volume);
        const auto cell = [&](Index x, Index y, Index z) {
            const Index index = x + points() * (y + z * (z + 1) / 2);
            triangle_on_line_[static_cast<std::size_t>(index)] = number;
            return static_cast<Number>(index);
        };
        triangles_.push_back({{cell(i, j, k), cell(j, i, k), cell(k, i, j)},
                              {squares[0], squares[1], squares[2]},
                              {products[0], products[1], products[2]}});
    }

    void build_preconditioner() {
        // The model has the volume x + typical() and the metric 3 x / (x + typical()).
        const Eigen::ArrayXd x = mesh_.nodes();
        const Eigen::ArrayXd volume = mesh_.weights().array() * (x + typical());
        const Matrix slopes = (3 * x * mesh_.weights().array()).sqrt().matrix().asDiagonal() *
                              mesh_.slopes() * volume.rsqrt().matrix().asDiagonal();
        const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(slopes.transpose() * slopes));
        model_energies_ = solver.eigenvalues().cast<float>();
        model_modes_ = solver.eigenvectors().cast<float>();

        multiplicity_roots_.setZero(size());
        for (const Number triangle : triangle_at_) multiplicity_roots_[triangle] += 1;
        multiplicity_roots_ = multiplicity_roots_.cwiseSqrt();
    }

    /// From a value for each triangle to one for each point.
    template <class T>
    [[nodiscard]] MatrixOf<T> spread(const Vector& values) const {
        MatrixOf<T> cube(points(), points() * points());
        for (Index point = 0; const Number triangle : triangle_at_)
            cube(point++) = static_cast<T>(values[triangle]);
        return cube;
    }

    /// The reverse.
    template <class T>
    [[nodiscard]] Vector picked(const MatrixOf<T>& cube) const {
        Vector values(size());
        for (Index k = 0, t = 0; k < points(); ++k) {
            for (Index j = 0; j <= k; t += ++j)
                values.segment(t, j + 1) =
                    cube.col(j + points() * k).head(j + 1).template cast<double>();
        }
        return values;
    }

    const Problem* problem_;
    LagrangeMesh mesh_;
    double threshold_;
    std::vector<Triangle> triangles_;
    std::vector<Number> triangle_at_;       ///< each point
    std::vector<Number> triangle_on_line_;  ///< each cell
    Vector roots_;                          ///< of the volumes
    Vector potential_;
    Vector metric_ratios_;       ///< of the true metric to the model's
    Vector multiplicity_roots_;  ///< of the number of points of each triangle
    VectorOf<float> model_energies_;
    MatrixOf<float> model_modes_;
};

}  // namespace threebody::faddeev::detail
