#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <string_view>

#include <threebody/numerics/checks.hpp>

// Named units, from the SI's exact constants and CODATA 2018.

namespace threebody::faddeev {

struct Unit {
    std::string_view name;
    double in_si;  ///< in metres or joules
};

namespace detail {

inline constexpr double planck = 6.62607015e-34;          // J s
inline constexpr double electron_volt = 1.602176634e-19;  // J
inline constexpr double avogadro = 6.02214076e23;
inline constexpr double dalton = 1.66053906660e-27;  // kg

}  // namespace detail

inline constexpr std::array<Unit, 5> length_units{{
    {"angstrom", 1e-10},
    {"bohr", 0.529177210903e-10},
    {"nm", 1e-9},
    {"pm", 1e-12},
    {"fm", 1e-15},
}};

inline constexpr std::array<Unit, 12> energy_units{{
    {"K", 1.380649e-23},
    {"mK", 1.380649e-26},
    {"cm-1", detail::planck * 29'979'245'800},
    {"meV", 1e-3 * detail::electron_volt},
    {"eV", detail::electron_volt},
    {"keV", 1e3 * detail::electron_volt},
    {"MeV", 1e6 * detail::electron_volt},
    {"hartree", 4.3597447222071e-18},
    {"kJ/mol", 1e3 / detail::avogadro},
    {"kcal/mol", 4184 / detail::avogadro},
    {"MHz", 1e6 * detail::planck},
    {"GHz", 1e9 * detail::planck},
}};

namespace detail {

struct UnitAlias {
    std::string_view alias;
    std::string_view name;
};

inline constexpr std::array<UnitAlias, 10> unit_aliases{{
    {"A", "angstrom"},
    {"\u00c5", "angstrom"},
    {"a0", "bohr"},
    {"kelvin", "K"},
    {"cm^-1", "cm-1"},
    {"1/cm", "cm-1"},
    {"wavenumber", "cm-1"},
    {"Eh", "hartree"},
    {"Ha", "hartree"},
    {"fermi", "fm"},
}};

/// Capitals matter only where they tell two units apart, as meV from MeV.
[[nodiscard]] inline const Unit& find_unit(std::span<const Unit> units, std::string_view name,
                                           const char* quantity) {
    const auto spelled_alike = [&](std::string_view other) {
        return std::ranges::equal(name, other, [](unsigned char a, unsigned char b) {
            return std::tolower(a) == std::tolower(b);
        });
    };
    const auto* alias = std::ranges::find_if(unit_aliases, spelled_alike, &UnitAlias::alias);
    if (alias != unit_aliases.end()) name = alias->name;
    if (const auto exact = std::ranges::find(units, name, &Unit::name); exact != units.end())
        return *exact;
    if (std::ranges::count_if(units, spelled_alike, &Unit::name) == 1)
        return *std::ranges::find_if(units, spelled_alike, &Unit::name);
    std::string known;
    for (const Unit& unit : units) known.append(known.empty() ? "" : ", ").append(unit.name);
    numerics::refuse('"', name, "\" is not a unit of ", quantity, "; there are ", known);
}

}  // namespace detail

/// The unit of this name. They throw std::invalid_argument if there is none.
[[nodiscard]] inline const Unit& length_unit(std::string_view name) {
    return detail::find_unit(length_units, name, "length");
}
[[nodiscard]] inline const Unit& energy_unit(std::string_view name) {
    return detail::find_unit(energy_units, name, "energy");
}

/// hbar^2/m, in energy times length^2, for the mass of one particle in u.
[[nodiscard]] inline double hbar2_over_m(double mass, const Unit& length, const Unit& energy) {
    numerics::require(mass > 0 && std::isfinite(mass), "hbar2_over_m: the mass must be positive");
    const double hbar = detail::planck / (2 * std::numbers::pi);
    return hbar * hbar / (mass * detail::dalton) / (energy.in_si * length.in_si * length.in_si);
}

}  // namespace threebody::faddeev
