#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/perimetric/box.hpp>
#include <threebody/faddeev/detail/perimetric/levels.hpp>

namespace threebody::faddeev::detail {

/// A level lies too close to the threshold for the box that was allowed.
struct TooWide : NotConverged {
    TooWide() : NotConverged("a level is too wide for the perimetric mesh") {}
};

/// Finds the lowest levels on ever finer perimetric meshes, in three stages: `locate` fits a box
/// to them, `converge` adds points until their errors meet the tolerance and the state above them
/// is known to be bound or not, and `verify` looks for a missed level from a fresh random start.
class PerimetricSolver {
public:
    /// The longest box, over the range of the forces.
    enum class Box : short {
        compact = 16,  ///< beyond it, the Faddeev solver is mostly quicker
        wide = 500,    ///< it gives up the levels that do not fit, and goes on with the others
    };

    /// `dimer` is the lowest two-body energy, or 0. Where the box cannot show that no level lies
    /// further out, it calls `count` for their number, or any number above the states of the goal.
    /// The problem must outlive it.
    PerimetricSolver(const Problem& problem, double dimer, const Goal& goal, Box box,
                     std::function<std::size_t()> count)
        : problem_(&problem),
          threshold_(dimer),
          goal_(goal),
          widest_(box),
          count_(std::move(count)),
          box_(problem, dimer),
          plan_{box_.likely_depth(goal.states), std::log(wall_safety / goal.tolerance) / 2},
          reachable_(static_cast<Index>(goal.states)) {}

    /// Throws NotConverged if the tolerance or a level is out of reach.
    void run() {
        locate();
        do {
            converge();
        } while (!verify());
        if (more_ && std::cmp_less(wanted(), goal_.states)) throw TooWide();
    }

    /// The best estimates that were reached.
    [[nodiscard]] std::vector<Estimate> levels() const {
        std::vector<Estimate> result;
        for (Index i = 0; i < estimated(); ++i) {
            const double energy = levels_->energies()[i];
            result.push_back({energy, std::min(errors_[i], -energy) -
                                          reserved_share * goal_.tolerance * energy});
        }
        return result;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> wave_functions() const {
        return levels_->wave_functions();
    }

    [[nodiscard]] bool more_levels() const { return more_; }
    [[nodiscard]] TrimerGrid grid() const { return levels_ ? levels_->grid() : PerimetricGrid(); }

    /// How the energies move if the problem is changed a little.
    [[nodiscard]] std::vector<double> shifts(const Problem& variant) const {
        PerimetricLevels other(variant, levels_->grid(), threshold_, *levels_);
        other.solve(PerimetricLevels::for_energies(goal_.tolerance));
        std::vector<double> result;
        for (Index i = 0; i < wanted(); ++i)
            result.push_back(other.energies()[i] - levels_->energies()[i]);
        return result;
    }

private:
    /// A wall where a level has fallen by exp(-decay) moves it by about exp(-2 decay). This factor
    /// keeps that well below the tolerance.
    static constexpr double wall_safety = 60;
    static constexpr double walls_share = 0.1;   ///< of the tolerance
    static constexpr double least_widening = 1;  ///< of the decay in one step
    static constexpr double most_widening = 3;
    static constexpr double box_growth = 2.5;  ///< the most by which a box grows in a step
    static constexpr double growth = 1.17;     ///< of the points, from mesh to mesh
    static constexpr double least_growth = 3;  ///< points

    /// What is known of the state above the wanted levels.
    enum class Verdict : unsigned char { bound, unbound, needs_points, needs_room };

    [[nodiscard]] Index wanted() const { return levels_->wanted(); }
    [[nodiscard]] Index estimated() const { return errors_.size() > 0 ? wanted() : 0; }
    [[nodiscard]] double depth(Index level) const {
        return threshold_ - levels_->energies()[level];
    }
    [[nodiscard]] double outer() const { return levels_->grid().outer; }

    /// Solves on a grid. The wanted levels are then those that are bound on it.
    void move_to(const PerimetricGrid& grid, PerimetricLevels::Accuracy accuracy) {
        if (grid.points > PerimetricGrid::max_points)
            throw NotConverged("the perimetric mesh has reached its limit");
        PerimetricLevels next = levels_ ? PerimetricLevels(*problem_, grid, threshold_, *levels_)
                                        : PerimetricLevels(*problem_, grid, threshold_, reachable_);
        next.solve(accuracy);
        next.want_bound(reachable_);
        levels_ = std::move(next);
    }

    /// Adopts a plan if its box is allowed. If not, only `otherwise` levels are followed from now
    /// on.
    void replan(const PerimetricBox::Plan& plan, Index otherwise) {
        if (box_.grid(plan).outer < static_cast<double>(widest_) * box_.range()) {
            plan_ = plan;
            return;
        }
        if (widest_ == Box::compact) throw TooWide();
        levels_->want_bound(reachable_ = otherwise);
    }

    /// Plans for the highest level. A depth below `uncertainty` may be the mesh's error.
    void plan_for_levels(double uncertainty) {
        if (wanted() == 0) return;
        PerimetricBox::Plan plan = plan_;
        plan.depth =
            std::max({depth(wanted() - 1), uncertainty, plan_.depth / (box_growth * box_growth)});
        replan(plan, wanted() - 1);
    }

    /// Plans for a longer box, in which to look at the state above the levels.
    void plan_more_room() {
        PerimetricBox::Plan plan = plan_;
        plan.least_outer = box_growth * outer();
        if (outer() < box_.free_length())
            plan.least_outer = std::min(plan.least_outer, box_.free_length());
        replan(plan, wanted());
    }

    /// Alternates between the box for a depth and the depth in that box.
    void locate() {
        constexpr int max_boxes = 8;
        constexpr double settled = 1.3;  // the ratio of the planned depth and the true one
        // These meshes are good to about this share of the dimer's energy.
        constexpr double coarseness = 0.02;
        for (int attempt = 0; attempt < max_boxes; ++attempt) {
            PerimetricGrid grid = box_.grid(plan_);
            grid.points = std::max(grid.points, PerimetricLevels::least_points(goal_.states));
            move_to(grid, PerimetricLevels::coarse);
            const double planned = plan_.depth;
            plan_for_levels(-coarseness * threshold_);
            if (wanted() < reachable_ && outer() < box_.free_length()) {
                plan_more_room();
                continue;
            }
            // Only the first box may shrink: later, the mesh's error could make it swing.
            if (plan_.depth > planned / settled && (attempt > 0 || plan_.depth < planned * settled))
                return;
        }
    }

    /// The next grid: finer, and once errors are being measured, at least as wide.
    [[nodiscard]] PerimetricGrid next_grid() const {
        const PerimetricGrid& last = levels_->grid();
        PerimetricGrid grid = box_.grid(plan_);
        if (errors_.size() > 0) {
            grid.inner = std::min(grid.inner, last.inner);
            grid.outer = std::max(grid.outer, last.outer);
        }
        const double points =
            static_cast<double>(last.points) * std::max(1.0, span(grid) / span(last));
        grid.points = static_cast<std::size_t>(std::max(growth * points, points + least_growth));
        // Half a step is still enough to measure an error.
        if (std::sqrt(growth) * points < PerimetricGrid::max_points)
            grid.points = std::min(grid.points, PerimetricGrid::max_points);
        return grid;
    }

    /// The largest of the wanted levels' errors, in tolerances.
    [[nodiscard]] double worst(const Vector& errors) const {
        double largest = 0;
        for (Index i = 0; i < wanted(); ++i)
            largest = std::max(largest, std::abs(errors[i] / levels_->energies()[i]));
        return largest / goal_.tolerance;
    }

    /// Adds points, and room where the walls matter, until the levels and the state above them are
    /// settled.
    void converge() {
        for (;;) {
            const Vector before = levels_->energies();
            move_to(next_grid(), PerimetricLevels::for_energies(goal_.tolerance));
            const Vector walls = levels_->wall_errors();
            estimate_errors(before, walls);
            const Verdict next = judge_next();
            more_ = next == Verdict::bound;
            const bool enough_room =
                next != Verdict::needs_room && (!more_ || wanted() == reachable_);
            const bool top_is_bound = wanted() == 0 || depth(wanted() - 1) > errors_[wanted() - 1];
            if (worst(errors_) <= 1 - reserved_share && top_is_bound && enough_room &&
                next != Verdict::needs_points)
                return;

            // On a coarse mesh, what lies next to the walls is noise.
            if (worst(walls) > walls_share * std::max(1.0, worst(changes_)))
                plan_.decay += std::clamp(std::log(worst(walls) / walls_share) / 2, least_widening,
                                          most_widening);
            if (!enough_room && !(more_ && depth(wanted()) > 0)) plan_more_room();
            if (wanted() > 0) plan_for_levels(changes_[wanted() - 1]);
        }
    }

    /// The errors come from the last two changes, as two meshes may agree by chance.
    void estimate_errors(const Vector& before, const Vector& walls) {
        // The ratio of two changes if the error falls like 1 / points.
        constexpr double slowest = 1 / growth;
        const Vector& energies = levels_->energies();
        // A state that is new on this mesh has no earlier value.
        const auto known = [](const Vector& values, Index i) {
            return i < values.size() ? values[i] : std::numeric_limits<double>::max();
        };
        const Vector earlier = std::exchange(changes_, Vector(energies.size()));
        errors_.resize(energies.size());
        for (Index i = 0; i < energies.size(); ++i) {
            changes_[i] = std::abs(energies[i] - known(before, i));
            const double ratio = std::min(
                changes_[i] / (known(earlier, i) + std::numeric_limits<double>::min()), slowest);
            errors_[i] = std::max(changes_[i] / (1 - ratio), known(earlier, i) / 2);
        }
        const Index next = wanted();
        for (Index i = 0; i < next; ++i) errors_[i] += walls[i] + confinement_shift(depth(i));
        // A further level may still come down through the highest.
        if (next > 0 && depth(next) > 0)
            errors_[next - 1] =
                std::max(errors_[next - 1],
                         errors_[next] + walls[next] - (energies[next] - energies[next - 1]));
    }

    /// By how much the box raises a level of this depth if it is a plain halo. Where that hardly
    /// fits, the probability next to the wall does not show how much larger it would be.
    [[nodiscard]] double confinement_shift(double depth) const {
        const double decay = std::sqrt(depth / free_metric) * outer();
        return 4 * std::max(depth, quarter_wave_energy(levels_->grid())) * std::exp(-2 * decay);
    }

    /// Whether the state above the wanted levels is bound in infinite space.
    ///
    /// Beyond the forces, a dimer and a particle move freely. A level at the threshold has a flat
    /// wave there, which the wall bends into a quarter of a wavelength. So the state is bound if it
    /// lies below the energy of that wave, even where the box is too short to hold it.
    [[nodiscard]] Verdict judge_next() {
        // In units of that energy. Between them, the effective range could decide.
        constexpr double surely_bound = 0.7;
        constexpr double surely_free = 2.2;
        constexpr double sharp = 0.3;  // an error that more points would not improve on
        const double error = errors_[wanted()];
        if (depth(wanted()) > error) return Verdict::bound;
        if (depth(wanted()) > 0) return Verdict::needs_points;
        if (!box_.has_free_channel())
            return std::cmp_greater(count_(), wanted()) ? Verdict::bound : Verdict::unbound;
        if (outer() < box_.free_length()) return Verdict::needs_room;
        const double height = -depth(wanted()) / quarter_wave_energy(levels_->grid());
        const double uncertainty = error / quarter_wave_energy(levels_->grid());
        if (height + uncertainty < surely_bound) return Verdict::bound;
        if (height - uncertainty > surely_free) return Verdict::unbound;
        if (uncertainty > sharp) return Verdict::needs_points;
        if (box_growth * outer() > static_cast<double>(widest_) * box_.range()) throw TooWide();
        return Verdict::needs_room;
    }

    /// By Cauchy's interlacing theorem, no level is missing if none lies lower in the complement of
    /// those that were found.
    [[nodiscard]] bool verify() {
        const Vector before = levels_->energies();
        const Index next = wanted();
        levels_->randomize(next, levels_->grid().points);
        levels_->solve(PerimetricLevels::for_radii(goal_.tolerance));
        for (Index i = 0; i <= next; ++i) {
            const double fall = std::abs(before[i] - levels_->energies()[i]);
            changes_[i] += fall;
            errors_[i] += fall;
        }
        return worst(errors_) <= 1 - reserved_share &&
               (more_ || (depth(next) < 0 && judge_next() == Verdict::unbound));
    }

    const Problem* problem_;
    double threshold_;
    Goal goal_;
    Box widest_;
    std::function<std::size_t()> count_;
    PerimetricBox box_;
    PerimetricBox::Plan plan_;
    Index reachable_;  ///< the most levels that are followed
    std::optional<PerimetricLevels> levels_;
    Vector changes_;  ///< from the mesh before, of the levels and their guards
    Vector errors_;
    bool more_ = false;
};

}  // namespace threebody::faddeev::detail
