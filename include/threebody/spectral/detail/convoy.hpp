#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/spectral/detail/course.hpp>

// Trajectories on SIMD lanes. They share their steps, which are the pieces of the course halved as
// often as the worst lane needs. So all convoys meet the same scales, and the spectrum is evaluated
// only once at each.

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
    static constexpr Row errors{
        weights[0] - 2825. / 27648,  0,             weights[2] - 18575. / 48384,
        weights[3] - 13525. / 55296, -277. / 14336, weights[5] - 0.25};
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

template <class Equations>
class Convoy {
public:
    using V = Lanes<double, 3>;
    static constexpr std::size_t width = lane_count<V>;

    /// The end of one lane, in the units of the start.
    struct Arrival {
        bool certain;  ///< if not, the status or the sign of `leading` is within the error
        bool stopped;  ///< at the wall of its equations
        double leading;
        double error;
    };

    /// Takes up to `width` trajectories to their ends.
    Convoy(StepTree& tree, Equations equations, std::span<const Couplings> starts)
        : tree_(tree), equations_(equations) {
        const auto lanes = [&](double Couplings::* member) {
            std::array<double, width> values{};
            for (std::size_t i = 0; i < width; ++i)
                values[i] = starts[std::min(i, starts.size() - 1)].*member;
            return load<V>(values.data());
        };
        first_u4_ = lanes(&Couplings::quartic);
        u_ = Equations::state(lanes(&Couplings::leading), first_u4_, lanes(&Couplings::sextic));
        for (std::size_t root = 0; root < tree.roots(); ++root) cross(root);
    }

    [[nodiscard]] std::array<Arrival, width> arrivals() const {
        const auto moving = unpack<double>(moving_);
        const auto stopped = unpack<double>(stopped_);
        const auto grazed = unpack<double>(grazed_);
        const auto leading = unpack<double>(u_[0]);
        const auto errors = unpack<double>(error());
        std::array<Arrival, width> result{};
        for (std::size_t i = 0; i < width; ++i) {
            const bool clear = moving[i] > 0 && grazed[i] == 0 && std::abs(leading[i]) > errors[i];
            result[i] = {clear || stopped[i] > 0, stopped[i] > 0, leading[i], errors[i]};
        }
        return result;
    }

private:
    using State = typename Equations::template State<V>;
    static constexpr double tolerance = 1e-5;
    static constexpr double shortest = 2e-4;  ///< a lane that needs a shorter step is given up

    void cross(std::size_t step) {
        if (finished_) return;
        const double length = tree_.length(step);
        if ((length <= reach_ || length < shortest) && attempt(tree_.drives(step), length)) return;
        const std::size_t first = tree_.halves(step);
        cross(first);
        cross(first + 1);
    }

    /// A generous bound on the error of the leading coupling.
    [[nodiscard]] THREEBODY_INLINE V error() const {
        return V(10.0) * (V(tolerance) + spent_) * extent_;
    }

    THREEBODY_KERNEL bool attempt(const std::array<Drive, CashKarp::stages>& drives,
                                  double length) {
        using std::abs, std::sqrt;
        const V zero(0.0);
        const V one(1.0);
        std::array<State, CashKarp::stages> rates;
        const auto combine = [&](State sum, const CashKarp::Row& row) THREEBODY_INLINE_LAMBDA {
            THREEBODY_UNROLL
            for (std::size_t j = 0; j < CashKarp::stages; ++j) {
                if (row[j] == 0) continue;
                THREEBODY_UNROLL
                for (std::size_t i = 0; i < sum.size(); ++i)
                    sum[i] = mad(V(-length * row[j]), rates[j][i], sum[i]);
            }
            return sum;
        };
        THREEBODY_UNROLL
        for (std::size_t j = 0; j < CashKarp::stages; ++j)
            rates[j] = equations_.rate(combine(u_, CashKarp::matrix[j]), drives[j]);
        const State next = combine(u_, CashKarp::weights);
        State nothing;
        nothing.fill(zero);
        const double scale = drives[CashKarp::end_stage].scale;
        const V squared = squared_error(u_, next, combine(nothing, CashKarp::errors), scale);

        const V limit(tolerance * tolerance);
        const double worst = largest(if_less(squared, limit, squared, one) * moving_);
        if (worst == 1 && length >= shortest) {
            reach_ = 0.6 * length;
            return false;
        }
        // The error grows with the fifth power of the length.
        if (worst < tolerance * tolerance / 1024) reach_ = std::clamp(2.4 * length, reach_, 1.0);

        moving_ = if_less(squared, limit, moving_, zero);
        moving_ = if_less(zero, Equations::health(next, first_u4_), moving_, zero);
        extent_ = larger(extent_, larger(V(abs(u_[0])), if_less(zero, moving_, V(abs(next[0])), zero)));
        spent_ = spent_ + if_less(zero, moving_, V(sqrt(squared)), zero);
        THREEBODY_UNROLL
        for (std::size_t i = 0; i < u_.size(); ++i) u_[i] = if_less(zero, moving_, next[i], u_[i]);
        const V wall = Equations::wall(u_, scale);
        const V beyond = if_less(wall, V(-error()), moving_, zero);
        // Between the ends of two steps a lane may dip a little closer to the wall.
        grazed_ = if_less(wall, V(error() + V(0.01 * scale)), one, grazed_);
        stopped_ = stopped_ + beyond;
        moving_ = moving_ - beyond;
        finished_ = largest(moving_) == 0;
        return true;
    }

    StepTree& tree_;
    Equations equations_;
    State u_;
    V first_u4_;
    V moving_{1.0};  ///< this and the next two are 1 or 0 in each lane
    V stopped_{0.0};
    V grazed_{0.0};
    V extent_{0.0};  ///< the largest size that the leading coupling has had
    V spent_{0.0};   ///< the sum of the steps' relative errors
    double reach_ = 0.5;
    bool finished_ = false;
};

}  // namespace threebody::spectral::detail
