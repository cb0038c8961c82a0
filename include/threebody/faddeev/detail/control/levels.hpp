#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/locator.hpp>
#include <threebody/faddeev/detail/control/newton.hpp>
#include <threebody/faddeev/detail/wave/component_wave.hpp>
#include <threebody/faddeev/trimer_grid.hpp>

namespace threebody::faddeev::detail {

/// A level was lost, or the count has found another. They must be located anew on this grid.
struct LevelsChanged : std::exception {
    explicit LevelsChanged(JacobiGrid near) : grid(std::move(near)) {}
    JacobiGrid grid;
};

/// The lowest states of the Faddeev equation on its present grid, checked against an independent
/// count of them. Besides the wanted levels, it follows close neighbours above them, and the
/// spurious states of a three-body force.
class JacobiLevels {
public:
    /// The problem and the counter must outlive it.
    JacobiLevels(const Problem& problem, LevelCounter& counter, std::size_t wanted)
        : problem_(&problem),
          counter_(&counter),
          asked_(wanted),
          spurious_(binds_spurious(problem)),
          followed_(wanted) {}

    /// Finds them from nothing on a grid like this one, or on a finer one if it must.
    void locate(JacobiGrid near, Index most_waves) {
        constexpr int max_attempts = 5;
        forget();
        LevelCount count = counter_->below_threshold(near, followed_ + 1);
        if (count.levels == 0) {
            if (counter_->confirmed(count, 1, most_waves).levels == 0) return;
            count = counter_->below(counter_->equation().threshold(), followed_ + 1);
        }
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            if (find(count)) return;
            forget();
            near = counter_->equation().grid();
            // A coarse mesh can push core modes above 1, so repeated failures get a finer one.
            if (std::exchange(search_, LevelLocator::Search::thorough) ==
                    LevelLocator::Search::thorough &&
                attempt > 1)
                near = counter_->finer(near.waves);
            count = counter_->below_threshold(near, followed_ + 1);
        }
        throw NotConverged("two levels could not be told apart");
    }

    /// Solves the equation from the present states. Returns the change of each energy.
    std::vector<double> move_to(const FaddeevEquation& equation, double accuracy) {
        std::vector<State> states;
        for (const State& state : states_)
            states.push_back(transferred(state, *grid_, equation.grid()));
        if (polish(equation, states, accuracy) < states.size())
            throw LevelsChanged(equation.grid());
        std::vector<double> changes;
        double largest = 0;
        for (std::size_t i = 0; i < states.size(); ++i) {
            changes.push_back(states[i].energy - states_[i].energy);
            largest = std::max(largest, std::abs(changes.back() / states[i].energy));
        }
        // More waves may bring down a level that has no share in the present ones, so they always
        // call for a new count.
        allowed_drift_ = equation.grid().waves > grid_->waves ? -1 : allowed_drift_ - largest;
        states_ = std::move(states);
        grid_ = equation.grid();
        threshold_ = equation.threshold();
        return changes;
    }

    /// Counts the levels again, unless they have hardly moved since the last count. To show that
    /// there are no more levels, the count needs `waves_for_all` waves. Throws LevelsChanged if it
    /// differs.
    void check_count(double tolerance, Index waves_for_all) {
        constexpr double negligible = 3;  // tolerances
        if (allowed_drift_ > -negligible * tolerance) return;
        const std::vector<std::size_t> before = wanted_;
        pick_physical();
        if (wanted_ != before) throw LevelsChanged(*grid_);
        const auto check_on = [&](const JacobiGrid& near) {
            if (!agrees_with(counter_->below_threshold(near, states_.size() + 1)))
                throw LevelsChanged(near);
        };
        check_on(*grid_);
        if (more_ || grid_->waves >= waves_for_all) return;
        if (waves_for_all > max_waves)
            throw NotConverged("the highest levels may need more waves than the limit");
        check_on({grid_->x, grid_->y, waves_for_all});
    }

    /// By energy.
    [[nodiscard]] const std::vector<State>& states() const { return states_; }
    /// The indices of those that were asked for.
    [[nodiscard]] const std::vector<std::size_t>& wanted() const { return wanted_; }
    /// Whether there are other levels above those.
    [[nodiscard]] bool more() const { return more_; }
    [[nodiscard]] const JacobiGrid& grid() const { return *grid_; }
    [[nodiscard]] double threshold() const { return threshold_; }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> wave_functions() const {
        if (wanted_.empty()) return {};
        std::vector<const Matrix*> components;
        for (const std::size_t i : wanted_) components.push_back(&states_[i].coefficients);
        return component_waves(*grid_, components);
    }

private:
    /// The accuracy of the first energies, relative to the spacing of the levels. The count just
    /// above the highest level needs it.
    static constexpr double first_accuracy = 1e-3;
    /// A count is repeated when the energies have moved by this, or by this share of its margin.
    static constexpr double most_drift = 0.02;
    static constexpr double margin_share = 0.1;

    void forget() {
        states_.clear();
        wanted_.clear();
        more_ = false;
    }

    /// Locates the levels on the grid of the count. Returns false if a level was missed or found
    /// twice.
    bool find(LevelCount count) {
        const FaddeevEquation& equation = counter_->equation();
        grid_ = equation.grid();
        threshold_ = equation.threshold();
        const double range = problem_->pair->range();
        LevelLocator locator(equation, std::max(1 / (2 * range * range), -threshold_), search_);
        for (;;) {
            // If there are more levels than are followed, the count is only a lower bound.
            while (states_.size() < count.levels &&
                   (states_.size() < followed_ || locator.next_is_close())) {
                for (State& state : locator.next()) states_.push_back(std::move(state));
            }
            if (states_.empty()) return true;
            const double shallowest = threshold_ - states_.back().energy;
            const std::size_t converged = polish(
                equation, states_, first_accuracy * std::min(1.0, accuracy_scale(shallowest)));
            if (converged < states_.size()) {
                // A level that hardly fits on the grid is left to a later count.
                if (converged + 1 < states_.size() || shallowest > equation.resolution())
                    return false;
                states_.pop_back();
                count.levels = converged;
            }
            const std::size_t before = followed_;
            followed_ = std::max(followed_, pick_physical());
            if (followed_ > before && count.margin == 0)
                count = counter_->below(threshold_, followed_ + 1);
            if (states_.size() >= std::min(followed_, count.levels)) return agrees_with(count);
        }
    }

    /// The spacing of the levels over their energy, roughly, with a floor for a halo.
    [[nodiscard]] double accuracy_scale(double shallowest) const {
        constexpr double least = 1e-2;
        return std::max(
            least, shallowest / (shallowest - threshold_) / static_cast<double>(states_.size()));
    }

    /// Whether the states are all the levels up to the highest of them, given their count up to
    /// the threshold. If it finds others close by, these will be followed too.
    bool agrees_with(const LevelCount& total) {
        more_ = total.levels > states_.size() || physical_ > asked_;
        allowed_drift_ = total.levels > states_.size()
                             ? most_drift
                             : std::min(most_drift, margin_share * total.margin);
        if (total.levels <= states_.size()) return total.levels == states_.size();
        if (physical_ < physical_needed()) return false;
        // The count is taken a little above the highest state, and lower if that finds another.
        constexpr double first_step = 0.1;  // of its depth, over the number of states
        constexpr double shrink = 6;
        constexpr int steps = 3;
        constexpr std::size_t neighbours = 4;
        const double top = states_.back().energy;
        double step = first_step * (counter_->equation().threshold() - top) /
                      static_cast<double>(states_.size());
        std::size_t levels = 0;
        for (int attempt = 0; attempt < steps; ++attempt) {
            if (attempt > 0) step /= shrink;
            levels = counter_->below(top + step, states_.size() + neighbours).levels;
            if (levels <= states_.size()) break;
        }
        allowed_drift_ = std::min(allowed_drift_, step / -top / 2);
        if (levels == states_.size()) return true;
        if (search_ == LevelLocator::Search::thorough) followed_ = std::max(followed_, levels);
        search_ = LevelLocator::Search::thorough;
        return false;
    }

    /// A three-body force also binds states that are not symmetric under exchange, whose components
    /// cancel. By Hardy's inequality it must outweigh (K + 2)^2 / (2 R^2) somewhere, with K = 2.
    [[nodiscard]] static bool binds_spurious(const Problem& problem) {
        constexpr double barrier = 16;
        const AnalyzedPotential* force = problem.analyzed_three_body;
        return force != nullptr && std::ranges::any_of(force->panels(), [&](double r) {
                   // The edges of the panels may miss the peak by a factor of 2.
                   return r > 0 && 2 * r * r * (*force)(r) < -barrier;
               });
    }

    /// Picks the wanted states, and returns how many states must be followed for them. Where some
    /// are spurious, only one more level can show that there are more.
    std::size_t pick_physical() {
        constexpr double cancelled = 0.01;  // of the squared norm of a component
        std::vector<HyperradialDensity> densities;
        if (spurious_) {
            std::vector<TiledComponent<float>> components;
            for (const State& state : states_)
                components.emplace_back(*grid_, state.coefficients.cast<float>());
            densities = hyperradial_densities(*grid_, components);
        }
        wanted_.clear();
        for (std::size_t i = 0; i < states_.size(); ++i) {
            if (!spurious_ ||
                densities[i].norm() > cancelled * states_[i].coefficients.squaredNorm())
                wanted_.push_back(i);
        }
        physical_ = wanted_.size();
        wanted_.resize(std::min(physical_, asked_));
        return states_.size() + physical_needed() - std::min(physical_, physical_needed());
    }

    [[nodiscard]] std::size_t physical_needed() const { return asked_ + (spurious_ ? 1 : 0); }

    const Problem* problem_;
    LevelCounter* counter_;
    std::size_t asked_;     ///< the number of levels
    bool spurious_;         ///< whether there may be spurious states
    std::size_t followed_;  ///< the number of states needed for the levels asked for
    LevelLocator::Search search_ = LevelLocator::Search::quick;
    std::optional<JacobiGrid> grid_;
    double threshold_ = 0;  ///< on that grid
    std::vector<State> states_;
    std::vector<std::size_t> wanted_;
    std::size_t physical_ = 0;  ///< the number of states that are not spurious
    bool more_ = false;
    double allowed_drift_ = 0;  ///< the relative change of the energies that the last count allows
};

}  // namespace threebody::faddeev::detail
