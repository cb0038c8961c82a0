#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/count.hpp>
#include <threebody/faddeev/detail/control/warm_arnoldi.hpp>

namespace threebody::faddeev::detail {

/// Finds the levels of one grid one after another from the lowest, well enough for `polish`.
/// Level i lies where eigenvalue i of the kernel is 1. This is the secant method for the logarithm
/// of that eigenvalue against that of the depth below the threshold, kept within a bracket.
class LevelLocator {
public:
    enum class Search : unsigned char {
        quick,     ///< in one Krylov space, which may take two close levels for one
        thorough,  ///< with deflation; a quick search turns to it when it sees close levels
    };

    /// `depth` is a guess at that of the lowest level. The equation must outlive it.
    LevelLocator(const FaddeevEquation& equation, double depth, Search search)
        : equation_(&equation), search_(search), at_(std::log(depth)) {}

    /// The next level, which must exist, and any that lie just above it.
    [[nodiscard]] std::vector<State> next() {
        Bracket bracket = open_bracket();
        Point last{at_, -gap_};
        for (int step = 0; step < max_steps; ++step) {
            const bool first = index_ == 0 && step == 0;
            if (!first) at_ = next_trial(last, bracket, step);
            evaluate();
            const Point point{at_, log_value(index_)};
            slope_ = first ? first_slope() : secant_slope(point, last, bracket);
            gap_ = point.excess - log_value(index_ + 1);
            isolation_ = index_ == 0 ? gap_ : std::min(gap_, log_value(index_ - 1) - point.excess);
            last = point;
            if (search_ == Search::quick && has_close_neighbour(point)) {
                search_ = Search::thorough;
                bracket = open_bracket();
            } else if (is_located(point, bracket)) {
                return take_levels();
            } else {
                bracket.include(point);
            }
        }
        throw NotConverged("a level could not be located");
    }

    /// Whether the next level is likely to be so close to the last that they must be solved
    /// together.
    [[nodiscard]] bool next_is_close() const {
        return search_ == Search::thorough && gap_ < close * slope_ / 4;
    }

private:
    static constexpr int max_steps = 60;
    static constexpr int secant_steps = 12;      ///< before it only bisects
    static constexpr double longest_step = 7;    ///< in ln(depth)
    static constexpr double narrowest = 1e-4;    ///< of the bracket
    static constexpr double max_flattening = 4;  ///< of the slope in one step
    static constexpr double least_value = 1e-3;  ///< stands in for a smaller eigenvalue
    static constexpr std::uint64_t seed = 3;
    // Newton's method takes over within this share of the way to the next eigenvalue, and within
    // this change of ln(depth). Levels that are closer than the last are solved together.
    static constexpr double basin = 0.25;
    static constexpr double linear = 0.4;
    static constexpr double close = 0.02;

    /// A trial.
    struct Point {
        double at;      ///< ln(depth)
        double excess;  ///< ln(eigenvalue)
    };

    /// The values of ln(depth) between which the level lies.
    struct Bracket {
        double shallow;
        double deep;
        double shallow_excess = 0;  ///< 0 until a trial has been too shallow

        void include(const Point& point) {
            (point.excess > 0 ? shallow : deep) = point.at;
            if (point.excess > 0) shallow_excess = point.excess;
        }
    };

    [[nodiscard]] double energy(double at) const { return equation_->threshold() - std::exp(at); }

    /// The largest excess at which a level counts as located.
    [[nodiscard]] double window() const {
        return std::clamp(basin * isolation_, search_ == Search::quick ? 0 : close * slope_,
                          linear * slope_);
    }

    /// A level lies above the last, or not far below the last trial for it.
    [[nodiscard]] Bracket open_bracket() const {
        return {std::log(least_depth(*equation_)),
                index_ == 0 ? std::numeric_limits<double>::infinity() : at_ + 1};
    }

    /// Finds the eigenvalues at the trial.
    void evaluate() {
        constexpr std::size_t largest_cluster = 12;
        scales_ = equation_->scales(energy(at_));
        modes_ = search_ == Search::quick
                     ? quick_.modes(*equation_, scales_, index_)
                     : modes_above_one(*equation_, energy(at_), index_ + largest_cluster,
                                       Random(seed).stream(++trials_));
    }

    [[nodiscard]] double log_value(std::size_t i) const {
        return std::log(std::max(i < modes_.values.size() ? modes_.values[i] : 0, least_value));
    }

    /// The slope from the eigenvector, by perturbation theory as if the kernel were symmetric.
    [[nodiscard]] double first_slope() const {
        if (modes_.vectors.empty()) return slope_;
        return std::exp(at_) *
               Amplitudes(modes_.vectors[0].normalized().cwiseProduct(scales_)).squaredNorm();
    }

    [[nodiscard]] double secant_slope(const Point& point, Point last,
                                      const Bracket& bracket) const {
        // An eigenvalue just below 1 may be a core mode, which says nothing about the slope.
        if (point.excess > 0 && bracket.shallow_excess > 0)
            last = {bracket.shallow, bracket.shallow_excess};
        if (last.at == point.at) return slope_;
        return std::clamp((point.excess - last.excess) / (last.at - point.at),
                          slope_ / max_flattening, 1.0);
    }

    [[nodiscard]] bool has_close_neighbour(const Point& point) const {
        return log_value(index_ + 1) > 0 && point.excess < linear * slope_ && gap_ < close * slope_;
    }

    /// The index after the last level that the trial has a vector for.
    [[nodiscard]] std::size_t end() const {
        return search_ == Search::quick ? index_ + 1 : modes_.above_one();
    }

    [[nodiscard]] bool is_located(const Point& point, const Bracket& bracket) const {
        return end() > index_ &&
               (std::abs(point.excess) < window() || bracket.deep - bracket.shallow < narrowest);
    }

    /// Turns the vectors of the last trial into states, with energies extrapolated along the slope.
    [[nodiscard]] std::vector<State> take_levels() {
        std::vector<State> states;
        for (const std::size_t last = end(); index_ < last; ++index_) {
            const double deeper = std::clamp(log_value(index_) / slope_, 0.0, linear);
            states.push_back(
                {energy(at_ + deeper), equation_->to_nodes(modes_.vectors[index_], scales_)});
        }
        gap_ = -log_value(index_);
        return states;
    }

    [[nodiscard]] double next_trial(const Point& last, const Bracket& bracket, int step) const {
        // It aims a little above 1, where no core mode hides the eigenvalue.
        constexpr double quick_aim = 0.05;
        const double aim = search_ == Search::quick ? quick_aim * std::min(1.0, gap_ / slope_)
                                                    : window() / slope_ / 2;
        const double trial = last.at - aim +
                             (last.excess > 0 ? std::log1p(std::expm1(last.excess) / slope_)
                                              : std::max(last.excess / slope_, -longest_step));
        const bool among_core_modes =
            last.excess < 0 && bracket.shallow_excess > 0 && gap_ < -last.excess;
        const bool trusted =
            trial > bracket.shallow && trial < bracket.deep &&
            (std::isinf(bracket.deep) || (step <= secant_steps && !among_core_modes));
        if (trusted) return trial;
        return std::isinf(bracket.deep) ? bracket.shallow + 1
                                        : std::midpoint(bracket.shallow, bracket.deep);
    }

    const FaddeevEquation* equation_;
    Search search_;
    std::size_t index_ = 0;  ///< of the next level
    double at_;              ///< ln(depth) of the last trial
    double slope_ = 1;       ///< -d ln(eigenvalue) / d ln(depth)
    /// The distance in ln(eigenvalue) to the next eigenvalue: from the wanted one, or from 1 once
    /// the level is located.
    double gap_ = 0;
    double isolation_ = 0;  ///< the same to the nearer neighbour
    Amplitudes scales_;     ///< of the last trial
    LeadingModes<float> modes_;
    WarmArnoldi quick_;
    std::uint64_t trials_ = 0;
};

}  // namespace threebody::faddeev::detail
