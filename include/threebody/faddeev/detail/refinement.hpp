#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/planner.hpp>
#include <threebody/faddeev/detail/profile.hpp>
#include <threebody/faddeev/detail/roughness.hpp>
#include <threebody/faddeev/detail/states.hpp>
#include <threebody/faddeev/detail/wave_series.hpp>

namespace threebody::faddeev::detail {

struct Goal {
    double tolerance;
    std::size_t states;
    std::optional<Index> waves;  ///< or else as many as the tolerance needs
};

/// A level, followed from plane to plane.
struct Track {
    State state;
    bool spurious = false;  ///< its components cancel
    WaveSeries series{};
    double mesh_error = std::numeric_limits<double>::infinity();
};

/// Follows the lowest levels to ever finer planes with ever more waves.
class Refinement {
public:
    /// Unknowns of the largest plane.
    static constexpr Index max_size = 1'500'000;

    /// The problems must outlive it. Levels are counted with `soft`, whose core may be lower: in a
    /// high core, the kernel has a crowd of eigenvalues just below 1.
    Refinement(const Problem& problem, const Problem& soft, const Planner& planner,
               const Goal& goal)
        : problem_(&problem),
          soft_(&soft),
          planner_(planner),
          goal_(goal),
          plane_(planner.first(goal.waves.value_or(max_waves))) {}

    /// Finds the levels on a coarse plane.
    void start() { locate(plane_); }

    /// Improves the levels in one way, or checks their count. Returns false when all is done, and
    /// throws Stalled if the tolerance is out of reach.
    bool step() {
        if (tracks_.empty()) return look_harder();
        const double wave_error = worst([&](const Track& track) { return waves_error(track); });
        const bool waves_done = goal_.waves ? plane().waves == *goal_.waves
                                            : resolved_ && wave_error < 0.4 * goal_.tolerance;
        const bool done =
            waves_done && meshed_waves_ == plane().waves &&
            worst([&](const Track& track) { return error(track); }) <= goal_.tolerance;
        Roughness roughness(plane());
        for (const Track& track : tracks_)
            roughness.include(track.state.coefficients, track.state.energy);
        const double fine = 0.2 * goal_.tolerance;
        const bool nearly_done = done || (waves_done && roughness.error() <= 5 * fine);
        // A level may cross another, or the threshold, while its energy still drifts.
        if ((drift_ > 0.02 && (nearly_done || (more_ && last_drift_ < 3e-3))) ||
            (nearly_done && margin_ < 0.15 && drift_ > 3 * goal_.tolerance)) {
            recount();
            return true;
        }
        if (done) return false;
        if (waves_done) {
            refine(roughness, roughness.error() > 5 * fine ? fine : roughness.error() / 30);
        } else if (roughness.error() > std::max(5 * fine, 0.3 * std::min(last_drift_, 0.1))) {
            refine(roughness, std::max(fine, 0.01 * std::min(last_drift_, 0.1)));
        } else {
            // A coarse mesh hides what the high waves add.
            resolved_ = roughness.error() <= 5 * fine;
            add_waves();
        }
        return true;
    }

    [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }
    /// That of the tracks, even after a step has failed.
    [[nodiscard]] const Plane& plane() const { return plane_; }
    [[nodiscard]] bool more_levels() const { return more_; }

    [[nodiscard]] double energy(const Track& track) const {
        return track.state.energy + (goal_.waves ? 0 : track.series.rest());
    }

    /// A fifth of the tolerance is set aside for the iteration, the box, the tail and the core.
    [[nodiscard]] double error(const Track& track) const {
        return track.mesh_error + waves_error(track) - 0.2 * goal_.tolerance * track.state.energy;
    }

    /// The largest relative size of a quantity.
    template <class Of>
    [[nodiscard]] double worst(Of of) const {
        double result = 0;
        for (const Track& track : tracks_)
            result = std::max(result, track.spurious ? 0 : of(track) / -track.state.energy);
        return result;
    }

private:
    [[nodiscard]] double waves_error(const Track& track) const {
        return goal_.waves ? 0 : track.series.error();
    }

    [[nodiscard]] double accuracy() const {
        return std::max(0.01 * goal_.tolerance, 1e-3 * std::min(last_drift_, 0.1));
    }

    void build(const Problem& problem, Plane next) {
        if (next.size() > max_size || std::max(next.x.size(), next.y.size()) > 1500 ||
            ++builds_ > 100)
            throw Stalled("the grid has reached its limit");
        equation_.emplace(problem, std::move(next), fineness_);
    }

    /// Counts up to one level more than is wanted, on a plane that is wide enough.
    Census count_all(const Plane& near, std::size_t wanted) {
        for (;;) {
            build(*soft_, planner_.for_counting(near));
            const Census found = census(*equation_, equation_->threshold(), wanted + 1);
            if (found.levels > wanted || !planner_.widen()) return found;
        }
    }

    /// Forgets the levels and finds them anew.
    void locate(Plane near) {
        drift_ = 0;
        meshed_waves_ = 0;
        boxed_ = false;
        for (const double care : {1.0, 0.3, 0.1, 0.03}) {
            tracks_.clear();
            const Census found = count_all(near, goal_.states);
            plane_ = equation_->plane();
            threshold_ = equation_->threshold();
            if (try_to_locate(found, care)) return;
            // A coarse mesh can push some of a core's crowd of eigenvalues above 1.
            near = finer(near.waves);
        }
        tracks_.clear();
        throw Stalled("two levels could not be told apart");
    }

    /// The plane with a fifth more elements.
    [[nodiscard]] Plane finer(Index waves) const {
        const auto refine = [](const Axis& axis, const Edges& pins) {
            return Axis(distribute(axis.edges(), std::vector(axis.edges().size() - 1, 1.2), pins));
        };
        return {refine(plane_.x, soft_->pair->pins()), refine(plane_.y, {}), waves};
    }

    /// Returns false if a level was missed or found twice.
    bool try_to_locate(Census found, double care) {
        const double range = problem_->pair->range();
        Locator locator(*equation_, std::max(0.5 / (range * range), -threshold_), care);
        std::size_t wanted = goal_.states;
        while (tracks_.size() < std::min(found.levels, wanted)) {
            Track track{locator.next()};
            const bool marginal = threshold_ - track.state.energy < equation_->resolution();
            if (!polish(*equation_, track.state,
                        std::clamp(1e-2 * care * locator.margin(), 1e-6, 1e-3))) {
                if (marginal) break;
                return false;
            }
            if (!tracks_.empty() && !follows(track.state, tracks_.back().state, 1e-5)) return false;
            // A three-body force also binds states that are not symmetric under exchange.
            const Matrix& phi = track.state.coefficients;
            track.spurious =
                problem_->three_body &&
                profiles(plane_, {Field<float>(plane_, phi.cast<float>())}, 1)[0].norm() <
                    0.01 * phi.squaredNorm();
            if (track.spurious) found = census(*equation_, threshold_, ++wanted + 1);
            tracks_.push_back(std::move(track));
        }
        more_ = found.levels > wanted && tracks_.size() == wanted;
        margin_ = more_ ? care * locator.margin() : found.margin;
        return !more_ || count_to_top();
    }

    [[nodiscard]] static bool follows(const State& state, const State& below, double slack) {
        return state.energy > below.energy * (1 + slack) && !is_same(state, below);
    }

    /// Whether the levels up to the last track are just the tracks.
    bool count_to_top() {
        const double top = tracks_.back().state.energy;
        const double step = std::min(0.01, 0.3 * margin_);
        const Census found =
            census(*equation_, top + step * (equation_->threshold() - top), tracks_.size() + 1);
        margin_ = std::min(margin_, found.margin + step);
        return found.levels == tracks_.size();
    }

    /// Without a level, only a finer plane can show whether there should be one.
    bool look_harder() {
        const Index waves = std::min(2 * plane().waves + 2, goal_.waves.value_or(max_waves));
        if (++searches_ > 3 || (searches_ > 1 && margin_ > 0.1)) return false;
        locate(finer(waves));
        return true;
    }

    void recount() {
        drift_ = 0;
        if (more_) {
            build(*soft_, plane_);
            if (!count_to_top()) return locate(plane_);
        }
        const Census found = count_all(plane_, tracks_.size());
        if (found.levels < tracks_.size() || (found.levels > tracks_.size() && !more_))
            return locate(plane_);
        more_ = found.levels > tracks_.size();
        if (!more_) margin_ = found.margin;
    }

    /// Solves on another plane. Returns the change of each energy, or none if a level was lost and
    /// all had to be found anew.
    std::vector<double> move_to(const Plane& next) {
        build(*problem_, next);
        std::vector<double> changes;
        std::vector<State> states;
        double largest = 0;
        for (const Track& track : tracks_) {
            State state = transferred(track.state, plane_, next);
            const bool held = polish(*equation_, state, accuracy());
            if (!held || (!states.empty() && !follows(state, states.back(), 3 * accuracy()))) {
                locate(next);
                return {};
            }
            changes.push_back(state.energy - track.state.energy);
            largest = std::max(largest, std::abs(changes.back() / state.energy));
            states.push_back(std::move(state));
        }
        for (std::size_t i = 0; i < states.size(); ++i) tracks_[i].state = std::move(states[i]);
        drift_ += largest;
        if (next.waves > plane_.waves || goal_.waves == next.waves) last_drift_ = largest;
        plane_ = next;
        threshold_ = equation_->threshold();
        return changes;
    }

    [[nodiscard]] Plane boxed(const Plane& near) const {
        return planner_.for_level(near, tracks_.back().state.energy, threshold_,
                                  7 - std::log(goal_.tolerance) / 2);
    }

    void refine(const Roughness& roughness, double goal) {
        fineness_ *= 1.05;
        if (goal_.waves == plane().waves) last_drift_ = std::min(last_drift_, 10 * goal);
        const double predicted = roughness.error();
        const std::vector<double> changes =
            move_to(boxed(roughness.refined(goal, problem_->pair->pins())));
        for (std::size_t i = 0; i < changes.size(); ++i) {
            // Two planes may agree by chance.
            Track& track = tracks_[i];
            track.mesh_error =
                std::max(std::abs(changes[i]), -0.3 * predicted * track.state.energy);
            meshed_waves_ = plane().waves;
            boxed_ = true;
        }
    }

    void add_waves() {
        const Index before = plane().waves;
        if (before == max_waves) throw Stalled("the partial waves have reached their limit");
        Plane next = boxed_ ? plane() : boxed(plane());
        next.waves = std::min(more_waves(before), goal_.waves.value_or(max_waves));
        const std::vector<double> changes = move_to(next);
        for (std::size_t i = 0; i < changes.size(); ++i)
            tracks_[i].series.add(before, next.waves, changes[i]);
        boxed_ = !changes.empty();
    }

    const Problem* problem_;
    const Problem* soft_;
    Planner planner_;
    Goal goal_;
    Plane plane_;
    std::optional<Equation> equation_;
    std::vector<Track> tracks_;
    bool more_ = false;
    bool boxed_ = false;
    bool resolved_ = false;  ///< whether the last waves were added on a fine mesh
    double threshold_ = 0;   ///< on the plane of the tracks
    double margin_ = 0;      ///< of the last count
    double drift_ = 0;       ///< the relative change of the energies since then
    double last_drift_ = 1;  ///< that of the last step that set the pace
    double fineness_ = 1;
    Index meshed_waves_ = 0;  ///< the waves with which the mesh was last refined
    int searches_ = 0;
    int builds_ = 0;
};

}  // namespace threebody::faddeev::detail
