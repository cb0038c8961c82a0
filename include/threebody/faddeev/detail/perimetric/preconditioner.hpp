#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include <threebody/faddeev/detail/pair/equation.hpp>
#include <threebody/faddeev/detail/perimetric/hamiltonian.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// The states of a dimer and a third particle: the dimer's wave in the shortest side, times any
/// function of the largest coordinate. H is diagonalised on them.
class DimerChannel {
public:
    /// `dimer` is its energy.
    DimerChannel(const PerimetricHamiltonian& hamiltonian, const AnalyzedPotential& pair,
                 double dimer)
        : shapes_(hamiltonian.size()) {
        const LagrangeMesh& mesh = hamiltonian.mesh();
        const Matrix wave = dimer_on_mesh(pair, dimer, mesh);
        for_triangles(mesh.size(), [&](Index number, const Corners& nodes) {
            shapes_[number] = wave(nodes[1], nodes[0]) * hamiltonian.roots()[number];
        });
        for (Index k = 0; k < mesh.size(); ++k)
            layer(shapes_, k) = Vector(layer(shapes_, k)).stableNormalized();
        Matrix projected(mesh.size(), mesh.size());
        parallel_for(mesh.grid().points, [&](std::size_t node) {
            const auto k = static_cast<Index>(node);
            Vector state = Vector::Zero(shapes_.size());
            layer(state, k) = layer(shapes_, k);
            projected.col(k) = overlaps(hamiltonian(state), mesh.size());
        });
        modes_ = eigensystem(projected);
    }

    /// The inverse of |H - energy| + shift on these states.
    [[nodiscard]] Vector solve(const Vector& residual, double energy, double shift) const {
        Matrix parts = inner_products(modes_.vectors, overlaps(residual, modes_.values.size()));
        for (Index i = 0; i < parts.size(); ++i)
            parts(i) /= std::abs(modes_.values[i] - energy) + shift;
        const Matrix factors = matrix_product(modes_.vectors, parts);
        Vector result = shapes_;
        for (Index k = 0; k < factors.size(); ++k) layer(result, k) *= factors(k);
        return result;
    }

private:
    /// The triangles whose largest node is k.
    template <class Values>
    [[nodiscard]] static Eigen::VectorBlock<Values> layer(Values& values, Index k) {
        return values.segment(triangle_count(k), triangle_count(k + 1) - triangle_count(k));
    }

    [[nodiscard]] Vector overlaps(const Vector& vector, Index points) const {
        Vector result(points);
        for (Index k = 0; k < points; ++k) result[k] = layer(shapes_, k).dot(layer(vector, k));
        return result;
    }

    /// u(r) / r at the distances of the mesh, in the lower triangle.
    [[nodiscard]] static Matrix dimer_on_mesh(const AnalyzedPotential& pair, double dimer,
                                              const LagrangeMesh& mesh) {
        constexpr double ratio = 1.6;  // of neighbouring elements
        constexpr double phase = 1.5;  // in one element
        const PairEquation equation(pair, pair.mesh(AnalyzedPotential::Coordinate::pair,
                                                    mesh.grid().outer, ratio, phase, dimer));
        const Vector u = equation.wave(dimer);
        Matrix values(mesh.size(), mesh.size());
        for (Index i = 0; i < mesh.size(); ++i) {
            for (Index j = 0; j <= i; ++j) {
                const double r = (mesh.nodes()[i] + mesh.nodes()[j]) / 2;
                values(i, j) = equation.axis().value(u, r) / r;
            }
        }
        return values;
    }

    Vector shapes_;      ///< each layer is a unit vector, and one of the states
    Eigensystem modes_;  ///< of H between the states
};

/// An approximate inverse of H - energy, which is positive.
///
/// A kinetic energy that is a sum over the three coordinates is inverted exactly, between factors
/// for the true metric and for a core. That misses how little it costs a particle to move away from
/// a dimer, so in a long box the inverse in that channel is added.
class PerimetricPreconditioner {
public:
    /// `threshold` is the lowest two-body energy, or 0. The Hamiltonian must outlive it.
    PerimetricPreconditioner(const PerimetricHamiltonian& hamiltonian,
                             const AnalyzedPotential& pair, double threshold)
        : hamiltonian_(&hamiltonian),
          threshold_(threshold),
          well_depth_(std::abs(hamiltonian.potential().minCoeff())),
          metric_ratios_(hamiltonian.size()),
          multiplicity_roots_(hamiltonian.size()) {
        const LagrangeMesh& mesh = hamiltonian.mesh();
        const double typical = mesh.grid().scale / 2;
        diagonalize_model(mesh, typical);
        for_triangles(mesh.size(), [&](Index number, const Corners& nodes) {
            const Triple x = at_corners(mesh.nodes(), nodes);
            const Metric metric(pair_distances(x));
            double sum = 0;
            for (std::size_t i = 0; i < 3; ++i)
                sum += metric.squares[i] * (x[i] + typical) / (free_metric * x[i]);
            metric_ratios_[number] = sum / 3;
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
        // They turn the model into the true diagonal of H - energy, with its metric and its core.
        const Vector scales =
            (metric_ratios_.array() *
             (1 + (hamiltonian_->potential().array() - energy).max(0) / (shift + well_depth_)))
                .rsqrt();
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
        Vector result = cube.picked(along_all_axes(std::move(modal), transposed_modes_))
                            .cwiseProduct(scales)
                            .cwiseProduct(multiplicity_roots_);
        if (channel_) result += channel_->solve(residual, energy, spacing(state, energy));
        return result;
    }

private:
    /// Along each coordinate, the model has the volume x + typical and the metric 3 x / (x +
    /// typical).
    void diagonalize_model(const LagrangeMesh& mesh, double typical) {
        const Vector& x = mesh.nodes();
        const Vector& weights = mesh.weights();
        Matrix slopes = mesh.slopes();
        for (Index j = 0; j < mesh.size(); ++j) {
            for (Index i = 0; i < mesh.size(); ++i)
                slopes(i, j) *=
                    std::sqrt(free_metric * x[i] * weights[i] / (weights[j] * (x[j] + typical)));
        }
        const Eigensystem model = eigensystem(inner_products(slopes, slopes));
        energies_ = model.values.cast<float>();
        modes_ = model.vectors.cast<float>();
        transposed_modes_ = modes_.transpose();
    }

    /// The spacing of the levels: twice the kinetic energy in a well, and near a continuum the
    /// distance from it, though no less than the box allows.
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
    FloatMatrix modes_;
    FloatMatrix transposed_modes_;
    std::optional<DimerChannel> channel_;
};

}  // namespace threebody::faddeev::detail
