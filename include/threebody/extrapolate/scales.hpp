#pragma once

#include <algorithm>
#include <cmath>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/compiled.hpp>

// The infrared length and the ultraviolet cutoff of a no-core basis, after Wendt, Forssén,
// Papenbrock and Sääf (2015).

namespace threebody::extrapolate {

inline constexpr double hbar_c = 197.3269804;    ///< MeV fm
inline constexpr double nucleon_mass = 938.919;  ///< MeV

struct Nucleus {
    static constexpr int max_nucleons = 40;

    int protons;
    int neutrons;

    /// The oscillator quanta of the lowest configuration.
    [[nodiscard]] int quanta() const {
        int sum = 0;
        for (int left : {protons, neutrons}) {
            // Each nucleon that does not fit into the shells so far has one more quantum.
            for (int shells = 1; left > 0; ++shells) {
                left = std::max(0, left - shells * (shells + 1));
                sum += left;
            }
        }
        return sum;
    }
};

/// The scales of one Nmax.
class BasisScales {
public:
    /// An odd Nmax is that of unnatural parity, whose lowest configuration has one more quantum.
    THREEBODY_HEAVY BasisScales(const Nucleus& nucleus, int nmax);

    /// L_eff in fm and Lambda_eff in MeV, for hw in MeV.
    [[nodiscard]] double length(double hw) const { return factor_ * hbar_c / momentum(hw); }
    [[nodiscard]] double cutoff(double hw) const { return factor_ * momentum(hw); }

private:
    [[nodiscard]] static double momentum(double hw) { return std::sqrt(nucleon_mass * hw); }

    double factor_;  ///< L_eff in units of the oscillator length
};

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/scales.hpp>
#endif
