#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/faddeev/table_error.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/eigen.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

/// Beyond it, the oscillator functions would underflow before they have decayed.
inline constexpr int max_oscillator_nmax = 400;

struct OscillatorOptions {
    int bodies = 3;      ///< 2 or 3 identical bosons
    int nmax = 40;       ///< the largest number of quanta; even
    int least_nmax = 0;  ///< the smallest that is wanted; even
};

/// The ground state in one truncated basis.
struct OscillatorLevel {
    int nmax;
    double hbar_omega;
    double energy;      ///< an upper bound on the exact one
    double rms_radius;  ///< of one particle about the centre of mass
};

/// The ground state of two or three bosons with the S-wave pair potential V(r), in the oscillator
/// basis of at most Nmax quanta: the truncation of the no-core shell model. There is a level for
/// each even Nmax and, within it, for each hbar omega in the order given. `hbar2_over_m` is that of
/// one particle. The frequencies are shared among threads, which all call `potential`, at r > 0.
///
/// Throws NotConverged if an integral or a state does not converge, as for a core like
/// 1 / r^3 or steeper, whose matrix elements are infinite.
[[nodiscard]] THREEBODY_HEAVY std::vector<OscillatorLevel> oscillator_levels(
    const std::function<double(double)>& potential, double hbar2_over_m,
    const std::vector<double>& hbar_omegas, const OscillatorOptions& options = {},
    const Progress& progress = {});

/// The same for a `PairPotential`, whose offset counts once for each pair. Throws UnknownThreshold
/// if its table does not show it go to zero.
[[nodiscard]] inline std::vector<OscillatorLevel> oscillator_levels(
    const PairPotential& potential, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options = {}, const Progress& progress = {}) {
    require_threshold(potential);
    std::vector<OscillatorLevel> levels =
        oscillator_levels(potential.v, potential.hbar2_over_m, hbar_omegas, options, progress);
    const double pairs = options.bodies == 2 ? 1 : 3;
    for (OscillatorLevel& level : levels) level.energy += pairs * potential.offset;
    return levels;
}

/// An S-wave potential in momentum space, such as one with a regulator. For a local V(r),
/// kernel(i, j) = (2 / pi) int sin(p_i r) V(r) sin(p_j r) dr, with p_i = (i + 1/2) step.
struct NonlocalPotential {
    double step;             ///< 1 / step must exceed the potential's range
    Eigen::MatrixXd kernel;  ///< symmetric, and zero beyond its last momentum
};

/// The same for a nonlocal potential. Its mesh repeats it at r = 2 pi / step, so a frequency whose
/// basis reaches that far is refused.
[[nodiscard]] THREEBODY_HEAVY std::vector<OscillatorLevel> oscillator_levels(
    const NonlocalPotential& potential, double hbar2_over_m, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options = {}, const Progress& progress = {});

/// 13 round values of hbar omega that suit a potential of this `range`: their oscillator lengths
/// are about a quarter to a half of it.
[[nodiscard]] inline std::vector<double> oscillator_frequencies(double range, double hbar2_over_m) {
    const double unit = hbar2_over_m / (range * range);
    const double decade = std::pow(10, std::floor(std::log10(unit)));
    double step = 10 * decade;
    for (const auto& [below, round] : {std::pair{7.0, 5.0}, {3.5, 2.5}, {1.6, 1.0}})
        if (unit < below * decade) step = round * decade;
    std::vector<double> frequencies;
    for (int steps = 4; steps <= 16; ++steps) frequencies.push_back(steps * step);
    return frequencies;
}

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/oscillator.hpp>
#endif
