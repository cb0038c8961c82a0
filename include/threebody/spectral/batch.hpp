#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <threebody/numerics/parallel.hpp>
#include <threebody/spectral/detail/convoy.hpp>
#include <threebody/spectral/flow.hpp>

namespace threebody::spectral {

struct Ending {
    Status status;
    double leading;  ///< the dimensionful u2 or kappa if the end was reached, otherwise NaN
    double error;    ///< a generous estimate for `leading`; 0 if it is as exact as from `flow`
};

[[nodiscard]] inline Ending ending(const Trajectory& trajectory) {
    const bool arrived = trajectory.status == Status::reached_end;
    return {trajectory.status, arrived ? trajectory.points.back().couplings.leading : NAN, 0};
}

namespace detail {

/// Settles each trajectory by the first of the efforts whose arrival `settle` accepts, and else
/// calls finish(index, ending) with its exact ending.
template <class Settle, class Finish>
void run_batch(const Course& course, std::span<const Couplings> starts,
               std::initializer_list<Effort> efforts, Settle settle, Finish finish) {
    for (const Couplings& start : starts) course.check(start);
    std::vector<std::size_t> open(starts.size());
    std::iota(open.begin(), open.end(), 0);
    for (const Effort& effort : efforts) {
        if (course.is_defined())
            open = run_convoys(course, effort, starts, std::move(open), settle);
    }
    parallel_for(open.size(),
                 [&](std::size_t i) { finish(open[i], ending(trace(course, starts[open[i]]))); });
}

}  // namespace detail

/// How many trajectories end, on SIMD lanes and threads. The lanes work to about five digits; a
/// trajectory whose status or phase that leaves in doubt is repeated by `flow`.
[[nodiscard]] inline std::vector<Ending> flow_batch(const Spectrum& spectrum,
                                                    std::span<const Couplings> starts,
                                                    const Scales& scales,
                                                    const FlowOptions& options = {}) {
    std::vector<Ending> endings(starts.size());
    const Status at_wall =
        detail::with_equations(options.model, [](auto equations) { return equations.at_wall; });
    detail::run_batch(
        {spectrum, scales, options}, starts, {{1e-5, 2e-4, false}},
        [&](std::size_t i, const detail::Arrival& lane) {
            endings[i] = lane.stopped ? Ending{at_wall, NAN, 0}
                                      : Ending{Status::reached_end, lane.leading, lane.error};
            return true;
        },
        [&](std::size_t i, const Ending& exact) { endings[i] = exact; });
    return endings;
}

}  // namespace threebody::spectral
