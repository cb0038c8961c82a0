#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::faddeev {

/// How to read a table. Convert it here and not beforehand, so that its printed digits still show.
struct TableOptions {
    double shift = 0;  ///< is subtracted from the values first
    /// Whether energies count from the constant that the tail tends to, not from the table's zero.
    bool from_threshold = false;
    double length_factor = 1;
    double energy_factor = 1;
    /// C6, C8, ... of a tail -C6/r^6 - C8/r^8 - ..., in the units after conversion. If there are
    /// none, the tail is fitted.
    std::vector<double> dispersion{};
};

/// The options that give the potential times a factor.
[[nodiscard]] inline TableOptions scaled(TableOptions options, double factor) {
    options.energy_factor *= factor;
    for (double& coefficient : options.dispersion) coefficient *= factor;
    return options;
}

/// The potential of a table, and what was made of its ends.
struct InterpolatedTable {
    PairPotential potential;
    std::size_t placeholders;  ///< leading rows that were set aside
    /// The value that the rows tend to, after their conversion, if they come close to it.
    std::optional<double> flat_tail;
};

/// A smooth potential through at least 8 samples, at radii that ascend from 0 or more. Its
/// `variants` stand for what the table leaves open: the curve between the rows, their rounding, and
/// the continuation beyond both ends. A table that does not come close to 0 has a `last_value`.
///
/// Throws std::invalid_argument if it starts where the wave function is still large, and
/// UnknownThreshold if energies are to count from a threshold that it does not show.
[[nodiscard]] THREEBODY_HEAVY InterpolatedTable interpolate_table(const std::vector<double>& radii,
                                                                  const std::vector<double>& values,
                                                                  double hbar2_over_m,
                                                                  const TableOptions& options = {});

/// The constant that the rows of a table tend to, after their conversion. Throws UnknownThreshold
/// if they do not show it.
[[nodiscard]] THREEBODY_HEAVY double tail_constant(const std::vector<double>& radii,
                                                   const std::vector<double>& values,
                                                   const TableOptions& options = {});

/// The potential of `interpolate_table`.
[[nodiscard]] inline PairPotential tabulated(const std::vector<double>& radii,
                                             const std::vector<double>& values, double hbar2_over_m,
                                             const TableOptions& options = {}) {
    return interpolate_table(radii, values, hbar2_over_m, options).potential;
}

/// What the rows of a table stand for.
enum class RowKind : unsigned char {
    samples,  ///< of a smooth potential, whose threshold is the `tail_constant`
    steps,    ///< of a staircase, whose threshold is its last value
};

/// Shifts and converts the rows themselves, for a caller that does not use `tabulated`.
inline void convert_rows(std::vector<double>& radii, std::vector<double>& values, RowKind kind,
                         const TableOptions& options) {
    numerics::require(!values.empty(), "convert_rows: the table has no rows");
    double threshold = 0;
    if (options.from_threshold) {
        threshold = kind == RowKind::samples
                        ? tail_constant(radii, values, options)
                        : (values.back() - options.shift) * options.energy_factor;
    }
    for (double& radius : radii) radius *= options.length_factor;
    for (double& value : values)
        value = (value - options.shift) * options.energy_factor - threshold;
}

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/tabulated.hpp>
#endif
