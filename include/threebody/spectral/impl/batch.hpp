#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/spectral/batch.hpp>
#include <threebody/spectral/detail/batch_integrator.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY std::vector<Ending> flow_batch(const Spectrum& spectrum,
                                               std::span<const Couplings> starts,
                                               const Scales& scales, const FlowOptions& options,
                                               const Progress& progress) {
    constexpr detail::LaneOptions five_digits{
        .tolerance = 1e-5, .shortest_step = 2e-4, .phase_only = false};
    const Status at_boundary = detail::with_equations(
        options.model, [](auto equations) { return equations.status_at_boundary; });
    const detail::FlowProblem problem(spectrum, scales, options);
    detail::BatchIntegrator batch(problem, starts, progress);
    std::vector<Ending> endings(starts.size());
    batch.run_on_lanes(five_digits, [&](std::size_t i, const detail::LaneResult& lane) {
        endings[i] = lane.stopped ? Ending{{}, at_boundary, NAN, 0}
                                  : Ending{{}, Status::reached_end, lane.leading, lane.error};
        return true;
    });
    batch.finish([&](std::size_t i, const Ending& exact) { endings[i] = exact; });
    return endings;
}

}  // namespace threebody::spectral
