#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/error_indicator.hpp>
#include <threebody/faddeev/detail/control/levels.hpp>
#include <threebody/faddeev/detail/control/wave_series.hpp>

namespace threebody::faddeev::detail {

/// Follows the lowest levels of the Faddeev equation to ever finer grids with ever more waves.
/// `run` lists the stages. Between them the levels are counted, and if one has appeared or been
/// lost, all are located anew on the grid that was reached.
class FaddeevSolver {
public:
    /// Without `waves` it takes as many as the tolerance needs. The problem must outlive it.
    FaddeevSolver(const Problem& problem, LevelCounter& counter, const Goal& goal,
                  std::optional<Index> waves)
        : problem_(&problem),
          counter_(&counter),
          goal_(goal),
          fixed_waves_(waves),
          levels_(problem, counter, goal.states),
          arc_density_(first_arc_density(problem)) {}

    /// Throws NotConverged if the tolerance is out of reach.
    void run() {
        JacobiGrid near = counter_->planner().first(most_waves());
        for (int restart = 0; restart < max_restarts; ++restart) {
            try {
                locate(near);
                if (levels_.states().empty()) return;
                // Most levels that cross do so with the first waves, when a restart is still cheap.
                if (!fixed_waves_) {
                    add_waves_until([&] { return last_change_ < crossings_over; });
                    check_count();
                }
                converge_waves();
                resolve_mesh();
                check_count();
                converge_mesh();
                check_count();
                return;
            } catch (const LevelsChanged& changed) {
                near = changed.grid;
            }
        }
        throw NotConverged("the levels and their count did not come to agree");
    }

    /// The best estimates that were reached.
    [[nodiscard]] std::vector<Estimate> levels() const {
        std::vector<Estimate> result;
        if (errors_.empty()) return result;  // it failed while locating them
        for (const std::size_t i : levels_.wanted())
            result.push_back(
                {levels_.states()[i].energy + (fixed_waves_ ? 0 : errors_[i].waves.rest()),
                 error(i)});
        return result;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> wave_functions() const {
        return levels_.wave_functions();
    }
    [[nodiscard]] bool more_levels() const { return levels_.more(); }

    [[nodiscard]] TrimerGrid grid() const {
        if (levels_.states().empty()) return {};
        return FaddeevGrid{current().x.edges(), current().y.edges(),
                           static_cast<int>(2 * (current().waves - 1))};
    }

    /// How the energies move if the problem is changed a little. A level that is lost counts as
    /// having reached the threshold.
    [[nodiscard]] std::vector<double> shifts(const Problem& variant) const {
        constexpr double coarsest = 1e-3;
        constexpr double tightening = 30;
        constexpr double wanted_digits = 10;  // a shift must be so many times its accuracy
        const FaddeevEquation equation(variant, current(), arc_density_);
        std::vector<State> states = levels_.states();
        std::vector<double> result;
        for (int round = 0;; ++round) {
            const double accuracy = coarsest / std::pow(tightening, round);
            states.resize(polish(equation, states, accuracy));
            result.clear();
            bool clear = true;
            for (const std::size_t i : levels_.wanted()) {
                const double energy = levels_.states()[i].energy;
                result.push_back(i < states.size()
                                     ? states[i].energy - energy
                                     : std::abs(equation.threshold() - levels_.threshold()) +
                                           levels_.threshold() - energy);
                clear = clear && std::abs(result.back()) > -wanted_digits * accuracy * energy;
            }
            if (clear || accuracy < reserved_share * goal_.tolerance) return result;
        }
    }

private:
    static constexpr int max_restarts = 12;
    // Shares of the tolerance.
    static constexpr double waves_share = 0.4;
    static constexpr double mesh_share = 0.2;  ///< that a refined mesh aims at
    // Until the waves have converged, the mesh and the iteration need only be accurate against the
    // last change of the energies. These are shares of that change.
    static constexpr double mesh_trigger = 0.3;  ///< more calls for a finer mesh
    static constexpr double mesh_aim = 0.01;     ///< of that mesh
    static constexpr double iteration_aim = 1e-3;
    /// A larger relative change counts as this one.
    static constexpr double largest_change = 0.1;
    /// Below this relative change, levels seldom cross any more.
    static constexpr double crossings_over = 3e-3;
    /// The last mesh is so many times better than the one before, so that the change between them
    /// measures the error of the coarser and bounds that of the finer.
    static constexpr double confirming_gain = 30;

    /// What is known of the error of one state.
    struct Errors {
        WaveSeries waves;
        double mesh = std::numeric_limits<double>::infinity();
    };

    [[nodiscard]] const JacobiGrid& current() const { return levels_.grid(); }
    [[nodiscard]] Index most_waves() const { return fixed_waves_.value_or(max_waves); }
    [[nodiscard]] double waves_error(std::size_t i) const {
        return fixed_waves_ ? 0 : errors_[i].waves.error();
    }

    [[nodiscard]] double error(std::size_t i) const {
        return errors_[i].mesh + waves_error(i) -
               reserved_share * goal_.tolerance * levels_.states()[i].energy;
    }

    /// The largest relative size of a quantity of the wanted levels.
    template <class Of>
    [[nodiscard]] double worst(Of of) const {
        double result = 0;
        for (const std::size_t i : levels_.wanted())
            result = std::max(result, of(i) / -levels_.states()[i].energy);
        return result;
    }

    [[nodiscard]] ErrorIndicator indicator() const {
        ErrorIndicator result(current());
        for (const State& state : levels_.states())
            result.include(state.coefficients, state.energy);
        return result;
    }

    void locate(const JacobiGrid& near) {
        errors_.clear();
        levels_.locate(near, most_waves());
        errors_.assign(levels_.states().size(), {});
    }

    void check_count() {
        levels_.check_count(goal_.tolerance,
                            fixed_waves_.value_or(counter_->planner().waves_for_tails()));
    }

    /// Adds waves, and refines the mesh whenever its error exceeds what they change. Returns
    /// whether the last ones were added on a mesh that meets the tolerance.
    template <class Done>
    bool add_waves_until(Done done) {
        bool resolved = false;
        while (!done()) {
            const ErrorIndicator predicted = indicator();
            if (predicted.error() > std::max(goal_.tolerance, mesh_trigger * last_change_)) {
                refine(predicted, std::max(mesh_share * goal_.tolerance, mesh_aim * last_change_));
            } else {
                resolved = predicted.error() <= goal_.tolerance;
                add_waves();
            }
        }
        return resolved;
    }

    void converge_waves() {
        if (fixed_waves_) {
            add_waves_until([&] { return current().waves == *fixed_waves_; });
            return;
        }
        // A coarse mesh hides what the high waves add, so the last must be added on a fine one.
        Index least = 0;
        const auto have_converged = [&] {
            const double error = worst([&](std::size_t i) { return waves_error(i); });
            return current().waves > least && error < waves_share * goal_.tolerance;
        };
        while (!add_waves_until(have_converged)) least = current().waves;
    }

    /// Refines the mesh until it is predicted to meet the tolerance.
    void resolve_mesh() {
        for (ErrorIndicator predicted = indicator(); predicted.error() > goal_.tolerance;
             predicted = indicator())
            refine(predicted, mesh_share * goal_.tolerance);
    }

    /// Refines it until the measured error meets the tolerance.
    void converge_mesh() {
        while (worst([&](std::size_t i) { return error(i); }) > goal_.tolerance) {
            const ErrorIndicator predicted = indicator();
            refine(predicted,
                   std::min(mesh_share * goal_.tolerance, predicted.error() / confirming_gain));
        }
    }

    void refine(const ErrorIndicator& predicted, double goal) {
        constexpr double arc_growth = 1.05;  // so that the change shows the quadrature's error too
        // Once all the waves are in, the next change is expected to be this many times the goal.
        constexpr double change_per_goal = 10;
        // Two grids may agree by chance, so a change counts as at least this share of the
        // prediction.
        constexpr double least_change = 0.3;
        const bool records_change = fixed_waves_ == current().waves;
        arc_density_ *= arc_growth;
        if (records_change) last_change_ = std::min(last_change_, change_per_goal * goal);
        const std::vector<double> changes =
            move_to(predicted.refined(goal, problem_->pair->jumps()), records_change);
        for (std::size_t i = 0; i < changes.size(); ++i)
            errors_[i].mesh = std::max(std::abs(changes[i]), -least_change * predicted.error() *
                                                                 levels_.states()[i].energy);
    }

    void add_waves() {
        JacobiGrid next = current();
        const Index before = next.waves;
        if (before == max_waves) throw NotConverged("the partial waves have reached their limit");
        next.waves = std::min(more_waves(before), most_waves());
        const std::vector<double> changes = move_to(next, true);
        for (std::size_t i = 0; i < changes.size(); ++i) {
            errors_[i].waves.add(before, next.waves, changes[i]);
            errors_[i].mesh = std::numeric_limits<double>::infinity();
        }
    }

    /// Solves on this grid, with its box fitted to the levels. Returns the change of each energy.
    std::vector<double> move_to(const JacobiGrid& next, bool records_change) {
        constexpr int max_grids = 100;
        if (++grids_ > max_grids) throw NotConverged("the grid has reached its limit");
        const JacobiGrid boxed = counter_->planner().for_level(
            next, levels_.states().back().energy, levels_.threshold(), goal_.tolerance);
        const std::vector<double> changes = levels_.move_to(
            FaddeevEquation(*problem_, checked(boxed), arc_density_),
            std::max(iteration_share * goal_.tolerance, iteration_aim * last_change_));
        if (records_change)
            last_change_ = std::min(largest_change,
                                    worst([&](std::size_t i) { return std::abs(changes[i]); }));
        return changes;
    }

    const Problem* problem_;
    LevelCounter* counter_;
    Goal goal_;
    std::optional<Index> fixed_waves_;  ///< their number, if it was given
    JacobiLevels levels_;
    std::vector<Errors> errors_;           ///< of each of its states
    double arc_density_;                   ///< of the quadrature in the exchange
    double last_change_ = largest_change;  ///< the last relative change of the energies
    int grids_ = 0;
};

}  // namespace threebody::faddeev::detail
