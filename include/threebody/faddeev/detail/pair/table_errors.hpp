#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <vector>

#include <threebody/faddeev/detail/pair/solver.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/numerics/parallel.hpp>

// A table's share of the two-body errors, by first-order perturbation theory.

namespace threebody::faddeev::detail {

/// The differences of a potential's variants from it, as matrices on an axis.
class VariantShifts {
public:
    VariantShifts(const PairPotential& potential, const AnalyzedPotential& analyzed,
                  const Axis& axis) {
        // An error needs no exact integral, so a dense table is sampled.
        constexpr std::size_t most_knots = 4000;
        Edges panels = axis.edges();
        const std::size_t stride = 1 + potential.knots.size() / most_knots;
        for (std::size_t i = 0; i < potential.knots.size(); i += stride)
            panels.push_back(potential.knots[i]);
        std::ranges::sort(panels);
        for (const auto& variant : potential.variants) {
            const auto difference = [&](double r) {
                // Where a core is capped, the wave is only rounding.
                const double u = potential.v(r) / potential.hbar2_over_m;
                return u > 0 && analyzed(r) < u / 2 ? 0 : variant(r) / potential.hbar2_over_m - u;
            };
            differences_.push_back(axis.multiplication(difference, panels));
        }
    }

    /// The table's error of the integral of U u^2, for a wave with these coefficients.
    [[nodiscard]] double error(const Vector& u) const {
        std::vector<double> shifts;
        shifts.reserve(differences_.size());
        for (const Band& difference : differences_)
            shifts.push_back(u.dot(band_times(difference, u)));
        return table_error(shifts);
    }

private:
    std::vector<Band> differences_;
};

inline void add_table_errors(Dimers& result, const PairPotential& potential,
                             const AnalyzedPotential& analyzed, const PairEquation& equation,
                             const Progress& progress) {
    const VariantShifts shifts(potential, analyzed, equation.axis());
    parallel_for(
        result.levels.size(),
        [&](std::size_t i) {
            Level& level = result.levels[i];
            const double shift = potential.hbar2_over_m *
                                 shifts.error(equation.wave(level.energy / potential.hbar2_over_m));
            // In a halo it is the wave number that changes linearly.
            level.table_error = shift * (1 + shift / (4 * -level.energy));
            level.error += level.table_error;
        },
        progress);
    if (!result.scattering_length) return;
    result.scattering_length_error += widened_near_pole(
        shifts.error(equation.scattering_wave()), *result.scattering_length, analyzed.range());
    // A level that is about to appear.
    result.more_levels |=
        *result.scattering_length < -analyzed.range() && std::isinf(result.scattering_length_error);
}

}  // namespace threebody::faddeev::detail
