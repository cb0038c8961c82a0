#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/component_wave.hpp>
#include <threebody/faddeev/detail/control/locator.hpp>
#include <threebody/faddeev/detail/control/newton.hpp>
#include <threebody/faddeev/trimer_grid.hpp>

namespace threebody::faddeev::detail {

/// A level was lost, or the count has found another. They must be located anew on this plane.
struct LevelsChanged : std::exception {
    explicit LevelsChanged(Plane near) : plane(std::move(near)) {}
    Plane plane;
};

/// The lowest states of one plane, kept in agreement with their count. Besides the wanted levels
/// these are close neighbours above them, and the spurious states of a three-body force.
class PlaneLevels {
public:
    /// The problem and the counter must outlive it.
    PlaneLevels(const Problem& problem, LevelCounter& counter, std::size_t wanted)
        : problem_(&problem),
          counter_(&counter),
          asked_(wanted),
          spurious_(binds_spurious(problem)),
          followed_(wanted) {}

    /// Finds them from nothing on a plane like this one, or on a finer one if it must.
    void locate(Plane near, Index most_waves) {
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
            near = counter_->equation().plane();
            // A coarse mesh can push some of a core's crowd of eigenvalues above 1.
            if (std::exchange(search_, Locator::Search::thorough) == Locator::Search::thorough &&
                attempt > 1)
                near = counter_->finer(near.waves);
            count = counter_->below_threshold(near, followed_ + 1);
        }
        throw NotConverged("two levels could not be told apart");
    }

    /// Solves the equation from the present states. Returns the change of each energy.
    std::vector<double> move_to(const Equation& equation, double accuracy) {
        std::vector<State> states;
        for (const State& state : states_)
            states.push_back(transferred(state, *plane_, equation.plane()));
        if (polish(equation, states, accuracy) < states.size())
            throw LevelsChanged(equation.plane());
        std::vector<double> changes;
        double largest = 0;
        for (std::size_t i = 0; i < states.size(); ++i) {
            changes.push_back(states[i].energy - states_[i].energy);
            largest = std::max(largest, std::abs(changes.back() / states[i].energy));
        }
        // More waves may bring down a level that has none of the present ones.
        slack_ = equation.plane().waves > plane_->waves ? -1 : slack_ - largest;
        states_ = std::move(states);
        plane_ = equation.plane();
        threshold_ = equation.threshold();
        return changes;
    }

    /// Counts the levels again, unless they have hardly moved since the last count. It takes
    /// `waves_for_all` to show that there are no more.
    void check_count(double tolerance, Index waves_for_all) {
        constexpr double negligible = 3;  // tolerances
        if (slack_ > -negligible * tolerance) return;
        const std::vector<std::size_t> before = wanted_;
        sort_out_spurious();
        if (wanted_ != before) throw LevelsChanged(*plane_);
        const auto check_on = [&](const Plane& near) {
            if (!agrees_with(counter_->below_threshold(near, states_.size() + 1)))
                throw LevelsChanged(near);
        };
        check_on(*plane_);
        if (more_ || plane_->waves >= waves_for_all) return;
        if (waves_for_all > max_waves)
            throw NotConverged("the highest levels may need more waves than the limit");
        check_on({plane_->x, plane_->y, waves_for_all});
    }

    /// By energy.
    [[nodiscard]] const std::vector<State>& states() const { return states_; }
    /// The indices of those that were asked for.
    [[nodiscard]] const std::vector<std::size_t>& wanted() const { return wanted_; }
    /// Whether there are other levels above those.
    [[nodiscard]] bool more() const { return more_; }
    [[nodiscard]] const Plane& plane() const { return *plane_; }
    [[nodiscard]] double threshold() const { return threshold_; }

    [[nodiscard]] std::vector<std::shared_ptr<const Wave>> waves() const {
        if (wanted_.empty()) return {};
        std::vector<const Matrix*> components;
        for (const std::size_t i : wanted_) components.push_back(&states_[i].coefficients);
        return component_waves(*plane_, components);
    }

private:
    /// Of the first energies. The count above the highest level needs it, in units of its depth.
    static constexpr double first_accuracy = 1e-3;
    /// A count is repeated when the energies have moved by this, or by this share of its margin.
    static constexpr double most_slack = 0.02;
    static constexpr double margin_share = 0.1;

    void forget() {
        states_.clear();
        wanted_.clear();
        more_ = false;
    }

    /// On the plane of the count. Returns false if a level was missed or found twice.
    bool find(LevelCount count) {
        const Equation& equation = counter_->equation();
        plane_ = equation.plane();
        threshold_ = equation.threshold();
        const double range = problem_->pair->range();
        Locator locator(equation, std::max(1 / (2 * range * range), -threshold_), search_);
        for (;;) {
            // With more above, the count may have stopped short.
            while (states_.size() < count.levels &&
                   (states_.size() < followed_ || locator.next_is_close())) {
                for (State& state : locator.next()) states_.push_back(std::move(state));
            }
            if (states_.empty()) return true;
            const double shallowest = threshold_ - states_.back().energy;
            const std::size_t held = polish(
                equation, states_, first_accuracy * std::min(1.0, accuracy_scale(shallowest)));
            if (held < states_.size()) {
                // A level that hardly fits on the plane is left to a later count.
                if (held + 1 < states_.size() || shallowest > equation.resolution()) return false;
                states_.pop_back();
                count.levels = held;
            }
            const std::size_t before = followed_;
            followed_ = std::max(followed_, sort_out_spurious());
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
        slack_ = total.levels > states_.size() ? most_slack
                                               : std::min(most_slack, margin_share * total.margin);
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
        slack_ = std::min(slack_, step / -top / 2);
        if (levels == states_.size()) return true;
        if (search_ == Locator::Search::thorough) followed_ = std::max(followed_, levels);
        search_ = Locator::Search::thorough;
        return false;
    }

    /// A three-body force also binds states that are not symmetric under exchange, whose components
    /// cancel. By Hardy's inequality it must outweigh (K + 2)^2 / (2 R^2) somewhere, with K = 2.
    [[nodiscard]] static bool binds_spurious(const Problem& problem) {
        constexpr double barrier = 16;
        const Survey* force = problem.three_body_shape;
        return force && std::ranges::any_of(force->panels(), [&](double r) {
                   // The edges of the panels may miss the peak by a factor of 2.
                   return r > 0 && 2 * r * r * (*force)(r) < -barrier;
               });
    }

    /// Picks the wanted states, and returns how many states must be followed for them. Where some
    /// are spurious, only one more level can show that there are more.
    std::size_t sort_out_spurious() {
        constexpr double cancelled = 0.01;  // of the squared norm of a component
        std::vector<Profile> densities;
        if (spurious_) {
            std::vector<Field<float>> fields;
            for (const State& state : states_)
                fields.emplace_back(*plane_, state.coefficients.cast<float>());
            densities = profiles(*plane_, fields, 1);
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
    std::size_t asked_;
    bool spurious_;         ///< whether there may be such states
    std::size_t followed_;  ///< how many states that takes
    Locator::Search search_ = Locator::Search::quick;
    std::optional<Plane> plane_;
    double threshold_ = 0;  ///< on that plane
    std::vector<State> states_;
    std::vector<std::size_t> wanted_;
    std::size_t physical_ = 0;  ///< the number of states that are not spurious
    bool more_ = false;
    double slack_ = 0;  ///< how far the energies may still move before the last count is in doubt
};

}  // namespace threebody::faddeev::detail
