#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/perimetric/box.hpp>
#include <threebody/faddeev/detail/perimetric/levels.hpp>

namespace threebody::faddeev::detail {

/// Finds the lowest levels on ever finer perimetric meshes, in three stages: `locate` fits a box
/// to them, `converge` adds points until their errors meet the tolerance, and `verify` looks for a
/// missed level from a fresh random start.
class PerimetricSolver {
public:
    // Lengths of the box, over the range of the forces. Beyond the first, the Faddeev solver is
    // mostly quicker; beyond the second, the iteration is too slow.
    static constexpr double compact_box = 12;
    static constexpr double widest_box = 300;

    /// `dimer` is the lowest two-body energy, or 0. Levels are left out if they need a box of more
    /// than `widest` times the range of the forces. The problem must outlive it.
    PerimetricSolver(const Problem& problem, double dimer, const Goal& goal, double widest)
        : problem_(&problem),
          threshold_(dimer),
          goal_(goal),
          widest_(widest),
          box_(problem, dimer),
          decay_(std::log(wall_pressure / goal.tolerance) / 2) {}

    /// Alternates between the box for a depth and the depth in that box. Returns the number of
    /// levels that fit. Before a slow search in a wide box, it asks has_more_than(levels found).
    std::size_t locate(const std::function<bool(std::size_t)>& has_more_than) {
        constexpr int max_boxes = 12;
        constexpr double shallower = 6;  // the next guess, if the highest level is not bound
        constexpr double settled = 1.3;  // the ratio of the guess and the depth
        double guess = box_.likely_depth(goal_.states);
        for (int attempt = 0; attempt < max_boxes; ++attempt) {
            PerimetricGrid grid = box_.grid(guess, decay_);
            grid.points = std::max(grid.points, MeshLevels::least_points(goal_.states));
            move_to(grid, MeshLevels::rough);
            if (depth() < guess * settled && depth() > guess / settled) break;
            guess = std::max(depth(), guess / shallower);
            if (!fits(guess, widest_)) break;
            if (depth() > 0 || fits(guess, compact_box)) continue;
            const Index bound = (levels_->energies().array() < threshold_).count();
            if (!has_more_than(static_cast<std::size_t>(bound))) break;
        }
        drop_wide_levels();
        return static_cast<std::size_t>(levels_->wanted());
    }

    /// Brings the located levels to the tolerance. Throws Stalled if that is out of reach.
    void run() {
        do {
            converge();
        } while (count() > 0 && !verify());
    }

    /// The best that were reached.
    [[nodiscard]] std::vector<Estimate> levels() const {
        std::vector<Estimate> result;
        for (Index i = 0; i < count(); ++i) {
            const double energy = levels_->energies()[i];
            result.push_back({energy, errors_[i] - reserved_share * goal_.tolerance * energy});
        }
        return result;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> waves() const {
        return count() > 0 ? levels_->waves() : std::vector<std::shared_ptr<const Wave>>();
    }

    [[nodiscard]] TrimerGrid grid() const { return levels_ ? levels_->grid() : PerimetricGrid(); }

    /// Whether the next level is seen to be bound. If not, it may still be, outside the box.
    [[nodiscard]] bool sees_more() const {
        return count() > 0 && levels_->energies()[count()] + changes_[count()] < threshold_;
    }

    /// How the energies move if the problem is changed a little.
    [[nodiscard]] std::vector<double> shifts(const Problem& variant) const {
        MeshLevels other(variant, levels_->grid(), threshold_, *levels_);
        other.solve(MeshLevels::for_energies(goal_.tolerance), problem_->tick);
        const Vector change = (other.energies() - levels_->energies()).head(count());
        return {change.begin(), change.end()};
    }

private:
    /// A wall where a level has fallen by exp(-decay) moves it by about exp(-2 decay). This factor
    /// keeps that well below the tolerance.
    static constexpr double wall_pressure = 60;
    static constexpr double walls_share = 0.1;   ///< of the tolerance
    static constexpr double least_widening = 1;  ///< of `decay` in one step
    static constexpr double most_widening = 3;
    static constexpr double growth = 1.17;  ///< of the points, from mesh to mesh
    static constexpr std::size_t least_growth = 3;

    [[nodiscard]] Index count() const { return errors_.size() > 0 ? levels_->wanted() : 0; }
    [[nodiscard]] double depth() const {
        return threshold_ - levels_->energies()[levels_->wanted() - 1];
    }

    [[nodiscard]] bool fits(double depth, double ranges) const {
        return depth > 0 && box_.grid(depth, decay_).outer < ranges * box_.range();
    }

    /// Gives up the levels that are too close to the threshold.
    void drop_wide_levels() {
        while (levels_->wanted() > 0 && !fits(depth(), widest_)) levels_->drop_top();
    }

    void move_to(const PerimetricGrid& grid, MeshLevels::Accuracy accuracy) {
        if (grid.points > PerimetricGrid::max_points)
            throw Stalled("the perimetric mesh has reached its limit");
        MeshLevels next =
            levels_ ? MeshLevels(*problem_, grid, threshold_, *levels_)
                    : MeshLevels(*problem_, grid, threshold_, static_cast<Index>(goal_.states));
        next.solve(accuracy, problem_->tick);
        levels_ = std::move(next);
    }

    /// The next grid: finer, and at least as wide.
    [[nodiscard]] PerimetricGrid next_grid() const {
        const PerimetricGrid& last = levels_->grid();
        PerimetricGrid grid = box_.grid(depth(), decay_);
        if (errors_.size() > 0) {
            grid.inner = std::min(grid.inner, last.inner);
            grid.outer = std::max(grid.outer, last.outer);
        }
        const double points =
            static_cast<double>(last.points) * std::max(1.0, span(grid) / span(last));
        grid.points = static_cast<std::size_t>(std::max(growth * points, points + least_growth));
        return grid;
    }

    void converge() {
        while (levels_->wanted() > 0) {
            const Vector before = levels_->energies();
            move_to(next_grid(), MeshLevels::for_energies(goal_.tolerance));
            const Vector energies = levels_->energies();
            const Vector walls = levels_->wall_errors();
            estimate_errors((energies - before).cwiseAbs(), walls);
            drop_wide_levels();
            if (count() == 0) return;
            const auto worst = [&](const Vector& errors) {
                return (errors.head(count()).array() / energies.head(count()).array().abs())
                           .maxCoeff() /
                       goal_.tolerance;
            };
            if (worst(errors_) <= 1 - reserved_share) return;
            // On a coarse mesh, what lies next to the walls is noise.
            if (worst(walls) > std::max(walls_share, walls_share * worst(changes_)))
                decay_ += std::clamp(std::log(worst(walls) / walls_share) / 2, least_widening,
                                     most_widening);
        }
    }

    /// From the last two changes, as two meshes may agree by chance.
    void estimate_errors(const Vector& changes, const Vector& walls) {
        constexpr double slowest =
            0.85;  // the ratio of two changes if the error falls like 1 / points
        const Index size = changes.size();
        const Eigen::ArrayXd earlier =
            changes_.size() > 0 ? Vector(changes_.head(size))
                                : Vector::Constant(size, std::numeric_limits<double>::infinity());
        const Eigen::ArrayXd ratio =
            (changes.array() / (earlier + std::numeric_limits<double>::min())).min(slowest);
        changes_ = changes;
        errors_ = (changes.array() / (1 - ratio)).max(earlier / 2) + walls.array();
        // The next level may still come down through the highest.
        const Vector energies = levels_->energies();
        errors_[size - 2] = std::max(errors_[size - 2],
                                     errors_[size - 1] - (energies[size - 1] - energies[size - 2]));
    }

    /// By Cauchy's interlacing theorem, no level is missing if none lies lower in the complement of
    /// those that were found.
    [[nodiscard]] bool verify() {
        const Vector before = levels_->energies().head(count());
        levels_->randomize(count(), levels_->grid().points);
        levels_->solve(MeshLevels::for_radii(goal_.tolerance), problem_->tick);
        const Vector fall = before - levels_->energies().head(count());
        if ((fall.array() <= -reserved_share * goal_.tolerance * before.array()).all()) return true;
        changes_.head(count()) += fall.cwiseAbs();
        errors_.head(count()) += fall.cwiseAbs();
        return false;
    }

    const Problem* problem_;
    double threshold_;
    Goal goal_;
    double widest_;
    PerimetricBox box_;
    double decay_;  ///< of the levels within the box
    std::optional<MeshLevels> levels_;
    Vector changes_;  ///< from the mesh before, of the wanted levels and the next
    Vector errors_;
};

}  // namespace threebody::faddeev::detail
