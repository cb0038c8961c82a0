#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/lobpcg.hpp>
#include <threebody/faddeev/detail/perimetric/mesh_wave.hpp>
#include <threebody/faddeev/detail/perimetric/preconditioner.hpp>
#include <threebody/random.hpp>

namespace threebody::faddeev::detail {

/// The lowest eigenpairs on one perimetric grid, and a few more that guard them.
class MeshLevels {
public:
    /// What the iteration may leave of an energy and of a radius, as shares.
    struct Accuracy {
        double of_energy;
        double of_spacing;
        double of_radius;  ///< for a halo, times its energy over its depth
    };

    /// Enough to tell where the levels lie.
    static constexpr Accuracy rough{1e-3, 1e-3, 1};

    /// Enough for energies with this tolerance.
    [[nodiscard]] static Accuracy for_energies(double tolerance) {
        return {iteration_share * tolerance, iteration_share * rough.of_spacing, 1};
    }

    /// Enough for radii too, which are linear in the error of a vector.
    [[nodiscard]] static Accuracy for_radii(double tolerance) {
        constexpr double tolerances = 3;
        constexpr double rounding = 1e-9;
        Accuracy accuracy = for_energies(tolerance);
        accuracy.of_radius = std::max(tolerances * tolerance, rounding);
        return accuracy;
    }

    /// Of a grid that has room for so many levels and their guards.
    [[nodiscard]] static std::size_t least_points(std::size_t levels) {
        constexpr double triangles_per_level = 60;
        return static_cast<std::size_t>(
            std::cbrt(6 * triangles_per_level * static_cast<double>(levels + 2)));
    }

    /// From random vectors. The problem must outlive it.
    MeshLevels(const Problem& problem, const PerimetricGrid& grid, double threshold, Index wanted)
        : problem_(&problem), threshold_(threshold), hamiltonian_(problem, grid), wanted_(wanted) {
        pairs_.vectors.resize(hamiltonian_.size(), block());
        randomize(0, 1);
    }

    /// From the levels of another grid or problem.
    MeshLevels(const Problem& problem, const PerimetricGrid& grid, double threshold,
               const MeshLevels& near)
        : problem_(&problem),
          threshold_(threshold),
          hamiltonian_(problem, grid),
          wanted_(near.wanted_) {
        const LagrangeMesh& from = near.hamiltonian_.mesh();
        const LagrangeMesh& to = hamiltonian_.mesh();
        Matrix transfer(from.size(), to.size());
        for (Index i = 0; i < to.size(); ++i) transfer.col(i) = from.values(to.nodes()[i]);
        pairs_.vectors.resize(hamiltonian_.size(), block());
        const Index known = std::min(block(), near.pairs_.vectors.cols());
        randomize(known, grid.points);
        parallel_for(static_cast<std::size_t>(known), [&](std::size_t column) {
            const auto i = static_cast<Index>(column);
            pairs_.vectors.col(i) = hamiltonian_.vector_of(along_all_axes(
                near.hamiltonian_.function_of<double>(near.pairs_.vectors.col(i)), transfer));
        });
    }

    /// Solves for the wanted levels, and for the next one well enough to tell it from them and from
    /// the threshold.
    void solve(Accuracy accuracy) {
        const PerimetricPreconditioner precondition(hamiltonian_, *problem_->pair, threshold_);
        constexpr double from_levels = 1e-3;  // of its distance from them
        constexpr double from_threshold = 1e-2;
        double top = -std::numeric_limits<double>::infinity();
        double spacing = std::numeric_limits<double>::infinity();
        const auto allowed = [&](Index i, double energy, const auto& state) {
            if (i == 0 && problem_->tick) problem_->tick();
            if (i < wanted_) {
                top = energy;
                spacing = precondition.spacing(state, energy);
            }
            const double radius = accuracy.of_radius * std::fmax(1, top / (top - threshold_));
            const double own = std::min(accuracy.of_energy * std::abs(top),
                                        std::min(accuracy.of_spacing, radius * radius) * spacing);
            if (i < wanted_) return own;
            return std::min(std::max(own, from_levels * std::min(energy - top, spacing)),
                            from_threshold * std::max(std::abs(threshold_ - energy),
                                                      quarter_wave_energy(grid())));
        };
        pairs_ = Lobpcg(hamiltonian_, precondition, pairs_.vectors).solve(wanted_ + 1, allowed);
    }

    /// Replaces the vectors from `first` on by random ones.
    void randomize(Index first, std::uint64_t seed) {
        // They stay out of a core, which would take the first steps to leave.
        const Eigen::ArrayXd potential = hamiltonian_.potential();
        const double depth = std::abs(potential.minCoeff()) + std::pow(grid().outer, -2);
        const Vector envelope = (1 + (potential / depth + 1).max(0)).square().inverse();
        Random random(seed);
        for (Index i = first; i < pairs_.vectors.cols(); ++i)
            pairs_.vectors.col(i) =
                envelope.unaryExpr([&](double size) { return size * random.uniform(-1, 1); });
    }

    /// From now on, wants the levels that are bound on this grid, up to so many.
    void want_bound(Index most) {
        wanted_ = std::min(
            {most, (pairs_.values.array() < threshold_).count(), pairs_.values.size() - 1});
    }

    [[nodiscard]] Index wanted() const { return wanted_; }
    [[nodiscard]] const PerimetricGrid& grid() const { return hamiltonian_.mesh().grid(); }
    /// Of the wanted levels and their guards.
    [[nodiscard]] const Vector& energies() const { return pairs_.values; }

    /// By how much the walls may raise each of them, from the probability next to the walls.
    [[nodiscard]] Vector wall_errors() const {
        // For a tail exp(-kappa x) that fills the layer, 3 walls cost this times the probability
        // over the squared width of the layer, or less.
        constexpr double pressure = 27;
        constexpr double outer_layer = 0.12;
        constexpr double inner_layer = 0.06;
        const auto& [points, inner, outer, scale] = grid();
        const Eigen::ArrayXd x = hamiltonian_.mesh().nodes();
        const auto layer = [&](const Eigen::ArrayXd& distance, double width) {
            return Vector((distance < width).cast<double>() * pressure / (width * width));
        };
        Vector weights = layer(outer - x, outer_layer * (outer - inner));
        if (inner > 0) weights += layer(x - inner, inner_layer * (outer - inner));
        Vector of_triangles(hamiltonian_.size());
        for_triangles(x.size(), [&](Index number, const Corners& nodes) {
            of_triangles[number] = weights(nodes).mean();
        });
        return pairs_.vectors.cwiseAbs2().transpose() * of_triangles;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> waves() const {
        return mesh_waves(hamiltonian_, pairs_.vectors.leftCols(wanted_));
    }

private:
    /// The wanted levels and their guards.
    [[nodiscard]] Index block() const { return wanted_ + std::max<Index>(2, wanted_ / 4); }

    const Problem* problem_;
    double threshold_;
    PerimetricHamiltonian hamiltonian_;
    Index wanted_;
    Eigenpairs pairs_;
};

}  // namespace threebody::faddeev::detail
