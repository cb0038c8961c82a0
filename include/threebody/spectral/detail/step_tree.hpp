#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <threebody/spectral/detail/flow_problem.hpp>

namespace threebody::spectral::detail {

/// The embedded Runge-Kutta pair of Cash and Karp.
struct CashKarp {
    static constexpr std::size_t stages = 6;
    using Row = std::array<double, stages>;
    static constexpr Row nodes{0, 0.2, 0.3, 0.6, 1, 0.875};
    static constexpr std::size_t end_stage = 4;  ///< the one whose node is 1
    static constexpr std::array<Row, stages> matrix{
        {{},
         {0.2},
         {3. / 40, 9. / 40},
         {0.3, -0.9, 1.2},
         {-11. / 54, 2.5, -70. / 27, 35. / 27},
         {1631. / 55296, 175. / 512, 575. / 13824, 44275. / 110592, 253. / 4096}}};
    static constexpr Row weights{37. / 378, 0, 250. / 621, 125. / 594, 0, 512. / 1771};
    static constexpr Row errors{weights[0] - 2825. / 27648,
                                0,
                                weights[2] - 18575. / 48384,
                                weights[3] - 13525. / 55296,
                                -277. / 14336,
                                weights[5] - 0.25};
};

/// The steps that halving the intervals of a flow can give, as binary trees that grow on demand.
/// Each step keeps its coefficients, so the spectrum is evaluated once for all trajectories. The
/// roots, which are the intervals, have the first indices.
class StepTree {
public:
    explicit StepTree(const FlowProblem& problem) : problem_(problem) {
        for (const Interval& interval : problem.intervals()) steps_.push_back({interval});
    }

    [[nodiscard]] std::size_t roots() const { return problem_.intervals().size(); }
    [[nodiscard]] double length(std::size_t step) const {
        return steps_[step].interval.from - steps_[step].interval.to;
    }

    /// The first half of a step. The second is the next index.
    THREEBODY_APART std::size_t halves(std::size_t step) {
        if (steps_[step].halves == 0) {
            const auto [from, to, share] = steps_[step].interval;
            steps_[step].halves = steps_.size();
            steps_.push_back({{from, (from + to) / 2, share}});
            steps_.push_back({{(from + to) / 2, to, share}});
        }
        return steps_[step].halves;
    }

    /// The coefficients at the stages of a step.
    THREEBODY_APART const std::array<Coefficients, CashKarp::stages>& coefficients(
        std::size_t index) {
        Step& step = steps_[index];
        const double change = -length(index);
        for (std::size_t i = 0; !step.filled && i < CashKarp::stages; ++i)
            step.coefficients[i] =
                problem_.at(step.interval, step.interval.from + CashKarp::nodes[i] * change);
        step.filled = true;
        return step.coefficients;
    }

private:
    struct Step {
        Interval interval;
        std::size_t halves = 0;
        bool filled = false;
        std::array<Coefficients, CashKarp::stages> coefficients{};
    };

    const FlowProblem& problem_;
    std::vector<Step> steps_;
};

}  // namespace threebody::spectral::detail
