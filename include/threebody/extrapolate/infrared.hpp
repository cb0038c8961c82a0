#pragma once

#include <optional>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/extrapolate/scales.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::extrapolate {

/// An energy at its L_eff, in fm.
struct InfraredPoint {
    double length;
    double energy;
    double weight = 1;  ///< multiplies its squared residual
};

/// E = E_inf + a exp(-2 k L_eff).
struct Infrared {
    Estimate estimate;  ///< its error is the change from the same method at the Nmax before
    double momentum;    ///< k, in 1/fm
    double residual;    ///< the weighted rms, in MeV
    std::vector<InfraredPoint> points;
};

/// In MeV: the naive fit takes energies above this Lambda_eff as converged in the ultraviolet.
inline constexpr double default_least_cutoff = 1000;

/// The least-squares fit, if it falls with L_eff and has its k between 0.01 and 3 / fm.
[[nodiscard]] THREEBODY_HEAVY std::optional<Infrared> fit_infrared(
    std::span<const InfraredPoint> points);

/// The unweighted fit to all points whose Lambda_eff is at least `least_cutoff`, in MeV. It often
/// lands above the variational bound.
[[nodiscard]] THREEBODY_HEAVY Infrared naive_infrared(const BasisTable& table,
                                                      const Nucleus& nucleus,
                                                      double least_cutoff = default_least_cutoff);

/// The fit to the five points of largest L_eff on the envelope, where the curves of the last two
/// Nmax against L_eff agree. It takes the closest agreement that leaves four points and whose fit
/// respects the variational bound.
[[nodiscard]] THREEBODY_HEAVY Infrared envelope_infrared(const BasisTable& table,
                                                         const Nucleus& nucleus);

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/infrared.hpp>
#endif
