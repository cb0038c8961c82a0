#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/numerics/root.hpp>

namespace threebody::extrapolate {

struct Crossing {
    double hw;
    double value;
};

/// Where the splines of two radius curves cross, by ascending frequency. A crossing is
/// false, and left out, if the radius there falls almost like the oscillator length, as hw^(-1/2):
/// the basis then sets it, and not the potential.
[[nodiscard]] inline std::vector<Crossing> crossings(const Curve& before, const Curve& after) {
    constexpr int pieces = 2000;              // in which a change of sign is looked for
    constexpr double steepest_slope = -0.45;  // of ln r against ln hw
    const double low = std::max(before.points().front().hw, after.points().front().hw);
    const double high = std::min(before.points().back().hw, after.points().back().hw);
    std::vector<Crossing> found;
    if (low >= high || before.points().size() < 3 || after.points().size() < 3) return found;
    const auto gap = [&](double hw) { return after.at(hw).value() - before.at(hw).value(); };
    double left = low;
    for (int i = 1; i <= pieces; ++i) {
        const double right = std::min(high, low * std::pow(high / low, i / double{pieces}));
        if (gap(right) == 0) continue;
        if (gap(left) * gap(right) < 0) {
            const double hw = numerics::root(gap, left, right);
            const double slope =
                std::log(after.at(right).value() / after.at(left).value()) / std::log(right / left);
            if (slope > steepest_slope) found.push_back({hw, after.at(hw).value()});
        }
        left = right;
    }
    return found;
}

struct CrossingPoint {
    Estimate estimate;
    double hw;
    std::vector<Crossing> all;  ///< of the last two curves
};

/// The radius at which the curves of the last two Nmax cross. Of several true crossings it takes
/// the one at the highest frequency. The error is the change from the pair before, if that crosses.
[[nodiscard]] inline CrossingPoint crossing_point(const BasisTable& table) {
    detail::need(table.observable() == Observable::radius, "it applies to radii");
    const std::span<const Curve> curves = table.last_curves(2, 3);
    const std::vector<Crossing> all = crossings(curves.last(2).front(), curves.back());
    detail::need(!all.empty(),
                 "the curves of the last two Nmax have no true crossing where both have data");
    const auto [hw, value] = all.back();
    const auto earlier =
        curves.size() == 3 ? crossings(curves[0], curves[1]) : std::vector<Crossing>();
    if (earlier.empty()) return {{value}, hw, all};
    return {Estimate::symmetric(value, std::abs(value - earlier.back().value)), hw, all};
}

}  // namespace threebody::extrapolate
