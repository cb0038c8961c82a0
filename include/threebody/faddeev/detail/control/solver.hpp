#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/plane_levels.hpp>
#include <threebody/faddeev/detail/control/roughness.hpp>
#include <threebody/faddeev/detail/control/wave_series.hpp>

namespace threebody::faddeev::detail {

/// Follows the lowest levels of the Faddeev equation to ever finer planes with ever more waves.
/// `run` lists the stages. Between them the levels are counted, and if one has appeared or been
/// lost, all are located anew on the plane that was reached.
class FaddeevSolver {
public:
    /// Without `waves` it takes as many as the tolerance needs. The problem must outlive it.
    FaddeevSolver(const Problem& problem, LevelCounter& counter, const Goal& goal,
                  std::optional<Index> waves)
        : problem_(&problem),
          counter_(&counter),
          goal_(goal),
          waves_(waves),
          levels_(problem, counter, goal.states),
          fineness_(first_fineness(problem)) {}

    /// Throws NotConverged if the tolerance is out of reach.
    void run() {
        Plane near = counter_->planner().first(most_waves());
        for (int restart = 0; restart < max_restarts; ++restart) {
            try {
                locate(near);
                if (levels_.states().empty()) return;
                // Most levels that cross do so with the first waves, when a restart is still cheap.
                if (!waves_) {
                    add_waves_until([&] { return pace_ < crossings_over; });
                    check_count();
                }
                converge_waves();
                resolve_mesh();
                check_count();
                converge_mesh();
                check_count();
                return;
            } catch (const LevelsChanged& changed) {
                near = changed.plane;
            }
        }
        throw NotConverged("the levels and their count did not come to agree");
    }

    /// The best that were reached.
    [[nodiscard]] std::vector<Estimate> levels() const {
        std::vector<Estimate> result;
        if (errors_.empty()) return result;  // it stalled while locating them
        for (const std::size_t i : levels_.wanted())
            result.push_back(
                {levels_.states()[i].energy + (waves_ ? 0 : errors_[i].waves.rest()), error(i)});
        return result;
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> waves() const { return levels_.waves(); }
    [[nodiscard]] bool more_levels() const { return levels_.more(); }

    [[nodiscard]] TrimerGrid grid() const {
        if (levels_.states().empty()) return {};
        return FaddeevGrid{plane().x.edges(), plane().y.edges(),
                           static_cast<int>(2 * (plane().waves - 1))};
    }

    /// How the energies move if the problem is changed a little. A level that is lost counts as
    /// having reached the threshold.
    [[nodiscard]] std::vector<double> shifts(const Problem& variant) const {
        constexpr double coarsest = 1e-3;
        constexpr double tightening = 30;
        constexpr double wanted_digits = 10;  // a shift must be so many times its accuracy
        const Equation equation(variant, plane(), fineness_);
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
    // Until the waves have converged, the mesh and the iteration only keep pace with them. These
    // are shares of the last change of the energies, which counts as at most `fastest_pace`.
    static constexpr double lagging_mesh = 0.3;
    static constexpr double leading_mesh = 0.01;
    static constexpr double leading_iteration = 1e-3;
    static constexpr double fastest_pace = 0.1;
    static constexpr double crossings_over = 3e-3;
    /// The last mesh is so many times better than the one before, which the error then is of.
    static constexpr double confirming_gain = 30;

    struct Errors {
        WaveSeries waves;
        double mesh = std::numeric_limits<double>::infinity();
    };

    [[nodiscard]] const Plane& plane() const { return levels_.plane(); }
    [[nodiscard]] Index most_waves() const { return waves_.value_or(max_waves); }
    [[nodiscard]] double waves_error(std::size_t i) const {
        return waves_ ? 0 : errors_[i].waves.error();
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

    [[nodiscard]] Roughness roughness() const {
        Roughness result(plane());
        for (const State& state : levels_.states())
            result.include(state.coefficients, state.energy);
        return result;
    }

    void locate(const Plane& near) {
        errors_.clear();
        levels_.locate(near, most_waves());
        errors_.assign(levels_.states().size(), {});
    }

    void check_count() {
        levels_.check_count(goal_.tolerance,
                            waves_.value_or(counter_->planner().waves_for_tails()));
    }

    /// Adds waves, and refines the mesh whenever it lags behind them. Returns whether the last
    /// ones were added on a mesh that meets the tolerance.
    template <class Done>
    bool add_waves_until(Done done) {
        bool resolved = false;
        while (!done()) {
            const Roughness rough = roughness();
            if (rough.error() > std::max(goal_.tolerance, lagging_mesh * pace_)) {
                refine(rough, std::max(mesh_share * goal_.tolerance, leading_mesh * pace_));
            } else {
                resolved = rough.error() <= goal_.tolerance;
                add_waves();
            }
        }
        return resolved;
    }

    void converge_waves() {
        if (waves_) {
            add_waves_until([&] { return plane().waves == *waves_; });
            return;
        }
        // A coarse mesh hides what the high waves add.
        for (Index least = 0; !add_waves_until([&] {
                 return plane().waves > least && worst([&](std::size_t i) {
                                                     return waves_error(i);
                                                 }) < waves_share * goal_.tolerance;
             });)
            least = plane().waves;
    }

    /// Refines the mesh until it is predicted to meet the tolerance.
    void resolve_mesh() {
        for (Roughness rough = roughness(); rough.error() > goal_.tolerance; rough = roughness())
            refine(rough, mesh_share * goal_.tolerance);
    }

    /// Refines it until that is measured.
    void converge_mesh() {
        while (worst([&](std::size_t i) { return error(i); }) > goal_.tolerance) {
            const Roughness rough = roughness();
            refine(rough, std::min(mesh_share * goal_.tolerance, rough.error() / confirming_gain));
        }
    }

    void refine(const Roughness& rough, double goal) {
        constexpr double arc_growth = 1.05;  // so that the change shows the quadrature's error too
        constexpr double mesh_pace = 10;     // with all the waves, the mesh sets the pace
        // Two planes may agree by chance, so a change counts as this share of the prediction or
        // more.
        constexpr double least_change = 0.3;
        const bool sets_pace = waves_ == plane().waves;
        fineness_ *= arc_growth;
        if (sets_pace) pace_ = std::min(pace_, mesh_pace * goal);
        const double predicted = rough.error();
        const std::vector<double> changes =
            move_to(rough.refined(goal, problem_->pair->pins()), sets_pace);
        for (std::size_t i = 0; i < changes.size(); ++i)
            errors_[i].mesh = std::max(std::abs(changes[i]),
                                       -least_change * predicted * levels_.states()[i].energy);
    }

    void add_waves() {
        Plane next = plane();
        const Index before = next.waves;
        if (before == max_waves) throw NotConverged("the partial waves have reached their limit");
        next.waves = std::min(more_waves(before), most_waves());
        const std::vector<double> changes = move_to(next, true);
        for (std::size_t i = 0; i < changes.size(); ++i) {
            errors_[i].waves.add(before, next.waves, changes[i]);
            errors_[i].mesh = std::numeric_limits<double>::infinity();
        }
    }

    /// Solves on this plane, with its box fitted to the levels. Returns the change of each energy.
    std::vector<double> move_to(const Plane& next, bool sets_pace) {
        constexpr int max_planes = 100;
        if (++planes_ > max_planes) throw NotConverged("the grid has reached its limit");
        const Plane boxed = counter_->planner().for_level(next, levels_.states().back().energy,
                                                          levels_.threshold(), goal_.tolerance);
        const std::vector<double> changes =
            levels_.move_to(Equation(*problem_, checked(boxed), fineness_),
                            std::max(iteration_share * goal_.tolerance, leading_iteration * pace_));
        if (sets_pace)
            pace_ =
                std::min(fastest_pace, worst([&](std::size_t i) { return std::abs(changes[i]); }));
        return changes;
    }

    const Problem* problem_;
    LevelCounter* counter_;
    Goal goal_;
    std::optional<Index> waves_;
    PlaneLevels levels_;
    std::vector<Errors> errors_;  ///< of each of its states
    double fineness_;             ///< of the arcs of the exchange
    double pace_ = fastest_pace;  ///< the last relative change of the energies
    int planes_ = 0;
};

}  // namespace threebody::faddeev::detail
