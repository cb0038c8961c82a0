#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

// Tables with known limits, which the oscillator solver computes for random nuclear-like forces.

namespace threebody::extrapolate {

/// The tables of one interaction: one on a common mesh of frequencies, and one whose mesh moves
/// with Nmax. They end while their distance from the limit is still 30 times the limit's own
/// error, and a table that would then be too short is missing.
struct Interaction {
    std::vector<SolvedTable> energies;
    std::vector<SolvedTable> radii;
    bool p_shell = false;  ///< whether it is a core with a halo, and not one cluster

    [[nodiscard]] const std::vector<SolvedTable>& tables(Observable observable) const {
        return observable == Observable::energy ? energies : radii;
    }
};

/// The interactions `first` to `first + count - 1` of one endless family, on all threads. Each
/// depends only on its number.
[[nodiscard]] THREEBODY_HEAVY std::vector<Interaction> training_family(
    std::size_t first, std::size_t count, const Progress& progress = {});

/// The nuclei that networks are trained for.
enum class Shells : unsigned char {
    s,        ///< at most two protons and two neutrons: they learn from single clusters alone
    s_and_p,  ///< from the whole family
};

struct TrainingTables {
    std::vector<SolvedTable> training;
    std::vector<SolvedTable> calibration;  ///< of every sixth interaction
};

[[nodiscard]] inline TrainingTables training_tables(std::span<const Interaction> family,
                                                    Observable observable, Shells shells) {
    constexpr std::size_t calibration_stride = 6;
    TrainingTables split;
    for (std::size_t i = 0; i < family.size(); ++i) {
        if (shells == Shells::s && family[i].p_shell) continue;
        for (const SolvedTable& table : family[i].tables(observable))
            (i % calibration_stride == 0 ? split.calibration : split.training).push_back(table);
    }
    return split;
}

/// A test case outside the family: three bosons with the Gaussian force of Baker, from Nmax 2 to 18
/// and from 10 to 30 MeV.
[[nodiscard]] THREEBODY_HEAVY SolvedTable baker_table(Observable observable);

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/training_family.hpp>
#endif
