#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/detail/parallel.hpp>
#include <threebody/spectral/detail/convoy.hpp>
#include <threebody/spectral/flow.hpp>

namespace threebody::spectral {

struct Ending {
    Status status;
    double leading;  ///< the dimensionful u2 or kappa if the end was reached, otherwise NaN
    double error;    ///< a generous estimate for `leading`; 0 if it is as exact as from `flow`
};

/// Whether a trajectory ends with its minimum at M = 0.
[[nodiscard]] inline bool is_symmetric(Scheme scheme, const Ending& ending) {
    return scheme == Scheme::symmetric ? ending.leading > 0 : ending.status == Status::restored;
}

[[nodiscard]] inline Ending ending(const Trajectory& trajectory) {
    const bool arrived = trajectory.status == Status::reached_end;
    return {trajectory.status, arrived ? trajectory.points.back().couplings.leading : NAN, 0};
}

namespace detail {

template <class Equations>
void run_convoys(const Course& course, Equations equations, std::span<const Couplings> starts,
                 std::span<Ending> endings) {
    constexpr std::size_t width = Convoy<Equations>::width;
    const double unit = coupling_units(course.options().model.scheme, course.units()).leading;
    // A task evaluates the spectrum anew, so there are few. They consist of whole convoys, and
    // their size changes no result.
    const auto tasks = static_cast<std::size_t>(thread_count() == 1 ? 1 : 4 * thread_count());
    const std::size_t block = width * std::max<std::size_t>(
                                          32, block_count(starts.size(), width * tasks));
    parallel_blocks(starts.size(), block, [&](std::size_t begin, std::size_t end) {
        StepTree tree(course);
        for (std::size_t first = begin; first < end; first += width) {
            const auto group = starts.subspan(first, std::min(width, end - first));
            const auto arrivals = Convoy(tree, equations, group).arrivals();
            for (std::size_t i = 0; i < group.size(); ++i) {
                const auto [certain, stopped, leading, error] = arrivals[i];
                if (!certain) {
                    endings[first + i] = ending(trace(course, group[i]));
                } else if (stopped) {
                    endings[first + i] = {Equations::at_wall, NAN, 0};
                } else {
                    endings[first + i] = {Status::reached_end, leading * unit, error * unit};
                }
            }
        }
    });
}

}  // namespace detail

/// How many trajectories end, on SIMD lanes and threads. The lanes work to about five digits; a
/// trajectory whose status or phase that leaves in doubt is repeated by `flow`.
[[nodiscard]] inline std::vector<Ending> flow_batch(const Spectrum& spectrum,
                                                    std::span<const Couplings> starts,
                                                    const Scales& scales,
                                                    const FlowOptions& options = {}) {
    const detail::Course course(spectrum, scales, options);
    for (const Couplings& start : starts) course.check(start);
    std::vector<Ending> endings(starts.size(), {Status::undefined, NAN, 0});
    if (!course.is_defined()) return endings;
    detail::with_equations(options.model, [&](auto equations) {
        detail::run_convoys(course, equations, starts, endings);
    });
    return endings;
}

}  // namespace threebody::spectral
