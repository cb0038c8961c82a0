#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <threebody/numerics/parallel.hpp>
#include <threebody/spectral/detail/lane_integrator.hpp>
#include <threebody/spectral/detail/trajectory_integrator.hpp>

namespace threebody::spectral::detail {

/// Many trajectories of one flow: first in passes on SIMD lanes, then one by one for those that are
/// left in doubt. It reports the share that is settled, and refers to all of its arguments.
class BatchIntegrator {
public:
    BatchIntegrator(const FlowProblem& problem, std::span<const Couplings> starts,
                    const Progress& progress)
        : problem_(problem), starts_(starts), progress_(progress), open_(starts.size()) {
        for (const Couplings& start : starts) problem.check(start);
        std::iota(open_.begin(), open_.end(), 0);
    }

    /// Integrates the open trajectories on lanes, and calls settle(index, result) for each result
    /// that is certain. The others stay open, as do those for which it returns false.
    template <class Settle>
    void run_on_lanes(const LaneOptions& options, Settle settle) {
        if (!problem_.is_defined()) return;
        const Model& model = problem_.options().model;
        const double unit = coupling_units(model.scheme, problem_.units()).leading;
        const std::size_t closed = starts_.size();  // replaces an index that is settled
        const auto task = [&](std::size_t begin, std::size_t end) {
            StepTree tree(problem_);
            std::size_t settled = 0;
            for (std::size_t first = begin; first < end; first += width) {
                const auto chosen = std::span(open_).subspan(first, std::min(width, end - first));
                const auto results = with_equations(model, [&](auto equations) {
                    return LaneIntegrator(tree, equations, options, starts_, chosen).results(unit);
                });
                for (std::size_t i = 0; i < chosen.size(); ++i) {
                    if (!results[i].certain || !settle(chosen[i], results[i])) continue;
                    chosen[i] = closed;
                    ++settled;
                }
            }
            settled_ += settled;
        };
        parallel_blocks(open_.size(), task_size(), task, report_settled());
        std::erase(open_, closed);
    }

    /// Calls settle(index, ending) with the ending that `flow` gives to each open trajectory.
    template <class Settle>
    void finish(Settle settle) {
        const auto task = [&](std::size_t i) {
            settle(open_[i], ending(integrate_one(problem_, starts_[open_[i]])));
            ++settled_;
        };
        parallel_for(open_.size(), task, report_settled());
    }

private:
    static constexpr std::size_t width = LaneIntegrator<AroundOrigin>::width;

    /// Each task evaluates the spectrum anew, so tasks are as long as sharing them and reporting
    /// between them allow. They hold whole sets of lanes, so their size changes no result.
    [[nodiscard]] std::size_t task_size() const {
        constexpr std::size_t least_sets = 32;
        constexpr std::size_t most_sets = 1024;
        const auto tasks = static_cast<std::size_t>(thread_count() == 1 ? 1 : 4 * thread_count());
        return width * std::clamp(block_count(open_.size(), width * tasks), least_sets, most_sets);
    }

    [[nodiscard]] Progress report_settled() const {
        return [this](double /*share*/) {
            report(progress_, starts_.empty() ? 1
                                              : static_cast<double>(settled_) /
                                                    static_cast<double>(starts_.size()));
        };
    }

    const FlowProblem& problem_;
    std::span<const Couplings> starts_;
    const Progress& progress_;
    std::vector<std::size_t> open_;  ///< the indices that are not settled
    std::atomic<std::size_t> settled_ = 0;
};

}  // namespace threebody::spectral::detail
