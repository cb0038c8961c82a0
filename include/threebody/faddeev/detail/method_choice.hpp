#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/solver.hpp>
#include <threebody/faddeev/detail/perimetric/solver.hpp>
#include <threebody/faddeev/detail/reduced_system.hpp>
#include <threebody/faddeev/table_error.hpp>

namespace threebody::faddeev::detail {

/// Runs the two solvers in the order that suits the forces.
class MethodChoice {
public:
    /// `dimer` is the lowest two-body energy, or 0. It and the scattering length are in the units
    /// of the potential, as are the results. The system must outlive it.
    MethodChoice(const ReducedSystem& system, const TrimerOptions& options, double dimer,
                 double scattering_length)
        : system_(&system),
          goal_{options.tolerance, options.states},
          waves_(options.l_max ? std::optional<Index>(*options.l_max / 2 + 1) : std::nullopt),
          dimer_(dimer / system.energy()),
          planner_(system.for_counting(), scattering_length / system.length(), dimer_,
                   options.states) {}

    [[nodiscard]] Trimers solve(Method method) {
        if (method == Method::faddeev || waves_) return by_faddeev();
        std::optional<Trimers> best;
        const auto succeeds = [&](Trimers found) {
            if (!best || is_better(found, *best)) best = std::move(found);
            return best->converged();
        };
        if ((method == Method::perimetric || is_compact()) && succeeds(by_perimetric(compact_box)))
            return *best;
        // A wider box helps only levels that did not fit.
        const bool room_left = !best || too_wide_;
        if (method == Method::automatic && succeeds(by_faddeev())) return *best;
        if (room_left) succeeds(by_perimetric(widest_box));
        return *best;
    }

private:
    static constexpr double compact_box = PerimetricSolver::compact_box;
    static constexpr double widest_box = PerimetricSolver::widest_box;

    /// Whether a force binds so deeply that the lowest levels are no larger than its range.
    [[nodiscard]] bool is_compact() const {
        // Squared wave numbers times the squared range.
        constexpr double compact_dimer = 2;
        constexpr double deep_force = 30;
        const Survey& pair = *system_->problem().pair;
        const Survey* force = system_->problem().three_body_shape;
        const bool smooth =
            pair.narrowest() > 0 && (!force || force->range() * compact_box > pair.range());
        return smooth &&
               (-dimer_ * pair.range() * pair.range() > compact_dimer ||
                (force && -force->bottom().u * force->range() * force->range() > deep_force));
    }

    [[nodiscard]] static bool is_better(const Trimers& a, const Trimers& b) {
        const auto rank = [](const Trimers& found) {
            double worst = found.levels.empty() ? std::numeric_limits<double>::infinity() : 0;
            for (const Level& level : found.levels)
                worst = std::max(worst, level.error / -level.energy);
            return std::pair(!found.converged(), worst);
        };
        return rank(a) < rank(b);
    }

    [[nodiscard]] Trimers by_faddeev() const {
        LevelCounter counter(system_->for_counting(), planner_);
        FaddeevSolver solver(system_->problem(), counter, goal_, waves_);
        Trimers result = outcome(solver, [&] { solver.run(); });
        result.more_levels = solver.more_levels();
        return result;
    }

    /// Its box cannot show that no level lies further out, so the Faddeev kernel counts them.
    [[nodiscard]] Trimers by_perimetric(double widest) {
        PerimetricSolver solver(system_->problem(), dimer_, goal_, widest);
        bool more = false;
        const auto check_complete = [&](std::size_t found) {
            too_wide_ = found < goal_.states && has_more_than(found);
            if (too_wide_) throw Stalled("a level is too wide for the perimetric mesh");
        };
        Trimers result = outcome(solver, [&] {
            const std::size_t located =
                solver.locate([&](std::size_t found) { return has_more_than(found); });
            // The last attempt gives what it can.
            if (widest < widest_box) check_complete(located);
            solver.run();
            const std::size_t found = solver.levels().size();
            check_complete(found);
            more = found == goal_.states && (solver.sees_more() || has_more_than(found));
        });
        result.method = Method::perimetric;
        result.more_levels = more;
        return result;
    }

    bool has_more_than(std::size_t levels) {
        if (levels < least_levels_ || counted_all_) return levels < least_levels_;
        LevelCounter counter(system_->for_counting(), planner_);
        const std::optional<LevelCount> count = counter.confirmed(
            counter.below_threshold(planner_.first(max_waves), levels + 1), levels + 1, max_waves);
        if (!count)
            throw Stalled("a level is too close to the threshold to tell whether it is bound");
        if (count->levels < levels)
            throw Stalled("the two methods disagree on the number of levels");
        least_levels_ = count->levels;
        counted_all_ = count->levels == levels;
        return !counted_all_;
    }

    /// What a solver has reached when `run` ends or stalls.
    template <class Solver, class Run>
    [[nodiscard]] Trimers outcome(const Solver& solver, Run run) const {
        Trimers result;
        std::vector<std::vector<double>> shifts;
        try {
            run();
            if (!solver.levels().empty())
                shifts = system_->for_variants(
                    [&](const Problem& variant) { return solver.shifts(variant); });
        } catch (const Stalled& stalled) {
            result.failure = stalled.what();
        }
        const double unit = system_->energy();
        result.grid = rescaled(solver.grid(), system_->length());
        const auto waves = solver.waves();
        for (std::size_t i = 0; const auto& [energy, error] : solver.levels()) {
            std::vector<double> own(shifts.size());
            std::ranges::transform(shifts, own.begin(),
                                   [&](const auto& all) { return all[i] * unit; });
            const TrimerWave& wave = result.waves.emplace_back(waves[i++], system_->length());
            result.levels.push_back({energy * unit, error * unit + table_error(own),
                                     wave.rms_radius(), table_error(own)});
        }
        return result;
    }

    const ReducedSystem* system_;
    Goal goal_;
    std::optional<Index> waves_;
    double dimer_;
    Planner planner_;
    std::size_t least_levels_ = 0;  ///< that the kernel has counted
    bool counted_all_ = false;
    bool too_wide_ = false;  ///< whether the last perimetric box was too small
};

}  // namespace threebody::faddeev::detail
