#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include <threebody/detail/propagator.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/potential.hpp>

namespace threebody {

namespace detail {

/// The type of a solution at this type of energy: `Real`, or complex if the energy is.
template <class Real, class Energy>
using Solution = std::conditional_t<is_complex<Energy>, std::complex<Real>, Real>;

/// Runs task(begin, end) over the potentials that lie one after another in `size` values, in blocks
/// that are worth a thread.
template <class Task>
void for_rows(std::size_t size, std::size_t steps, Task task, const Progress& progress) {
    parallel_blocks(size / steps, std::max<std::size_t>(1, 32'000 / steps), task, progress);
}

[[nodiscard]] inline std::size_t row_count(std::size_t size, std::size_t steps) {
    require(size % steps == 0, "a batch of ", size,
            " values is no whole number of potentials with ", steps, " steps");
    return size / steps;
}

}  // namespace detail

/// R w'/w of the regular solution at the last radius, at a real or complex energy k^2 = 2mE.
/// This is the whole chain of Eqs. (37)-(42), with nothing stored on the way.
template <class Real, class Energy = Real>
[[nodiscard]] detail::Solution<Real, Energy> log_derivative(const Potential<Real>& potential,
                                                            const Channel& channel,
                                                            const numerics::Plain<Real>& alpha,
                                                            const Energy& energy = Energy(0)) {
    using Scalar = detail::Solution<Real, Energy>;
    const detail::Propagator<Real> propagator(potential.grid(), channel, alpha);
    const auto [y, z] = propagator.template solve<Scalar>(
        {.values = potential.values().data(), .energy = Scalar(energy)}, nullptr);
    return propagator.order() + z / y;
}

/// The same for many potentials on one grid, given one after another, on all threads.
template <class Real, class Energy = Real>
[[nodiscard]] std::vector<detail::Solution<Real, Energy>> log_derivatives(
    const Grid<Real>& grid, std::span<const numerics::Plain<Real>> values, const Channel& channel,
    const numerics::Plain<Real>& alpha, const Energy& energy = Energy(0),
    const Progress& progress = {}) {
    using Scalar = detail::Solution<Real, Energy>;
    const detail::Propagator<Real> propagator(grid, channel, alpha);
    std::vector<Scalar> result(detail::row_count(values.size(), grid.size()));
    detail::for_rows(
        values.size(), grid.size(),
        [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) {
                const std::span<const Real> steps = values.subspan(row * grid.size(), grid.size());
                try {
                    const auto [y, z] = propagator.template solve<Scalar>(
                        {.values = steps.data(), .energy = Scalar(energy)}, nullptr);
                    result[row] = propagator.order() + z / y;
                } catch (const std::invalid_argument& error) {
                    detail::require_finite(steps, numerics::text("row ", row + 1).c_str());
                    numerics::refuse("row ", row + 1, ": ", error.what());
                }
            }
        },
        progress);
    return result;
}

}  // namespace threebody
