#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/solver.hpp>
#include <threebody/faddeev/detail/perimetric/solver.hpp>
#include <threebody/faddeev/detail/system/reduced_system.hpp>
#include <threebody/faddeev/table_error.hpp>

namespace threebody::faddeev::detail {

/// Tries the two solvers in the order that suits the forces, until one converges.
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

    [[nodiscard]] Trimers solve(Method method) && {
        if (method == Method::perimetric) {
            by_perimetric(Box::wide);
        } else if (method == Method::faddeev || waves_) {
            by_faddeev();
        } else if (is_compact()) {
            perimetric_first();
        } else {
            faddeev_first();
        }
        return *std::move(best_);
    }

private:
    using Box = PerimetricSolver::Box;

    /// Whether the core begins with a jump, which no smooth mesh can follow.
    [[nodiscard]] bool has_hard_core() const {
        const AnalyzedPotential& pair = *system_->problem().pair;
        return pair.has_core() && pair.narrowest() == 0;
    }

    /// Whether a force binds so deeply that the lowest levels are no larger than its range, and a
    /// smooth mesh can follow both forces.
    [[nodiscard]] bool is_compact() const {
        // Squared wave numbers times the squared range.
        constexpr double compact_dimer = 2;
        constexpr double deep_force = 30;
        const AnalyzedPotential& pair = *system_->problem().pair;
        const AnalyzedPotential* force = system_->problem().analyzed_three_body;
        if (pair.narrowest() == 0) return false;
        if (force && force->range() * static_cast<double>(Box::compact) < pair.range())
            return false;
        return -dimer_ * pair.range() * pair.range() > compact_dimer ||
               (force != nullptr &&
                -force->bottom().u * force->range() * force->range() > deep_force);
    }

    void faddeev_first() {
        if (!by_faddeev() && !has_hard_core()) by_perimetric(Box::wide);
    }

    void perimetric_first() {
        // If the Faddeev solver would start with so many waves, it is slow; or it is not worth
        // trying.
        constexpr Index stiff = 8;
        constexpr Index rigid = 16;
        const Index waves = planner_.first_waves();
        if (by_perimetric(waves < stiff ? Box::compact : Box::wide) || waves >= rigid) return;
        if (!by_faddeev() && waves < stiff && too_wide_) by_perimetric(Box::wide);
    }

    bool by_faddeev() {
        LevelCounter counter(system_->for_counting(), planner_);
        FaddeevSolver solver(system_->problem(), counter, goal_, waves_);
        return attempt(solver);
    }

    bool by_perimetric(Box box) {
        PerimetricSolver solver(system_->problem(), dimer_, goal_, box, [this] { return count(); });
        return attempt(solver);
    }

    /// The number of levels, or any number above those wanted, from the Faddeev kernel.
    std::size_t count() {
        if (count_) return *count_;
        LevelCounter counter(system_->for_counting(), planner_);
        const std::size_t enough = goal_.states + 1;
        return count_.emplace(
            counter
                .confirmed(counter.below_threshold(planner_.first(max_waves), enough), enough,
                           max_waves)
                .levels);
    }

    /// Runs a solver, and keeps what it reaches if that is the best so far. Returns whether it has
    /// converged.
    template <class Solver>
    bool attempt(Solver& solver) {
        Trimers result;
        std::vector<std::vector<double>> shifts;
        try {
            solver.run();
        } catch (const TooWide& failure) {
            result.failure = failure.what();
            too_wide_ = true;
        } catch (const NotConverged& failure) {
            result.failure = failure.what();
        }
        const std::vector<Estimate> levels = solver.levels();
        try {
            if (result.converged() && !levels.empty())
                shifts = system_->for_variants(
                    [&](const Problem& variant) { return solver.shifts(variant); });
        } catch (const NotConverged& failure) {
            result.failure =
                text("the table's share of the error could not be found: ", failure.what());
        }
        result.more_levels = solver.more_levels();
        result.grid = rescaled(solver.grid(), system_->length());
        if (!levels.empty()) add_levels(result, levels, solver.wave_functions(), shifts);
        if (!best_ || rank(result) < rank(*best_)) best_ = std::move(result);
        return best_->converged();
    }

    /// Adds them in the units of the potential. `shifts` has those of all levels for each variant.
    void add_levels(Trimers& result, const std::vector<Estimate>& levels,
                    const std::vector<std::shared_ptr<const Wave>>& waves,
                    const std::vector<std::vector<double>>& shifts) const {
        const double unit = system_->energy();
        for (std::size_t i = 0; i < levels.size(); ++i) {
            std::vector<double> own(shifts.size());
            for (std::size_t k = 0; k < own.size(); ++k) own[k] = shifts[k][i] * unit;
            const double from_table = table_error(own);
            const TrimerWave& wave = result.waves.emplace_back(waves[i], system_->length());
            result.levels.push_back({levels[i].energy * unit, levels[i].error * unit + from_table,
                                     wave.rms_radius(), from_table});
        }
    }

    /// Orders results from the best: converged ones first, and then by their largest relative
    /// error.
    [[nodiscard]] static std::pair<bool, double> rank(const Trimers& found) {
        double worst = found.levels.empty() ? std::numeric_limits<double>::infinity() : 0;
        for (const Level& level : found.levels)
            worst = std::max(worst, level.error / -level.energy);
        return {!found.converged(), worst};
    }

    const ReducedSystem* system_;
    Goal goal_;
    std::optional<Index> waves_;
    double dimer_;
    GridPlanner planner_;
    std::optional<std::size_t> count_;
    std::optional<Trimers> best_;
    bool too_wide_ = false;  ///< whether a perimetric box was too small
};

}  // namespace threebody::faddeev::detail
