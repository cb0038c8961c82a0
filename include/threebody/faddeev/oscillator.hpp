#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include <threebody/faddeev/detail/oscillator_ground.hpp>
#include <threebody/faddeev/detail/oscillator_space.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/scalar.hpp>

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

namespace detail::oscillator {

/// The two-body matrix for a frequency, the pair's oscillator length and a number of states.
using PairMatrix = std::function<Eigen::MatrixXd(double, double, Index)>;

template <class Space>
[[nodiscard]] std::vector<OscillatorLevel> levels(const Space& space, const PairMatrix& pair_of,
                                                  double hbar2_over_m,
                                                  const std::vector<double>& frequencies,
                                                  const OscillatorOptions& options) {
    const Index least = options.least_nmax / 2 + 1;
    const Index most = options.nmax / 2 + 1;
    const auto rows = static_cast<std::size_t>(most - least + 1);
    const Squares<Space> squares(most);
    std::vector<OscillatorLevel> table(rows * frequencies.size());
    numerics::parallel_for(frequencies.size(), [&](std::size_t column) {
        const double hw = frequencies[column];
        const Eigen::MatrixXd pair = pair_of(hw, std::sqrt(2 * hbar2_over_m / hw), most);
        // Each ground state starts from the one before.
        Eigen::VectorXd state = Eigen::VectorXd::Ones(1);
        for (Index shells = least; shells <= most; ++shells) {
            state.conservativeResizeLike(Eigen::VectorXd::Zero(Space::size(shells)));
            const auto hamiltonian = [&](const Eigen::VectorXd& x) {
                Eigen::VectorXd image = hw / 2 * squares.times(+1, shells, x);
                space.add_potential(pair, shells, x, image);
                return image;
            };
            const double norm = 2 * hw * static_cast<double>(shells) +
                                3 * pair.topLeftCorner(shells, shells).norm();
            const double energy = descend(hamiltonian, hw / double(shells), norm, state);
            const double square = state.dot(squares.times(-1, shells, state)) * hbar2_over_m / hw;
            table[static_cast<std::size_t>(shells - least) * frequencies.size() + column] = {
                2 * static_cast<int>(shells - 1), hw, energy,
                std::sqrt(Space::radius_share * square)};
        }
    });
    return table;
}

[[nodiscard]] inline std::vector<OscillatorLevel> checked_levels(
    const PairMatrix& pair_of, double hbar2_over_m, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options) {
    using numerics::require;
    require(options.bodies == 2 || options.bodies == 3, "oscillator: it takes 2 or 3 bodies");
    require(options.nmax >= 0 && options.nmax <= max_oscillator_nmax && options.nmax % 2 == 0,
            "oscillator: Nmax must be even, from 0 to the limit of ", max_oscillator_nmax);
    require(options.least_nmax >= 0 && options.least_nmax <= options.nmax &&
                options.least_nmax % 2 == 0,
            "oscillator: the least Nmax must be even, from 0 to Nmax");
    require(hbar2_over_m > 0 && std::isfinite(hbar2_over_m),
            "oscillator: hbar^2/m must be positive");
    for (const double hw : hbar_omegas) {
        require(hw >= 1e-100 && hw <= 1e100,
                "oscillator: hbar omega must be positive, from 1e-100 to 1e100, not ", hw);
    }
    if (options.bodies == 2)
        return levels(TwoBodies(), pair_of, hbar2_over_m, hbar_omegas, options);
    return levels(ThreeBodies(options.nmax / 2 + 1), pair_of, hbar2_over_m, hbar_omegas, options);
}

}  // namespace detail::oscillator

/// The ground state of two or three bosons with the S-wave pair potential V(r), in the oscillator
/// basis of at most Nmax quanta: the truncation of the no-core shell model. There is a level for
/// each even Nmax and, within it, for each hbar omega in the order given. `hbar2_over_m` is that of
/// one particle. The frequencies are shared among threads, which all call `potential`, at r > 0.
///
/// Throws std::runtime_error if an integral or a state does not converge, as for a core like
/// 1 / r^3 or steeper, whose matrix elements are infinite.
[[nodiscard]] inline std::vector<OscillatorLevel> oscillator_levels(
    const std::function<double(double)>& potential, double hbar2_over_m,
    const std::vector<double>& hbar_omegas, const OscillatorOptions& options = {}) {
    const auto pair = [&](double hw, double length, Eigen::Index states) {
        return detail::oscillator::pair_matrix(potential, length, states, hw);
    };
    return detail::oscillator::checked_levels(pair, hbar2_over_m, hbar_omegas, options);
}

/// An S-wave potential in momentum space, such as one with a regulator. For a local V(r),
/// kernel(i, j) = (2 / pi) int sin(p_i r) V(r) sin(p_j r) dr, with p_i = (i + 1/2) step.
struct NonlocalPotential {
    double step;             ///< 1 / step must exceed the potential's range
    Eigen::MatrixXd kernel;  ///< symmetric, and zero beyond its last momentum
};

/// The same for a nonlocal potential. Its mesh repeats it at r = 2 pi / step, so a frequency whose
/// basis reaches that far is refused.
[[nodiscard]] inline std::vector<OscillatorLevel> oscillator_levels(
    const NonlocalPotential& potential, double hbar2_over_m, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options = {}) {
    using numerics::require;
    const Eigen::MatrixXd& kernel = potential.kernel;
    require(potential.step > 0 && kernel.size() > 0 && kernel.rows() == kernel.cols() &&
                kernel.allFinite() && kernel.isApprox(kernel.transpose()),
            "oscillator: the step must be positive, and the kernel finite and symmetric");
    const auto pair = [&](double hw, double length, Eigen::Index states) {
        const double reach = length * (std::sqrt(4 * static_cast<double>(states)) + 3);
        require(reach * potential.step <= 5,
                "oscillator: the momenta are too coarse for hbar omega = ", hw);
        return detail::oscillator::pair_matrix(kernel, potential.step, length, states);
    };
    return detail::oscillator::checked_levels(pair, hbar2_over_m, hbar_omegas, options);
}

}  // namespace threebody::faddeev
