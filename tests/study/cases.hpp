#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string_view>

#include <threebody/random.hpp>

#include "gaussian_forces.hpp"

// The random potentials of the study. Each follows from its seed alone.

namespace study {

/// A range of depths, as factors on the depth at which a pair begins to bind.
struct Family {
    std::string_view name;
    double origin;  ///< the factor is origin + sign x, with x log-uniform from `least` to `most`
    double sign;
    double least;
    double most;
    double most_with_core;  ///< Gaussians cannot follow a stiff triangle
};

inline constexpr std::array<Family, 5> families{{
    {"Borromean", 1, -1, 2e-3, 0.25, 0.25},
    {"halo", 1, 1, 2e-3, 0.2, 0.2},
    {"moderate", 1, 1, 0.2, 4, 4},
    {"deep", 0, 1, 5, 50, 50},
    {"very deep", 0, 1, 50, 2000, 0},
}};

struct Case {
    std::uint64_t seed;
    std::string_view family;
    Forces forces;  ///< in units of the widest Gaussian and of hbar^2/m
    std::size_t states;
    double tolerance;
    double length_unit;  ///< the solver gets the forces in these units
    double hbar2_over_m;
};

[[nodiscard]] inline Case random_case(std::uint64_t seed) {
    constexpr double second_well_share = 0.4;
    constexpr double core_share = 0.5;
    constexpr double three_body_share = 0.25;
    constexpr std::size_t most_states = 8;
    constexpr std::array tolerances{1e-3, 1e-4, 1e-5, 1e-6, 1e-6, 1e-6, 1e-7};

    threebody::Random random(seed);
    const auto log_uniform = [&](double low, double high) {
        return low * std::pow(high / low, random.uniform(0, 1));
    };
    const auto happens = [&](double share) { return random.uniform(0, 1) < share; };

    const Family& family = families[seed % families.size()];
    Forces forces{{{-1, 1}}};
    if (happens(second_well_share))
        forces.pair.push_back({-log_uniform(0.3, 10), log_uniform(0.2, 0.8)});
    const bool core = family.most_with_core > 0 && happens(core_share);
    if (core) {
        double depth = 0;
        for (const Gaussian& term : forces.pair) depth -= term.strength;
        forces.pair.push_back({depth * log_uniform(1.3, 10), log_uniform(0.2, 0.55)});
    }
    const double factor =
        GaussianPair(forces.pair).critical_factor() *
        (family.origin +
         family.sign * log_uniform(family.least, core ? family.most_with_core : family.most));
    for (Gaussian& term : forces.pair) term.strength *= factor;
    if (happens(three_body_share)) {
        const double width = log_uniform(0.1, 3);
        const double strength = log_uniform(0.03, 1) * (factor + 10 / (width * width));
        forces.three_body = Gaussian{happens(0.5) ? strength : -strength, width};
    }
    return {seed,
            family.name,
            forces,
            1 + random.index(most_states),
            tolerances[random.index(tolerances.size())],
            log_uniform(0.01, 100),
            log_uniform(0.01, 100)};
}

inline std::ostream& operator<<(std::ostream& out, const Case& given) {
    const auto precision = out.precision(10);
    out << "seed " << given.seed << " (" << given.family << "), " << given.states << " states to "
        << given.tolerance << ", V =";
    const auto print = [&](const Gaussian& term, char variable) {
        out << (term.strength < 0 ? " - " : " + ") << std::abs(term.strength) << " exp(-("
            << variable << '/' << term.width << ")^2)";
    };
    for (const Gaussian& term : given.forces.pair) print(term, 'r');
    if (given.forces.three_body) {
        out << ", W =";
        print(*given.forces.three_body, 'R');
    }
    out.precision(precision);
    return out;
}

}  // namespace study
