#pragma once

#include <limits>
#include <utility>

#include <threebody/numerics/lanczos.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::faddeev::detail::oscillator {

/// Turns the guess `state` into the ground state of a Hamiltonian, and returns its energy. The
/// residual ends below 1e-11 of |E| + `scale`, or at the rounding error of an operator whose norm
/// is `norm`; otherwise this throws NotConverged.
template <class Hamiltonian>
[[nodiscard]] double ground_state(Hamiltonian hamiltonian, double scale, double norm,
                                  Eigen::VectorXd& state) {
    constexpr double tolerance = 1e-11;
    const double rounding = 8 * std::numeric_limits<double>::epsilon() * norm;
    const auto negated = [&](const Eigen::VectorXd& x, Eigen::VectorXd& image) {
        image = -hamiltonian(x);
    };
    numerics::Eigenpair<double> found = numerics::largest_eigenpair<double>(
        negated, state,
        {.tolerance = tolerance, .absolute_tolerance = tolerance * scale + rounding});
    if (!found.converged()) {
        throw NotConverged(
            "oscillator: the ground state does not converge; the core of the potential is too hard "
            "for this frequency");
    }
    state = std::move(found.vector);
    return -found.value;
}

}  // namespace threebody::faddeev::detail::oscillator
