#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <threebody/spectral/detail/course.hpp>

namespace threebody::spectral::detail {

/// The embedded Runge-Kutta pair of Cash and Karp.
struct CashKarp {
    static constexpr std::size_t stages = 6;
    using Row = std::array<double, stages>;
    static constexpr Row nodes{0, 0.2, 0.3, 0.6, 1, 0.875};
    static constexpr std::size_t end_stage = 4;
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

/// The steps through a course, as binary trees that grow on demand. The roots come first.
class StepTree {
public:
    explicit StepTree(const Course& course) : course_(course) {
        for (const Piece& piece : course.pieces()) steps_.push_back({piece});
    }

    [[nodiscard]] std::size_t roots() const { return course_.pieces().size(); }
    [[nodiscard]] double length(std::size_t step) const {
        return steps_[step].piece.from - steps_[step].piece.to;
    }

    /// The first half of a step. The second is the next index.
    THREEBODY_APART std::size_t halves(std::size_t step) {
        if (steps_[step].halves == 0) {
            const auto [from, to, share] = steps_[step].piece;
            steps_[step].halves = steps_.size();
            steps_.push_back({{from, (from + to) / 2, share}});
            steps_.push_back({{(from + to) / 2, to, share}});
        }
        return steps_[step].halves;
    }

    /// The drives at the stages of a step.
    THREEBODY_APART const std::array<Drive, CashKarp::stages>& drives(std::size_t index) {
        Step& step = steps_[index];
        const double change = -length(index);
        for (std::size_t i = 0; !step.filled && i < CashKarp::stages; ++i)
            step.drives[i] = course_.at(step.piece, step.piece.from + CashKarp::nodes[i] * change);
        step.filled = true;
        return step.drives;
    }

private:
    struct Step {
        Piece piece;
        std::size_t halves = 0;
        bool filled = false;
        std::array<Drive, CashKarp::stages> drives{};
    };

    const Course& course_;
    std::vector<Step> steps_;
};

}  // namespace threebody::spectral::detail
