#pragma once

#include <cstddef>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

// Tables with known limits, which the oscillator solver computes for random nuclear-like forces.

namespace support {

/// The tables of one interaction: one on a common mesh of frequencies, one whose mesh moves with
/// Nmax. They end at the Nmax whose error is still 30 times that of the limit, so some are missing.
struct Interaction {
    std::vector<threebody::extrapolate::SolvedTable> energies;
    std::vector<threebody::extrapolate::SolvedTable> radii;
    bool p_shell = false;  ///< whether it is a core with a halo, and not one cluster

    [[nodiscard]] const auto& tables(threebody::extrapolate::Observable observable) const {
        return observable == threebody::extrapolate::Observable::energy ? energies : radii;
    }
};

/// The interactions `first` to `first + count - 1` of one endless family, on all threads.
[[nodiscard]] std::vector<Interaction> interactions(std::size_t first, std::size_t count);

/// Three bosons with the Gaussian force of Baker, from Nmax 2 to
/// 18 and from 10 to 30 MeV.
[[nodiscard]] threebody::extrapolate::SolvedTable baker_table(
    threebody::extrapolate::Observable observable);

}  // namespace support
