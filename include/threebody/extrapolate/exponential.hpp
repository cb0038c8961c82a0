#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

namespace threebody::extrapolate {

/// The limit of the exponential through three evenly spaced values, if their steps keep their sign
/// and shrink. If the last two are equal, they are the limit.
[[nodiscard]] inline std::optional<double> three_point_limit(double first, double second,
                                                             double third) {
    // Below 1, because two equal steps of a rounded table differ in their last bits.
    constexpr double largest_ratio = 1 - 1e-6;
    if (third == second) return third;
    const double ratio = (third - second) / (second - first);
    if (!(ratio > 0 && ratio < largest_ratio)) return std::nullopt;
    return third + (third - second) * ratio / (1 - ratio);
}

struct Exponential {
    Estimate estimate;
    double hw;  ///< of the sequence that was chosen
};

/// E = E_inf + c1 exp(-c2 Nmax) through the last three energies at one frequency. Among those from
/// 2.5 MeV below the variational minimum to 7.5 above, it takes the one whose last energy is
/// closest to its E_inf. The error adds in quadrature half the range of E_inf over 7.5 MeV around
/// that frequency, and its change from the Nmax before; so it needs a fourth Nmax.
[[nodiscard]] inline Exponential exponential(const BasisTable& table) {
    constexpr Interval search_window{-2.5, 7.5};  // MeV, about the variational minimum
    constexpr Interval error_window{-2.5, 5};     // MeV, about the chosen frequency
    detail::need(table.observable() == Observable::energy, "it applies to energies");
    const std::span<const Curve> curves = table.last_curves(3, 4);
    const auto limit_of = [](std::span<const Curve> three, double hw) {
        const auto e = sequence_at(three, hw);
        return e ? three_point_limit((*e)[0], (*e)[1], (*e)[2]) : std::nullopt;
    };
    struct Fit {
        double hw;
        double limit;
        double correction;  ///< the distance of the limit from the last energy
    };
    std::vector<Fit> fits;
    for (const Point& point : curves.back().points()) {
        if (const auto limit = limit_of(curves.last(3), point.hw))
            fits.push_back({point.hw, *limit, std::abs(*limit - point.value)});
    }
    const auto fits_around = [&](double hw, const Interval& window) {
        return std::span(std::ranges::lower_bound(fits, hw + window.lower, {}, &Fit::hw),
                         std::ranges::upper_bound(fits, hw + window.upper, {}, &Fit::hw));
    };
    const double optimum = curves.back().lowest().hw;
    const std::span<const Fit> candidates = fits_around(optimum, search_window);
    detail::need(!candidates.empty(), "no sequence near the variational minimum, at hw = ", optimum,
                 ", has three values with shrinking steps");
    const Fit best = std::ranges::min(candidates, {}, &Fit::correction);
    const auto before = curves.size() == 4 ? limit_of(curves.first(3), best.hw) : std::nullopt;
    if (!before) return {{best.limit}, best.hw};
    const auto [low, high] =
        std::ranges::minmax(fits_around(best.hw, error_window), {}, &Fit::limit);
    const double error = std::hypot((high.limit - low.limit) / 2, best.limit - *before);
    return {Estimate::symmetric(best.limit, error), best.hw};
}

}  // namespace threebody::extrapolate
