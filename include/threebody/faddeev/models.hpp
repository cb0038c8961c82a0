#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/faddeev/units.hpp>
#include <threebody/numerics/checks.hpp>

namespace threebody::faddeev {

/// A potential of the literature, in the units in which it is usually quoted.
struct Model {
    std::string_view name;
    double (*v)(double);
    double hbar2_over_m;
    std::string_view energy_unit;
    std::string_view length_unit;

    [[nodiscard]] PairPotential potential() const { return {v, hbar2_over_m}; }

    /// Whether its units are physical ones, which can be converted.
    [[nodiscard]] bool has_units() const {
        return std::ranges::count(length_units, length_unit, &Unit::name) > 0;
    }

    /// The potential in other units. Throws unless it `has_units`.
    [[nodiscard]] PairPotential potential(const Unit& length, const Unit& energy) const {
        const double stretch = faddeev::length_unit(length_unit).in_si / length.in_si;
        const double factor = faddeev::energy_unit(energy_unit).in_si / energy.in_si;
        return {[form = v, stretch, factor](double r) { return factor * form(r / stretch); },
                hbar2_over_m * factor * stretch * stretch};
    }
};

namespace detail {

[[nodiscard]] inline double bell(double r, double width) {
    return std::exp(-(r / width) * (r / width));
}

/// Malfliet and Tjon's form. Two sets of strengths are both called MT-V.
[[nodiscard]] inline double two_yukawas(double r, double repulsion, double attraction) {
    return (repulsion * std::exp(-3.11 * r) - attraction * std::exp(-1.55 * r)) / r;
}

/// Aziz's Hartree-Fock-dispersion form: depth (A exp(-alpha x + beta x^2) - F(x) sum c_n / x^n),
/// with x = r / minimum and a damping F that sets in below x = D.
struct HartreeFockDispersion {
    double depth, minimum, a, alpha, beta, c6, c8, c10, d;

    [[nodiscard]] double operator()(double r) const {
        const double x = r / minimum;
        const double z = 1 / (x * x);
        const double dispersion = z * z * z * (c6 + z * (c8 + z * c10));
        const double damping = x < d ? bell(d / x - 1, 1) : 1;
        return depth * (a * std::exp(x * (beta * x - alpha)) - damping * dispersion);
    }
};

/// Aziz, Nain, Carley, Taylor and McConville, J. Chem. Phys. 70, 4330 (1979).
inline constexpr HartreeFockDispersion hfdhe2{10.8,      2.9673,    544850.4, 13.353384, 0,
                                              1.3732412, 0.4253785, 0.1781,   1.241314};

/// Aziz, McCourt and Wong, Mol. Phys. 61, 1487 (1987).
inline constexpr HartreeFockDispersion hfd_b{
    10.948, 2.963, 184431.01, 10.43329537, -2.27965105, 1.36745214, 0.42123807, 0.17473318, 1.4826};

/// Aziz, Janzen and Moldover, Phys. Rev. Lett. 74, 1586 (1995).
inline constexpr HartreeFockDispersion hfd_b3_fci1{
    10.956, 2.9683, 186924.404, 10.5717543, -2.07758779, 1.35186623, 0.41495143, 0.17151143, 1.438};

/// Aziz and Slaman, J. Chem. Phys. 94, 8047 (1991): the same form, with a bump.
[[nodiscard]] inline double lm2m2(double r) {
    constexpr HartreeFockDispersion smooth{10.97,       2.9695,      1.89635353e5,
                                           10.70203539, -1.90740649, 1.34687065,
                                           0.41308398,  0.17060159,  1.4088};
    const double phase = (r / smooth.minimum - 1.003535949) / (1.454790369 - 1.003535949);
    const double bump =
        phase > 0 && phase < 1 ? 0.0026 * (1 - std::cos(2 * std::numbers::pi * phase)) : 0;
    return smooth(r) + smooth.depth * bump;
}

}  // namespace detail

inline constexpr std::array<Model, 9> models{{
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
    {"hfdhe2", [](double r) { return detail::hfdhe2(r); }, 12.12, "K", "angstrom"},
    {"hfd-b", [](double r) { return detail::hfd_b(r); }, 12.12, "K", "angstrom"},
    {"hfd-b3-fci1", [](double r) { return detail::hfd_b3_fci1(r); }, 12.12, "K", "angstrom"},
}};

/// The model of this name. Throws if there is none.
[[nodiscard]] inline const Model& model(std::string_view name) {
    const auto* found = std::ranges::find(models, name, &Model::name);
    numerics::require(found != models.end(), "model: there is none named \"", name, '"');
    return *found;
}

/// 4 depth ((sigma / r)^12 - (sigma / r)^6).
struct LennardJones {
    double depth;
    double sigma;  ///< where it passes through 0; its minimum is at 2^(1/6) sigma

    [[nodiscard]] PairPotential potential(double hbar2_over_m) const {
        numerics::require(depth > 0 && sigma > 0 && std::isfinite(depth + sigma),
                          "LennardJones: the depth and sigma must be positive");
        return {[*this](double r) {
                    const double square = sigma * sigma / (r * r);
                    const double sixth = square * square * square;
                    return 4 * depth * sixth * (sixth - 1);
                },
                hbar2_over_m};
    }
};

/// depth ((1 - exp(-steepness (r - minimum)))^2 - 1).
struct Morse {
    double depth;
    double minimum;
    double steepness;  ///< an inverse length

    [[nodiscard]] PairPotential potential(double hbar2_over_m) const {
        numerics::require(
            depth > 0 && minimum >= 0 && steepness > 0 &&
                std::isfinite(depth + minimum + steepness),
            "Morse: the depth and the steepness must be positive, and the minimum at r >= 0");
        return {[*this](double r) {
                    const double fall = std::exp(steepness * (minimum - r));
                    return depth * fall * (fall - 2);
                },
                hbar2_over_m};
    }
};

}  // namespace threebody::faddeev
