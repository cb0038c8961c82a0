#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include <threebody/faddeev/detail/oscillator/ground_state.hpp>
#include <threebody/faddeev/detail/oscillator/space.hpp>
#include <threebody/faddeev/oscillator.hpp>
#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev {

namespace detail::oscillator {

/// The two-body matrix for a frequency, the pair's oscillator length and a number of states.
using PairMatrix = std::function<Eigen::MatrixXd(double, double, Index)>;

/// Goes up in Nmax, with the frequencies side by side. Each ground state starts from the one
/// before. The finished share is that of the basis states of all the levels.
template <class Space>
[[nodiscard]] std::vector<OscillatorLevel> levels(const Space& space, const PairMatrix& pair_of,
                                                  double hbar2_over_m,
                                                  const std::vector<double>& frequencies,
                                                  const OscillatorOptions& options,
                                                  const Progress& progress) {
    using numerics::parallel_for;
    const Index least = options.least_nmax / 2 + 1;
    const Index most = options.nmax / 2 + 1;
    const std::size_t count = frequencies.size();
    std::vector<Eigen::MatrixXd> pairs(count);
    const auto integrate = [&](std::size_t i) {
        pairs[i] = pair_of(frequencies[i], std::sqrt(2 * hbar2_over_m / frequencies[i]), most);
    };
    parallel_for(count, integrate, numerics::unknown_stage_of(progress));

    const auto share_below = [&](Index shells) {
        double below = 0;
        double all = 0;
        for (Index s = least; s <= most; ++s) {
            all += static_cast<double>(Space::size(s));
            if (s < shells) below = all;
        }
        return below / all;
    };
    const Squares<Space> squares(most);
    std::vector<Eigen::VectorXd> states(count, Eigen::VectorXd::Ones(1));
    std::vector<OscillatorLevel> table(static_cast<std::size_t>(most - least + 1) * count);
    for (Index shells = least; shells <= most; ++shells) {
        const auto solve = [&](std::size_t i) {
            const double hw = frequencies[i];
            Eigen::VectorXd& state = states[i];
            state.conservativeResizeLike(Eigen::VectorXd::Zero(Space::size(shells)));
            const auto hamiltonian = [&](const Eigen::VectorXd& x) {
                Eigen::VectorXd image = hw / 2 * squares.times(+1, shells, x);
                space.add_potential(pairs[i], shells, x, image);
                return image;
            };
            const double norm = 2 * hw * static_cast<double>(shells) +
                                3 * pairs[i].topLeftCorner(shells, shells).norm();
            const double energy =
                ground_state(hamiltonian, hw / static_cast<double>(shells), norm, state);
            const double square = state.dot(squares.times(-1, shells, state)) * hbar2_over_m / hw;
            table[static_cast<std::size_t>(shells - least) * count + i] = {
                2 * static_cast<int>(shells - 1), hw, energy,
                std::sqrt(Space::radius_share * square)};
        };
        parallel_for(count, solve,
                     numerics::stage_of(progress, share_below(shells), share_below(shells + 1)));
    }
    return table;
}

[[nodiscard]] inline std::vector<OscillatorLevel> checked_levels(
    const PairMatrix& pair_of, double hbar2_over_m, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options, const Progress& progress) {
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
        return levels(TwoBodies(), pair_of, hbar2_over_m, hbar_omegas, options, progress);
    return levels(ThreeBodies(options.nmax / 2 + 1), pair_of, hbar2_over_m, hbar_omegas, options,
                  progress);
}

}  // namespace detail::oscillator

THREEBODY_HEAVY std::vector<OscillatorLevel> oscillator_levels(
    const std::function<double(double)>& potential, double hbar2_over_m,
    const std::vector<double>& hbar_omegas, const OscillatorOptions& options,
    const Progress& progress) {
    const auto pair = [&](double hw, double length, Eigen::Index states) {
        return detail::oscillator::pair_matrix(potential, length, states, hw);
    };
    return detail::oscillator::checked_levels(pair, hbar2_over_m, hbar_omegas, options, progress);
}

THREEBODY_HEAVY std::vector<OscillatorLevel> oscillator_levels(
    const NonlocalPotential& potential, double hbar2_over_m, const std::vector<double>& hbar_omegas,
    const OscillatorOptions& options, const Progress& progress) {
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
    return detail::oscillator::checked_levels(pair, hbar2_over_m, hbar_omegas, options, progress);
}

}  // namespace threebody::faddeev
