#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include <Eigen/Eigenvalues>

#include <threebody/faddeev/detail/perimetric/hamiltonian.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// The states of a dimer and a third particle: the dimer's wave in the shortest side, times any
/// function of the largest coordinate. H is diagonalised on them.
class DimerChannel {
public:
    /// `dimer` is its energy.
    DimerChannel(const PerimetricHamiltonian& hamiltonian, const Survey& pair, double dimer)
        : shapes_(hamiltonian.size()) {
        const LagrangeMesh& mesh = hamiltonian.mesh();
        const Matrix wave = dimer_wave(pair, dimer, mesh);
        for_triangles(mesh.size(), [&](Index number, const Corners& nodes) {
            shapes_[number] = wave(nodes[1], nodes[0]) * hamiltonian.roots()[number];
        });
        Matrix projected(mesh.size(), mesh.size());
        for (Index k = 0; k < mesh.size(); ++k) layer(shapes_, k).stableNormalize();
        parallel_for(mesh.grid().points, [&](std::size_t node) {
            const auto k = static_cast<Index>(node);
            projected.col(k) =
                overlaps(hamiltonian(combination(Vector::Unit(mesh.size(), k))), mesh.size());
        });
        serially([&] { modes_.compute(projected); });
    }

    /// The inverse of |H - energy| + shift on these states.
    [[nodiscard]] Vector solve(const Vector& residual, double energy, double shift) const {
        const Vector parts =
            modes_.eigenvectors().transpose() * overlaps(residual, modes_.eigenvalues().size());
        return combination(
            modes_.eigenvectors() *
            (parts.array() / ((modes_.eigenvalues().array() - energy).abs() + shift)).matrix());
    }

private:
    /// The triangles whose largest node is k.
    template <class Values>
    [[nodiscard]] static Eigen::VectorBlock<Values> layer(Values& values, Index k) {
        return values.segment(triangle_count(k), triangle_count(k + 1) - triangle_count(k));
    }

    [[nodiscard]] Vector overlaps(const Vector& vector, Index points) const {
        return Vector::NullaryExpr(
            points, [&](Index k) { return layer(shapes_, k).dot(layer(vector, k)); });
    }

    [[nodiscard]] Vector combination(const Vector& factors) const {
        Vector result = shapes_;
        for (Index k = 0; k < factors.size(); ++k) layer(result, k) *= factors[k];
        return result;
    }

    /// u(r) / r at the distances of the mesh, in the lower triangle, by inverse iteration.
    [[nodiscard]] static Matrix dimer_wave(const Survey& pair, double dimer,
                                           const LagrangeMesh& mesh) {
        constexpr double ratio = 1.6;  // of the elements, and their phase
        constexpr double phase = 1.5;
        constexpr double detuning = 1e-5;
        constexpr int iterations = 3;
        const Axis axis(
            pair.mesh(Survey::Coordinate::pair, mesh.grid().outer, ratio, phase, dimer));
        const BandFactors factors(axis.kinetic() + axis.multiplication(pair, pair.panels()),
                                  (1 + detuning) * dimer);
        Vector u = axis.roots();
        for (int step = 0; step < iterations; ++step) u = factors.solve(u).stableNormalized();
        Matrix values(mesh.size(), mesh.size());
        for (Index i = 0; i < mesh.size(); ++i) {
            Axis::Place place{};
            for (Index j = 0; j <= i; ++j) {
                const double r = (mesh.nodes()[i] + mesh.nodes()[j]) / 2;
                place = axis.place(r, place.element);
                values(i, j) = axis.values(u, place.element).dot(element().values(place.at)) / r;
            }
        }
        return values;
    }

    Vector shapes_;  ///< each layer is a unit vector
    Eigen::SelfAdjointEigenSolver<Matrix> modes_;
};

/// An approximate inverse of H - energy, which is positive.
///
/// A kinetic energy that is a sum over the three coordinates is inverted exactly, between factors
/// for the true metric and for a core. That misses how little it costs a particle to move away from
/// a dimer, so in a long box the inverse in that channel is added.
class PerimetricPreconditioner {
public:
    /// `threshold` is the lowest two-body energy, or 0. The Hamiltonian must outlive it.
    PerimetricPreconditioner(const PerimetricHamiltonian& hamiltonian, const Survey& pair,
                             double threshold)
        : hamiltonian_(&hamiltonian),
          threshold_(threshold),
          well_depth_(std::abs(hamiltonian.potential().minCoeff())),
          metric_ratios_(hamiltonian.size()),
          multiplicity_roots_(hamiltonian.size()) {
        // The model has the volume x + typical and the metric 3 x / (x + typical).
        const LagrangeMesh& mesh = hamiltonian.mesh();
        const double typical = mesh.grid().scale / 2;
        const Eigen::ArrayXd x = mesh.nodes();
        const Eigen::ArrayXd volume = mesh.weights().array() * (x + typical);
        const Matrix slopes = (3 * x * mesh.weights().array()).sqrt().matrix().asDiagonal() *
                              mesh.slopes() * volume.rsqrt().matrix().asDiagonal();
        serially([&] {
            const Eigen::SelfAdjointEigenSolver<Matrix> model(Matrix(slopes.transpose() * slopes));
            energies_ = model.eigenvalues().cast<float>();
            modes_ = model.eigenvectors().cast<float>();
        });
        for_triangles(mesh.size(), [&](Index number, const Corners& nodes) {
            const Eigen::Array3d corners = x(nodes);
            metric_ratios_[number] =
                (Metric(pair_distances(corners)).squares * (corners + typical) / corners).mean() /
                3;
            multiplicity_roots_[number] = std::sqrt(multiplicity(nodes));
        });
        constexpr double long_box = 5;  // scales
        if (threshold < 0 && mesh.grid().outer > long_box * mesh.grid().scale)
            channel_.emplace(hamiltonian, pair, threshold);
    }

    /// About how far a state lies from the others.
    [[nodiscard]] double spacing(const Eigen::Ref<const Vector>& state, double energy) const {
        return spacing_below(threshold_, state, energy);
    }

    [[nodiscard]] Vector operator()(const Vector& residual, const Eigen::Ref<const Vector>& state,
                                    double energy) const {
        const double shift = spacing_below(channel_ ? 0 : threshold_, state, energy);
        const Eigen::ArrayXd heights = (hamiltonian_->potential().array() - energy).max(0);
        const Vector scales =
            (metric_ratios_.array() * (1 + heights / (shift + well_depth_))).rsqrt();
        const SymmetricCube& cube = hamiltonian_->cube();
        MatrixOf<float> modal = along_all_axes(
            cube.spread<float>(residual.cwiseProduct(scales).cwiseQuotient(multiplicity_roots_)),
            modes_);
        const Index points = energies_.size();
        for (Index line = 0; line < modal.cols(); ++line) {
            modal.col(line).array() /=
                energies_.array() +
                (energies_[line % points] + energies_[line / points] + static_cast<float>(shift));
        }
        Vector result = cube.picked(along_all_axes<float>(std::move(modal), modes_.transpose()))
                            .cwiseProduct(scales)
                            .cwiseProduct(multiplicity_roots_);
        if (channel_) result += channel_->solve(residual, energy, spacing(state, energy));
        return result;
    }

private:
    /// Twice the kinetic energy in a well, and the depth near a continuum, as far as the box
    /// allows.
    [[nodiscard]] double spacing_below(double continuum, const Eigen::Ref<const Vector>& state,
                                       double energy) const {
        const double kinetic = energy - hamiltonian_->potential().dot(state.cwiseAbs2());
        return std::min(2 * kinetic, std::max(std::abs(continuum - energy), 3.0 * energies_[0]));
    }

    const PerimetricHamiltonian* hamiltonian_;
    double threshold_;
    double well_depth_;
    Vector metric_ratios_;  ///< of the true metric to the model's
    Vector multiplicity_roots_;
    VectorOf<float> energies_;  ///< of the model along one coordinate
    MatrixOf<float> modes_;
    std::optional<DimerChannel> channel_;
};

}  // namespace threebody::faddeev::detail
