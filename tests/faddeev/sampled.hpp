#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/tabulated.hpp>

namespace test {

/// It binds a dimer from a strength of 22.36.
inline threebody::faddeev::PairPotential lennard_jones(double strength) {
    return {[=](double r) { return strength * (std::pow(r, -12) - std::pow(r, -6)); }};
}

inline threebody::faddeev::PairPotential sampled(const threebody::faddeev::PairPotential& potential,
                                                 double first, double last, int rows,
                                                 bool logarithmic) {
    std::vector<double> radii;
    std::vector<double> values;
    for (int i = 0; i < rows; ++i) {
        const double share = i / (rows - 1.0);
        radii.push_back(logarithmic ? first * std::pow(last / first, share)
                                    : std::lerp(first, last, share));
        values.push_back(potential.v(radii.back()));
    }
    return threebody::faddeev::tabulated(radii, values, potential.hbar2_over_m);
}

/// The levels of a three-body force alone with the grand angular momenta K = 0 and 4, the lowest
/// that symmetric states have.
inline std::vector<double> hypercentral_levels(const std::function<double(double)>& force) {
    std::vector<double> energies;
    for (const double barrier : {3.75, 35.75}) {
        const auto radial = [&](double r) { return force(r) + barrier / (2 * r * r); };
        for (const auto& level : threebody::faddeev::dimers({radial, 0.5}).levels)
            energies.push_back(level.energy);
    }
    std::ranges::sort(energies);
    return energies;
}

}  // namespace test
