#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/lobpcg.hpp>
#include <threebody/faddeev/detail/perimetric/mesh_wave.hpp>
#include <threebody/random.hpp>

namespace threebody::faddeev::detail {

/// The lowest eigenpairs on one perimetric grid, and a few more that guard them.
class MeshLevels {
public:
    /// What the iteration may leave of an energy: it must meet both.
    struct Accuracy {
        double of_energy;
        double of_spacing;
    };

    /// Enough to tell where the levels lie.
    static constexpr Accuracy rough{1e-3, 1e-3};

    /// Enough for energies with this tolerance.
    [[nodiscard]] static Accuracy for_energies(double tolerance) {
        return {iteration_share * tolerance, iteration_share * rough.of_spacing};
    }

    /// Enough for radii too, which are linear in the error of a vector.
    [[nodiscard]] static Accuracy for_radii(double tolerance) {
        constexpr double radius_error = 3;  // in tolerances
        constexpr double rounding = 1e-18;
        return {iteration_share * tolerance,
                std::max(std::pow(radius_error * tolerance, 2), rounding)};
    }

    /// Of a grid that has room for so many levels and their guards.
    [[nodiscard]] static std::size_t least_points(std::size_t levels) {
        constexpr double triangles_per_level = 60;
        return static_cast<std::size_t>(
            std::cbrt(6 * triangles_per_level * static_cast<double>(levels + 2)));
    }

    /// From random vectors. The problem must outlive it.
    MeshLevels(const Problem& problem, const PerimetricGrid& grid, double threshold, Index wanted)
        : hamiltonian_(problem, grid, threshold), wanted_(wanted) {
        pairs_.vectors.resize(hamiltonian_.size(), wanted + std::max<Index>(2, wanted / 4));
        randomize(0, 1);
    }

    /// From the levels of another grid or problem.
    MeshLevels(const Problem& problem, const PerimetricGrid& grid, double threshold,
               const MeshLevels& near)
        : hamiltonian_(problem, grid, threshold), wanted_(near.wanted_) {
        const LagrangeMesh& from = near.hamiltonian_.mesh();
        const LagrangeMesh& to = hamiltonian_.mesh();
        Matrix transfer(from.size(), to.size());
        for (Index i = 0; i < to.size(); ++i) transfer.col(i) = from.values(to.nodes()[i]);
        pairs_.vectors.resize(hamiltonian_.size(), near.pairs_.vectors.cols());
        parallel_for(static_cast<std::size_t>(pairs_.vectors.cols()), [&](std::size_t column) {
            const auto i = static_cast<Index>(column);
            pairs_.vectors.col(i) = hamiltonian_.vector_of(along_all_axes(
                near.hamiltonian_.function_of<double>(near.pairs_.vectors.col(i)), transfer));
        });
    }

    /// Solves for the wanted levels, and for the next one well enough to tell it from them.
    void solve(Accuracy accuracy, const std::function<void()>& tick) {
        constexpr double guard_accuracy = 1e-3;
        double top = 0;
        double spacing = 0;
        pairs_ = Lobpcg(hamiltonian_, pairs_.vectors)
                     .solve(wanted_ + 1, [&](Index i, double energy, const auto& state) {
                         if (i == 0 && tick) tick();
                         if (i < wanted_) {
                             top = energy;
                             spacing = hamiltonian_.energy_scale(state, energy);
                         }
                         const double own = std::min(accuracy.of_energy * std::abs(top),
                                                     accuracy.of_spacing * spacing);
                         return std::max(own, guard_accuracy * std::min(energy - top, spacing));
                     });
    }

    /// Replaces the vectors from `first` on by random ones.
    void randomize(Index first, std::uint64_t seed) {
        Random random(seed);
        for (Index i = first; i < pairs_.vectors.cols(); ++i)
            pairs_.vectors.col(i) = hamiltonian_.noise(random);
    }

    /// Gives up the highest wanted level.
    void drop_top() { --wanted_; }

    [[nodiscard]] Index wanted() const { return wanted_; }
    [[nodiscard]] const PerimetricGrid& grid() const { return hamiltonian_.mesh().grid(); }
    /// Of the wanted levels and the next.
    [[nodiscard]] Vector energies() const { return pairs_.values.head(wanted_ + 1); }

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
        return Vector::NullaryExpr(wanted_ + 1, [&](Index i) {
            return weights.dot(hamiltonian_.marginal(pairs_.vectors.col(i)));
        });
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> waves() const {
        return mesh_waves(hamiltonian_, pairs_.vectors.leftCols(wanted_));
    }

private:
    PerimetricHamiltonian hamiltonian_;
    Index wanted_;
    Eigenpairs pairs_;
};

}  // namespace threebody::faddeev::detail
