#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

#include <threebody/faddeev/detail/control/planner.hpp>
#include <threebody/faddeev/detail/system/problem.hpp>
#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev::detail {

/// The grid with its lengths times a factor.
[[nodiscard]] inline TrimerGrid rescaled(TrimerGrid grid, double factor) {
    if (auto* cube = std::get_if<PerimetricGrid>(&grid)) {
        for (double* length : {&cube->inner, &cube->outer, &cube->scale}) *length *= factor;
    } else {
        for (double& edge : std::get<FaddeevGrid>(grid).pair_edges) edge *= factor;
        for (double& edge : std::get<FaddeevGrid>(grid).spectator_edges) edge *= factor;
    }
    return grid;
}

/// The forces in units of their range, in which everything fits into single precision, and with
/// a repulsive core capped as low as the tolerance allows.
class ReducedSystem {
public:
    /// `scattering_length` is infinite where there is none. The arguments must outlive it.
    ReducedSystem(const PairPotential& potential, double range, double scattering_length,
                  const TrimerOptions& options, const Progress& progress)
        : source_(&potential),
          length_(std::exp2(std::round(std::log2(range)))),
          energy_(potential.hbar2_over_m / (length_ * length_)),
          pair_(reduced(potential.v)),
          opacity_(needed_opacity(scattering_length / length_, options)),
          low_core_(pair_, opacity_) {
        // U is cut off where it bends a wave by less than this share of the tolerance.
        constexpr double tail_share = 3e-4;
        for_counting_ = {.pair = &low_core_,
                         .reach = low_core_.reach(tail_share * options.tolerance),
                         .progress = unknown_stage_of(progress)};
        if (options.three_body) add_three_body(options.three_body);
        problem_ = for_counting_;
        if (!low_core_.has_core()) return;
        // The energies need more of a core than the count does. Waves above l_max do not feel it,
        // and then the others fall in it only like a power: the error is about this factor over
        // the cube of the opacity times the number of waves.
        constexpr double extra_opacity = 3;
        constexpr double truncation_factor = 20;
        const double truncated = options.l_max ? std::cbrt(truncation_factor / options.tolerance) /
                                                     (1 + *options.l_max / 2.0)
                                               : 0;
        opacity_ = std::max(opacity_ + extra_opacity, truncated);
        problem_.pair = &high_core_.emplace(pair_, opacity_);
    }
    ReducedSystem(const ReducedSystem&) = delete;
    ReducedSystem& operator=(const ReducedSystem&) = delete;
    ~ReducedSystem() = default;

    /// The units, in those of the potential.
    [[nodiscard]] double length() const { return length_; }
    [[nodiscard]] double energy() const { return energy_; }

    [[nodiscard]] const Problem& problem() const { return problem_; }
    /// The same with a lower core, which is enough to count the levels.
    [[nodiscard]] const Problem& for_counting() const { return for_counting_; }

    /// Returns solve(problem) for each variant of the potential.
    template <class Solve>
    [[nodiscard]] auto for_variants(Solve solve) const {
        std::vector<decltype(solve(problem_))> results;
        for (const auto& variant : source_->variants) {
            const PairPotential pair = reduced(variant);
            const AnalyzedPotential analyzed(pair, opacity_);
            Problem problem = problem_;
            problem.pair = &analyzed;
            results.push_back(solve(problem));
        }
        return results;
    }

private:
    [[nodiscard]] PairPotential reduced(const std::function<double(double)>& v) const {
        PairPotential result{[this, &v](double r) { return v(length_ * r) / energy_; }, 1,
                             source_->knots};
        for (double& knot : result.knots) knot /= length_;
        return result;
    }

    /// Capping a core where a wave has fallen by exp(-opacity) costs about exp(-2 opacity).
    [[nodiscard]] static double needed_opacity(double scattering_length,
                                               const TrimerOptions& options) {
        constexpr double spare = 1.5;
        // From this many ranges on, a halo magnifies any error of the potential, in proportion to
        // the scattering length or to the size of the highest level, whichever is less.
        constexpr double halo = 30;
        const double gain =
            std::clamp(std::abs(scattering_length) / halo, 1.0, efimov_growth(options.states - 1));
        return spare - std::log(options.tolerance / gain) / 2;
    }

    void add_three_body(const std::function<double(double)>& force) {
        for_counting_.three_body = [this, &force](double r) {
            return force(length_ * r) / energy_;
        };
        force_.v = [this](double r) { return for_counting_.three_body(r / std::numbers::sqrt2); };
        try {
            for_counting_.analyzed_three_body = &analyzed_force_.emplace(force_, opacity_);
        } catch (const std::invalid_argument& fault) {
            refuse("trimers: in the three-body force, ", fault.what());
        }
    }

    const PairPotential* source_;
    double length_;
    double energy_;
    PairPotential pair_;
    PairPotential force_;
    double opacity_;
    AnalyzedPotential low_core_;
    std::optional<AnalyzedPotential> high_core_;
    std::optional<AnalyzedPotential> analyzed_force_;
    Problem for_counting_;
    Problem problem_;
};

}  // namespace threebody::faddeev::detail
