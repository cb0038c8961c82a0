#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <threebody/detail/parallel.hpp>
#include <threebody/faddeev/detail/pair_equation.hpp>

namespace threebody::faddeev {

struct DimerOptions {
    double tolerance = 1e-9;    ///< relative
    std::size_t levels = 1000;  ///< at most this many, from the lowest
};

/// The S-wave of two particles.
struct Dimers {
    std::vector<Level> levels;
    bool more_levels = false;  ///< whether there are others above these
    /// Infinite beyond 1e11 ranges of the potential; none unless the tail falls faster than 1/r^3.
    std::optional<double> scattering_length;
    /// None unless the tail falls faster than 1/r^5 and the scattering length differs from 0.
    std::optional<double> effective_range;
    /// If false, the errors of the levels are above the tolerance, or the scattering has not
    /// settled.
    bool converged = false;
};

namespace detail {

inline constexpr double pair_opacity = 20;

/// Rounding moves 1/a and a level's wave number by about this share of 1/range.
inline constexpr double pair_rounding = 1e-13;

[[nodiscard]] inline Edges pair_mesh(const Survey& survey, double length) {
    return survey.mesh(Survey::Coordinate::pair, length, 2.5, 3);
}

[[nodiscard]] inline Dimers solve_pair(const Survey& survey, const Edges& edges, std::size_t most,
                                       const Dimers& coarse) {
    const PairEquation equation(survey, edges);
    Dimers result;
    if (survey.falls_faster_than(3)) {
        const auto [length, effective_range] = equation.scattering();
        result.scattering_length = std::abs(length) < horizon * survey.range()
                                       ? length
                                       : std::numeric_limits<double>::infinity();
        if (survey.falls_faster_than(5) && std::isfinite(effective_range))
            result.effective_range = effective_range;
    }
    const double ceiling =
        -std::pow(std::max(20 / edges.back(), 1 / (horizon * survey.range())), 2);
    const auto count = static_cast<std::size_t>(equation.count_below(ceiling));
    result.levels.resize(std::min(count, most));
    result.more_levels = count > most || (!result.scattering_length &&
                                          survey(edges.back()) * std::pow(edges.back(), 2) < -0.25);
    parallel_for(result.levels.size(), [&](std::size_t i) {
        const double guess = i < coarse.levels.size()
                                 ? coarse.levels[i].energy / survey.hbar2_over_m()
                                 : -std::pow(survey.range(), -2);
        const auto [energy, distance] =
            equation.level(static_cast<Index>(i), ceiling, std::min(guess, ceiling));
        result.levels[i] = {energy * survey.hbar2_over_m(), 0, distance / 2};
    });
    return result;
}

/// Sets the errors of the finer result, and whether it has converged.
inline void compare_pairs(Dimers& fine, const Dimers& coarse, const Survey& survey,
                          double tolerance) {
    const double range = survey.range();
    fine.converged = fine.levels.size() == coarse.levels.size();
    for (std::size_t i = 0; i < fine.levels.size(); ++i) {
        Level& level = fine.levels[i];
        const double rounding =
            pair_rounding *
            (-level.energy + 2 * std::sqrt(-level.energy * survey.hbar2_over_m()) / range);
        const double change =
            std::abs(level.energy - (i < coarse.levels.size() ? coarse.levels[i].energy : 0));
        level.error = change + rounding;
        fine.converged &= change <= -tolerance * level.energy + rounding;
    }
    if (!fine.scattering_length) return;
    // As an angle, the scattering length is regular at both zero and infinity.
    const auto angle = [&](const Dimers& pair) {
        return std::atan(pair.scattering_length.value_or(0) / range);
    };
    fine.converged &= std::abs(std::sin(angle(fine) - angle(coarse))) <= tolerance + 2 / horizon;
    if (!fine.effective_range || !coarse.effective_range) return;
    fine.converged &= std::abs(*fine.effective_range - *coarse.effective_range) *
                          std::abs(std::sin(angle(fine))) <=
                      std::sqrt(tolerance) * 1e-2 * (range + std::abs(*fine.effective_range));
}

[[nodiscard]] inline Dimers converge_pair(const Survey& survey, const DimerOptions& options) {
    double length = std::max(survey.panels().back(), 1e3 * survey.range());
    Edges edges = pair_mesh(survey, length);
    Dimers result;
    for (int step = 0; step < 7 && !result.converged && edges.size() < 200'000; ++step) {
        // The shallowest level is as large as the scattering length.
        length = std::max(
            length, 100 * std::min(result.scattering_length.value_or(0), horizon * survey.range()));
        edges = resized(step == 0 ? edges : halved(edges), length, 1.6);
        const Dimers coarse =
            std::exchange(result, solve_pair(survey, edges, options.levels, result));
        if (step == 0) continue;
        compare_pairs(result, coarse, survey, options.tolerance);
        result.converged &= edges.back() > 50 * std::min(result.scattering_length.value_or(0),
                                                         horizon * survey.range());
    }
    return result;
}

}  // namespace detail

/// The bound levels and the low-energy scattering of two particles. Near unitarity, rounding sets a
/// floor of 2e-13 a / range to a level's relative error; it is part of the stated error.
[[nodiscard]] inline Dimers dimers(const PairPotential& potential,
                                   const DimerOptions& options = {}) {
    using namespace detail;
    require(options.tolerance >= 1e-13 && options.tolerance <= 0.1,
            "dimers: the tolerance must lie in [1e-13, 0.1]");
    return converge_pair(Survey(potential, pair_opacity), options);
}

/// The radius beyond which the potential hardly bends a wave of zero energy, to within a fifth.
[[nodiscard]] inline double range(const PairPotential& potential) {
    return detail::Survey(potential, detail::pair_opacity).range();
}

/// The factor on the potential that puts two-body level `level`, counted from 0, at the threshold,
/// so that the scattering length is infinite. Throws std::invalid_argument if there is none, and
/// std::runtime_error if it does not settle to 1e-10.
[[nodiscard]] inline double unitary_strength(const PairPotential& potential,
                                             std::size_t level = 0) {
    using namespace detail;
    double factor = 1;
    for (int attempt = 0, halvings = 0; attempt < 40 && halvings < 7; ++attempt) {
        const PairPotential trial = scaled(potential, factor);
        const Survey survey(trial, pair_opacity);
        require(survey.falls_faster_than(3),
                "unitary_strength: the potential must fall faster than 1/r^3");
        require(survey.bottom().u < 0, "unitary_strength: the potential is nowhere attractive");
        Edges edges = pair_mesh(survey, survey.panels().back());
        for (int i = 0; i < halvings; ++i) edges = halved(edges);
        const PairEquation equation(survey, edges);
        double low = 1.0 / 16;
        double high = 16;
        while (high > (1 + 1e-15) * low) {
            const double middle = std::midpoint(low, high);
            (std::cmp_greater(equation.count_bound(middle), level) ? high : low) = middle;
        }
        factor *= high;
        if (halvings > 1 && std::abs(high - 1) < 1e-10) return factor;
        if (std::abs(high - 1) < 0.1) ++halvings;
    }
    throw std::runtime_error("unitary_strength: the strength did not converge");
}

}  // namespace threebody::faddeev
