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

namespace threebody::faddeev::detail {

/// Finds the levels of one plane one after another from the lowest, well enough for `polish`.
/// Level i lies where eigenvalue i of the kernel is 1. This is the secant method for the logarithm
/// of that eigenvalue against that of the depth below the threshold, kept within a bracket.
class Locator {
public:
    enum class Search : unsigned char {
        quick,     ///< in one Krylov space, which may take two close levels for one
        thorough,  ///< with deflation; a quick search turns to it when it sees close levels
    };

    /// `depth` is a guess at that of the lowest level. The equation must outlive it.
    Locator(const Equation& equation, double depth, Search search)
        : equation_(&equation), search_(search), at_(std::log(depth)) {}

    /// The next level, which must exist, and any that lie just above it.
    [[nodiscard]] std::vector<State> next() {
        Bracket bracket{std::log(least_depth(*equation_)),
                        index_ == 0 ? std::numeric_limits<double>::infinity() : at_ + 1};
        Point last{at_, -gap_};
        for (int step = 0; step < max_steps; ++step) {
            const bool first = index_ == 0 && step == 0;
            if (!first) at_ = next_trial(last, bracket, step);
            const RoughMatrix scales = equation_->scales(energy(at_));
            const LeadingModes<float> modes =
                search_ == Search::quick ? quick_modes(scales) : thorough_modes();
            const auto log = [&](std::size_t i) {
                return std::log(
                    std::max(i < modes.values.size() ? modes.values[i] : 0, least_value));
            };
            const Point point{at_, log(index_)};
            // Just below 1, a core's crowd of eigenvalues says nothing about the slope.
            const Point other = point.excess > 0 && bracket.shallow_excess > 0
                                    ? Point{bracket.shallow, bracket.shallow_excess}
                                    : last;
            if (!first) {
                slope_ = std::clamp((point.excess - other.excess) / (other.at - at_),
                                    slope_ / max_flattening, 1.0);
            } else if (!modes.vectors.empty()) {
                slope_ =
                    std::exp(at_) *
                    modes.vectors[0].normalized().cwiseProduct(scales.reshaped()).squaredNorm();
            }
            gap_ = point.excess - log(index_ + 1);
            isolation_ = index_ == 0 ? gap_ : std::min(gap_, log(index_ - 1) - point.excess);
            const bool has_twin =
                log(index_ + 1) > 0 && point.excess < linear * slope_ && gap_ < close * slope_;
            if (search_ == Search::quick && has_twin) {
                search_ = Search::thorough;
                return next_from_here();
            }
            const std::size_t end = search_ == Search::quick ? index_ + 1 : modes.above_one();
            if (end > index_ &&
                (std::abs(point.excess) < window() || bracket.deep - bracket.shallow < narrowest)) {
                std::vector<State> states;
                for (; index_ < end; ++index_)
                    states.push_back({energy(at_ + std::clamp(log(index_) / slope_, 0.0, linear)),
                                      equation_->to_nodes(modes.vectors[index_], scales)});
                gap_ = -log(index_);
                return states;
            }
            bracket.include(last = point);
        }
        throw Stalled("a level could not be located");
    }

    /// Whether the next level is likely to be too close to the last to be left out.
    [[nodiscard]] bool next_is_close() const {
        return search_ == Search::thorough && gap_ < close * slope_ / 4;
    }

private:
    static constexpr int max_steps = 60;
    static constexpr int secant_steps = 12;  ///< before it only bisects
    static constexpr double longest_step = 7;
    static constexpr double narrowest = 1e-4;    ///< of the bracket
    static constexpr double max_flattening = 4;  ///< of the slope in one step
    static constexpr double least_value = 1e-3;  ///< stands in for a smaller eigenvalue
    static constexpr std::uint64_t seed = 1;
    // Newton's method takes over within this share of the way to the next eigenvalue, and within
    // this change of ln(depth). Levels that are closer than the last are solved together.
    static constexpr double basin = 0.25;
    static constexpr double linear = 0.4;
    static constexpr double close = 0.02;

    struct Point {
        double at;      ///< ln(depth)
        double excess;  ///< ln(eigenvalue)
    };

    struct Bracket {
        double shallow;
        double deep;
        double shallow_excess = 0;  ///< once it has been there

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

    /// Starts the search for this level again, next to the last trial.
    [[nodiscard]] std::vector<State> next_from_here() {
        gap_ = 0;
        return next();
    }

    [[nodiscard]] double next_trial(const Point& last, const Bracket& bracket, int step) const {
        // It aims at an eigenvalue above 1, where no crowd hides it.
        constexpr double quick_aim = 0.05;
        const double aim = search_ == Search::quick ? quick_aim * std::min(1.0, gap_ / slope_)
                                                    : window() / slope_ / 2;
        const double trial = last.at - aim +
                             (last.excess > 0 ? std::log1p(std::expm1(last.excess) / slope_)
                                              : std::max(last.excess / slope_, -longest_step));
        const bool in_crowd = last.excess < 0 && bracket.shallow_excess > 0 && gap_ < -last.excess;
        const bool trusted = trial > bracket.shallow && trial < bracket.deep &&
                             (std::isinf(bracket.deep) || (step <= secant_steps && !in_crowd));
        if (trusted) return trial;
        return std::isinf(bracket.deep) ? bracket.shallow + 1
                                        : std::midpoint(bracket.shallow, bracket.deep);
    }

    [[nodiscard]] LeadingModes<float> thorough_modes() {
        constexpr std::size_t largest_cluster = 12;
        return modes_above_one(*equation_, energy(at_), index_ + largest_cluster,
                               Random(seed).stream(++trials_));
    }

    /// The eigenvalues up to the one after the wanted, from the vectors of the last trial.
    [[nodiscard]] LeadingModes<float> quick_modes(const RoughMatrix& scales) {
        constexpr float random_share = 0.02F;  // so that the start holds every state
        const LinearMap<float> kernel = [&](const Amplitudes& x) {
            return equation_->kernel(x, scales);
        };
        Amplitudes start = white_noise<float>(equation_->plane().size(), Random(seed));
        // The lowest levels are mostly in the lowest waves.
        const Index waves = equation_->plane().waves;
        for (Index w = 1; w < waves; ++w)
            start.reshaped(Eigen::AutoSize, waves).col(w) /= static_cast<float>((1 + w) * (1 + w));
        start = kernel(start).normalized();
        if (hint_.size() > 0)
            start = equation_->to_modes(hint_, scales.cwiseInverse()).normalized() +
                    random_share * start;
        Krylov<float> space(kernel, start, krylov_limit(*equation_));
        const std::vector<Ritz> pairs = arnoldi(
            space, index_ + 2, [&](const std::vector<Ritz>& ritz) { return is_clear(ritz); });
        if (pairs.empty()) throw Stalled("a level could not be located");
        LeadingModes<float> modes;
        Amplitudes sum = Amplitudes::Zero(start.size());
        for (const Ritz& pair : pairs) {
            modes.values.push_back(pair.value);
            sum += modes.vectors.emplace_back(space.combine(pair.coefficients));
        }
        hint_ = equation_->to_nodes(sum, scales);
        return modes;
    }

    /// Whether each eigenvalue up to the wanted one is told apart from the next, or from 1. Below 1
    /// lies the crowd that a core makes, and an eigenvalue above may still be hidden behind it.
    [[nodiscard]] bool is_clear(const std::vector<Ritz>& pairs) const {
        // Residuals, as shares of the distance to a neighbour.
        constexpr double seen = 0.1;
        constexpr double resolved = 0.05;
        if (pairs.size() < index_ + 2) return false;
        for (std::size_t i = 0; i <= index_; ++i) {
            const double gap = pairs[i].value - pairs[i + 1].value;
            const bool apart = pairs[i].value > 1 || pairs[i + 1].residual < seen * gap;
            const double room =
                std::max({apart ? gap : 0, std::abs(pairs[i].value - 1), least_value});
            if (pairs[i].residual > resolved * room) return false;
        }
        return true;
    }

    const Equation* equation_;
    Search search_;
    std::size_t index_ = 0;  ///< of the next level
    double at_;              ///< ln(depth) of the last trial
    double slope_ = 1;       ///< the fall of ln(eigenvalue) with it
    double gap_ = 0;        ///< from that ln(eigenvalue), or from 0 once it is located, to the next
    double isolation_ = 0;  ///< the same to either neighbour
    Matrix hint_;
    std::uint64_t trials_ = 0;
};

}  // namespace threebody::faddeev::detail
