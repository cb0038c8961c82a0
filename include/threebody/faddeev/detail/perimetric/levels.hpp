#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/perimetric/preconditioner.hpp>
#include <threebody/faddeev/detail/perimetric/wave.hpp>
#include <threebody/numerics/lobpcg.hpp>
#include <threebody/random.hpp>

namespace threebody::faddeev::detail {

/// The lowest eigenpairs on one perimetric grid, and a few more as guard vectors for LOBPCG.
class PerimetricLevels {
public:
    /// The relative errors that the iteration may leave.
    struct Accuracy {
        double of_energy;
        double of_spacing;  ///< the error of an energy again, against the spacing of the levels
        double of_radius;   ///< for a halo, times its energy over its depth
    };

    /// Enough to tell where the levels lie.
    static constexpr Accuracy coarse{1e-3, 1e-3, 1};

    /// Enough for energies with this tolerance.
    [[nodiscard]] static Accuracy for_energies(double tolerance) {
        return {iteration_share * tolerance, iteration_share * coarse.of_spacing, 1};
    }

    /// Enough for radii too, which are linear in the error of a vector.
    [[nodiscard]] static Accuracy for_radii(double tolerance) {
        constexpr double tolerances = 3;
        constexpr double rounding = 1e-9;
        Accuracy accuracy = for_energies(tolerance);
        accuracy.of_radius = std::max(tolerances * tolerance, rounding);
        return accuracy;
    }

    /// The points of a grid that has room for so many levels and their guards.
    [[nodiscard]] static std::size_t least_points(std::size_t levels) {
        constexpr double triangles_per_level = 60;
        return static_cast<std::size_t>(
            std::cbrt(6 * triangles_per_level * static_cast<double>(levels + 2)));
    }

    /// From random vectors. The problem must outlive it.
    PerimetricLevels(const Problem& problem, const PerimetricGrid& grid, double threshold,
                     Index wanted)
        : problem_(&problem), threshold_(threshold), hamiltonian_(problem, grid), wanted_(wanted) {
        pairs_.vectors.resize(hamiltonian_.size(), block());
        randomize(0, 1);
    }

    /// From the levels of another grid or problem.
    PerimetricLevels(const Problem& problem, const PerimetricGrid& grid, double threshold,
                     const PerimetricLevels& near)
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
        // The absolute error that state i may keep. The states come in ascending order.
        const auto allowed = [&](Index i, double energy, const Eigen::Ref<const Vector>& state) {
            if (i == 0) report(problem_->progress);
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
        // An envelope keeps them out of a core, which the iteration would spend its first steps
        // leaving.
        const Vector& potential = hamiltonian_.potential();
        const double depth = std::abs(potential.minCoeff()) + std::pow(grid().outer, -2);
        Random random(seed);
        for (Index i = first; i < pairs_.vectors.cols(); ++i) {
            for (Index k = 0; k < potential.size(); ++k) {
                const double height = 1 + std::max(potential[k] / depth + 1, 0.0);
                pairs_.vectors(k, i) = random.uniform(-1, 1) / (height * height);
            }
        }
    }

    /// From now on, wants the levels that are bound on this grid, up to so many.
    void want_bound(Index most) {
        most = std::min(most, pairs_.values.size() - 1);
        for (wanted_ = 0; wanted_ < most && pairs_.values[wanted_] < threshold_;) ++wanted_;
    }

    [[nodiscard]] Index wanted() const { return wanted_; }
    [[nodiscard]] const PerimetricGrid& grid() const { return hamiltonian_.mesh().grid(); }
    /// The energies of the wanted levels and their guards.
    [[nodiscard]] const Vector& energies() const { return pairs_.values; }

    /// By how much the walls may raise each of them, from the probability next to the walls.
    [[nodiscard]] Vector wall_errors() const {
        // For a tail exp(-kappa x) that fills the layer, 3 walls cost this times the probability
        // over the squared width of the layer, or less.
        constexpr double pressure = 27;
        constexpr double outer_layer = 0.12;  // of the box
        constexpr double inner_layer = 0.06;
        const double inner = grid().inner;
        const double outer = grid().outer;
        const auto layer = [&](double distance, double share) {
            const double width = share * (outer - inner);
            return distance < width ? pressure / (width * width) : 0;
        };
        const Vector& x = hamiltonian_.mesh().nodes();
        Vector weights(x.size());
        for (Index i = 0; i < x.size(); ++i)
            weights[i] = layer(outer - x[i], outer_layer) +
                         (inner > 0 ? layer(x[i] - inner, inner_layer) : 0);
        Vector errors = Vector::Zero(pairs_.vectors.cols());
        for_triangles(x.size(), [&](Index number, const Corners& nodes) {
            const double weight = (weights[nodes[0]] + weights[nodes[1]] + weights[nodes[2]]) / 3;
            for (Index i = 0; weight > 0 && i < errors.size(); ++i)
                errors[i] += weight * pairs_.vectors(number, i) * pairs_.vectors(number, i);
        });
        return errors;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> wave_functions() const {
        return perimetric_waves(hamiltonian_, pairs_.vectors.leftCols(wanted_));
    }

private:
    /// The number of wanted levels and guard vectors.
    [[nodiscard]] Index block() const { return wanted_ + std::max<Index>(2, wanted_ / 4); }

    const Problem* problem_;
    double threshold_;
    PerimetricHamiltonian hamiltonian_;
    Index wanted_;
    Eigensystem pairs_;
};

}  // namespace threebody::faddeev::detail
