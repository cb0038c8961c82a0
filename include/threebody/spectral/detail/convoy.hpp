#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/numerics/parallel.hpp>
#include <threebody/spectral/detail/step_tree.hpp>

// Trajectories on SIMD lanes. They share their steps, which are the pieces of the course halved as
// often as the worst lane needs. So all convoys meet the same scales, and the spectrum is evaluated
// only once at each.

namespace threebody::spectral::detail {

struct Effort {
    double tolerance;  ///< relative, for each step
    double shortest;   ///< a lane that needs a shorter step in ln x is given up
    bool phase_only;   ///< whether a lane may stop as soon as it cannot end symmetric
};

/// The end of one lane.
struct Arrival {
    bool certain;    ///< if not, the status or the sign of `leading` is within the error
    bool stopped;    ///< at the wall of its equations, or doomed if only the phase is wanted
    double leading;  ///< dimensionful
    double error;
};

template <class Equations>
class Convoy {
public:
    using V = Lanes<double, 3>;
    static constexpr std::size_t width = lane_count<V>;

    /// Takes up to `width` chosen trajectories to their ends.
    Convoy(StepTree& tree, Equations equations, const Effort& effort,
           std::span<const Couplings> starts, std::span<const std::size_t> chosen)
        : tree_(tree), equations_(equations), effort_(effort) {
        const auto lanes = [&](double Couplings::* member) {
            std::array<double, width> values{};
            for (std::size_t i = 0; i < width; ++i)
                values[i] = starts[chosen[std::min(i, chosen.size() - 1)]].*member;
            return load<V>(values.data());
        };
        first_u4_ = lanes(&Couplings::quartic);
        u_ = Equations::state(lanes(&Couplings::leading), first_u4_, lanes(&Couplings::sextic));
        for (std::size_t root = 0; root < tree.roots(); ++root) cross(root);
    }

    [[nodiscard]] std::array<Arrival, width> arrivals(double unit) const {
        const auto moving = unpack<double>(moving_);
        const auto stopped = unpack<double>(stopped_);
        const auto grazed = unpack<double>(grazed_);
        const auto leading = unpack<double>(u_[0]);
        const auto errors = unpack<double>(error());
        std::array<Arrival, width> result{};
        for (std::size_t i = 0; i < width; ++i) {
            const bool clear = moving[i] > 0 && grazed[i] == 0 && std::abs(leading[i]) > errors[i];
            result[i] = {clear || stopped[i] > 0, stopped[i] > 0, leading[i] * unit,
                         errors[i] * unit};
        }
        return result;
    }

private:
    using State = typename Equations::template State<V>;

    void cross(std::size_t step) {
        if (finished_) return;
        const double length = tree_.length(step);
        if ((length <= reach_ || length < effort_.shortest) && attempt(tree_.drives(step), length))
            return;
        const std::size_t first = tree_.halves(step);
        cross(first);
        cross(first + 1);
    }

    /// Generous bounds on the relative error of the couplings, and on the error of the leading one.
    [[nodiscard]] THREEBODY_INLINE V slack() const {
        return V(10.0) * (V(effort_.tolerance) + spent_);
    }
    [[nodiscard]] THREEBODY_INLINE V error() const { return slack() * extent_; }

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

        const double allowed = effort_.tolerance * effort_.tolerance;
        const V limit(allowed);
        const double worst = largest(if_less(squared, limit, squared, one) * moving_);
        if (worst == 1 && length >= effort_.shortest) {
            reach_ = 0.6 * length;
            return false;
        }
        // The error grows with the fifth power of the length.
        if (worst < allowed / 1024) reach_ = std::clamp(2.4 * length, reach_, 1.0);

        moving_ = if_less(squared, limit, moving_, zero);
        moving_ = if_less(zero, Equations::health(next, first_u4_), moving_, zero);
        extent_ =
            larger(extent_, larger(V(abs(u_[0])), if_less(zero, moving_, V(abs(next[0])), zero)));
        spent_ = spent_ + if_less(zero, moving_, V(sqrt(squared)), zero);
        THREEBODY_UNROLL
        for (std::size_t i = 0; i < u_.size(); ++i) u_[i] = if_less(zero, moving_, next[i], u_[i]);
        const V wall = Equations::wall(u_, scale);
        V beyond = if_less(wall, V(-error()), moving_, zero);
        if constexpr (Equations::at_wall == Status::singular) {
            if (effort_.phase_only) {
                const V doom = Equations::doom(u_, drives[CashKarp::end_stage], slack());
                beyond = if_less(zero, doom, moving_, beyond);
            }
        }
        // Between the ends of two steps a lane may dip a little closer to the wall.
        grazed_ = if_less(wall, V(error() + V(0.01 * scale)), one, grazed_);
        stopped_ = stopped_ + beyond;
        moving_ = moving_ - beyond;
        finished_ = largest(moving_) == 0;
        return true;
    }

    StepTree& tree_;
    Equations equations_;
    Effort effort_;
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

/// Sends the `open` trajectories through the course, and calls settle(index, arrival) for each
/// whose arrival is certain. Returns the others, and those for which it returned false.
template <class Settle>
[[nodiscard]] std::vector<std::size_t> run_convoys(const Course& course, const Effort& effort,
                                                   std::span<const Couplings> starts,
                                                   std::vector<std::size_t> open, Settle settle) {
    constexpr std::size_t width = Convoy<AroundOrigin>::width;
    const double unit = coupling_units(course.options().model.scheme, course.units()).leading;
    // A task evaluates the spectrum anew, so there are few. They consist of whole convoys, and
    // their size changes no result.
    const auto tasks = static_cast<std::size_t>(thread_count() == 1 ? 1 : 4 * thread_count());
    const std::size_t block =
        width * std::max<std::size_t>(32, block_count(open.size(), width * tasks));
    const std::size_t settled = starts.size();
    parallel_blocks(open.size(), block, [&](std::size_t begin, std::size_t end) {
        StepTree tree(course);
        for (std::size_t first = begin; first < end; first += width) {
            const auto chosen = std::span(open).subspan(first, std::min(width, end - first));
            const auto arrivals = with_equations(course.options().model, [&](auto equations) {
                return Convoy(tree, equations, effort, starts, chosen).arrivals(unit);
            });
            for (std::size_t i = 0; i < chosen.size(); ++i) {
                if (arrivals[i].certain && settle(chosen[i], arrivals[i])) chosen[i] = settled;
            }
        }
    });
    std::erase(open, settled);
    return open;
}

}  // namespace threebody::spectral::detail
