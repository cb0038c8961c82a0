#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

#include <threebody/detail/scalar.hpp>
#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev {

/// A potential of the literature, in the units in which it is usually quoted.
struct Model {
    std::string_view name;
    double (*v)(double);
    double hbar2_over_m;
    std::string_view energy_unit;
    std::string_view length_unit;

    [[nodiscard]] PairPotential potential() const { return {v, hbar2_over_m}; }
};

namespace detail {

using namespace threebody::detail;

[[nodiscard]] inline double bell(double r, double width) {
    return std::exp(-(r / width) * (r / width));
}

/// Malfliet and Tjon's form. Two sets of strengths are both called MT-V.
[[nodiscard]] inline double two_yukawas(double r, double repulsion, double attraction) {
    return (repulsion * std::exp(-3.11 * r) - attraction * std::exp(-1.55 * r)) / r;
}

/// Aziz and Slaman, J. Chem. Phys. 94, 8047 (1991).
[[nodiscard]] inline double lm2m2(double r) {
    const double x = r / 2.9695;
    const double repulsion = 1.89635353e5 * std::exp(-x * (10.70203539 + 1.90740649 * x));
    const double z = 1 / (x * x);
    const double dispersion = z * z * z * (1.34687065 + z * (0.41308398 + z * 0.17060159));
    const double damping = x < 1.4088 ? bell(1.4088 / x - 1, 1) : 1;
    const double phase = (x - 1.003535949) / (1.454790369 - 1.003535949);
    const double bump =
        phase > 0 && phase < 1 ? 0.0026 * (1 - std::cos(2 * std::numbers::pi * phase)) : 0;
    return 10.97 * (repulsion - damping * dispersion + bump);
}

}  // namespace detail

inline constexpr std::array<Model, 6> models{{
    {"volkov",
     [](double r) { return 144.86 * detail::bell(r, 0.82) - 83.34 * detail::bell(r, 1.6); }, 41.47,
     "MeV", "fm"},
    {"mtv", [](double r) { return detail::two_yukawas(r, 1458.047, 578.089); }, 41.47, "MeV", "fm"},
    {"mtv-friar", [](double r) { return detail::two_yukawas(r, 1438.4812, 570.3316); }, 41.47,
     "MeV", "fm"},
    {"unitary", [](double r) { return -2.6840046509240915 * detail::bell(r, 1); }, 1,
     "hbar^2/(m r0^2)", "r0"},
    {"he-gauss", [](double r) { return -1.227 * detail::bell(r, 10.03); }, 43.281307, "K", "bohr"},
    {"lm2m2", detail::lm2m2, 12.12, "K", "angstrom"},
}};

/// The model of this name. Throws if there is none.
[[nodiscard]] inline const Model& model(std::string_view name) {
    const auto* found = std::ranges::find(models, name, &Model::name);
    detail::require(found != models.end(), "model: there is none named \"", name, '"');
    return *found;
}

}  // namespace threebody::faddeev
