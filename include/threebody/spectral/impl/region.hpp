#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/spectral/detail/batch_integrator.hpp>
#include <threebody/spectral/region.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY Region symmetric_region(const Spectrum& spectrum, const Box& box,
                                        const Scales& scales, const RegionOptions& options,
                                        const Progress& progress) {
    // Two or three digits place most cells, and only those near a border need more.
    constexpr detail::LaneOptions coarse{
        .tolerance = 2e-4, .shortest_step = 1e-2, .phase_only = true};
    constexpr detail::LaneOptions fine{
        .tolerance = 1e-7, .shortest_step = 1e-3, .phase_only = true};
    numerics::require(options.least_mass >= 0,
                      "symmetric_region: the least mass must not be negative");
    const std::vector<Couplings> starts = box.centres();
    const bool has_mass = options.flow.model.scheme == Scheme::symmetric;
    const double least = options.least_mass * scales.end;
    Region region{{}, std::vector<Cell>(starts.size())};
    const auto place = [&](std::size_t i, bool restored, double mass) {
        region.cells[i] = restored ? Cell::inside : Cell::outside;
        if (has_mass && mass > 0) region.cells[i] = mass > least ? Cell::physical : Cell::inside;
    };

    const detail::FlowProblem problem(spectrum, scales, options.flow);
    detail::BatchIntegrator batch(problem, starts, progress);
    for (const detail::LaneOptions& pass : {coarse, fine}) {
        batch.run_on_lanes(pass, [&](std::size_t i, const detail::LaneResult& lane) {
            place(i, lane.stopped && !has_mass, lane.stopped ? NAN : lane.leading);
            return lane.stopped || !has_mass || std::abs(lane.leading - least) > lane.error;
        });
    }
    batch.finish([&](std::size_t i, const Ending& exact) {
        place(i, exact.status == Status::restored, exact.leading);
        if (!exact.converged()) region.cells[i] = Cell::unknown;
    });
    if (region.count(Cell::unknown) > 0) {
        region.failure = problem.is_defined() ? "some cells of the box have not converged"
                                              : "the spectrum has no modes at the start";
    }
    return region;
}

}  // namespace threebody::spectral
