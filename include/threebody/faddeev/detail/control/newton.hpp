#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/LU>

#include <threebody/faddeev/detail/control/state.hpp>

// Newton's method for the levels of one plane. Close levels are solved together, as an invariant
// subspace, so that they neither merge nor trade places.

namespace threebody::faddeev::detail {

/// One step for one state of a cluster: the change d of its amplitudes, at right angles to the
/// cluster, and the numbers c with (H - e) (state + d) = -sum_j c_j state_j.
class NewtonStep {
public:
    /// `accuracy` is absolute.
    NewtonStep(const Equation& equation, std::span<const State> cluster, std::size_t own,
               double accuracy)
        : depth_(equation.threshold() - cluster[own].energy),
          accuracy_(accuracy),
          scales_(equation.scales(cluster[own].energy)),
          states_(equation.plane().size(), std::ssize(cluster)) {
        for (Index j = 0; const State& state : cluster)
            states_.col(j++) = equation.to_modes(state.coefficients, scales_.cwiseInverse());
        // The part of the unknown along the cluster stands for c, whose effect on the equation is
        // `pushes`. For one state, their overlap is the inverse of the mean of d - e.
        const RoughMatrix pushes = scales_.cwiseAbs2().reshaped().asDiagonal() * states_;
        const Matrix gram = states_.transpose().lazyProduct(states_).cast<double>();
        const Matrix overlaps = states_.transpose().lazyProduct(pushes).cast<double>();
        const Eigen::PartialPivLU<Matrix> to_parts(gram);
        const Eigen::PartialPivLU<Matrix> to_falls(overlaps);
        const auto index = static_cast<Index>(own);
        length_ = std::sqrt(gram(index, index));
        overlap_ = overlaps(index, index) / gram(index, index);
        const Amplitudes residual = equation.to_modes(
            equation.residual(cluster[own].coefficients, cluster[own].energy), scales_);
        start_ = residual.norm() / length_;

        const auto products = [&](const Amplitudes& x) {
            return Vector(states_.transpose().lazyProduct(x).cast<double>());
        };
        const auto across = [&](const Amplitudes& x, const Vector& along) {
            return Amplitudes(x - states_ * Vector(to_parts.solve(along)).cast<float>());
        };
        std::vector<Vector> falls;  // c for each vector of the Krylov space
        const Amplitudes solution = solve_fixed_point<float>(
            [&](const Amplitudes& x) {
                const Vector along = products(x);
                const Amplitudes change = across(x, along);
                const Vector& fall = falls.emplace_back(to_falls.solve(along));
                return Amplitudes(equation.kernel(change, scales_) + (x - change) -
                                  pushes * fall.cast<float>());
            },
            -residual, krylov_limit(equation),
            [&](const Vector& coefficients, double left) {
                falls_ = Vector::Zero(states_.cols());
                for (Index k = 0; const Vector& fall : falls) falls_ += coefficients[k++] * fall;
                history_.push_back(falls_[index]);
                return is_enough(coefficients.norm() / length_, left / length_);
            });
        change_ = equation.to_nodes(across(solution, products(solution)), scales_);
    }

    /// d, on the nodes.
    [[nodiscard]] const Matrix& change() const { return change_; }
    /// c. For one state it is the fall of the energy.
    [[nodiscard]] const Vector& falls() const { return falls_; }
    /// Of the state's amplitudes.
    [[nodiscard]] double length() const { return length_; }
    /// Whether this step brings the energy to its accuracy.
    [[nodiscard]] bool is_last() const { return last_; }

private:
    static constexpr double kernel_rounding = 1e-5;
    static constexpr double least_residual = 1e-13;
    /// In a core, the residual is mostly in components that cancel, and the energy settles first.
    /// It is trusted with so many times the safe residual, once it has stood still for some steps.
    static constexpr double lenience = 1e3;
    static constexpr std::size_t still_steps = 5;
    /// No step need reduce the residual below this share of what the next would start with.
    static constexpr double forcing = 0.1;

    /// Whether GMRES may stop, at this size of the step and of the residual that is left.
    bool is_enough(double step, double left) {
        const double safe = std::max(accuracy_ * overlap_, least_residual);
        const auto recent = std::ranges::minmax(
            std::span(history_).last(std::min(history_.size(), still_steps + history_.size() / 4)));
        const bool settled =
            left < safe || (left < lenience * safe && history_.size() > still_steps &&
                            recent.max - recent.min < accuracy_);
        const double fall = falls_.norm();
        const double nonlinear = fall * (step + fall / depth_ + kernel_rounding);
        last_ = settled && nonlinear < accuracy_ && kernel_rounding * start_ < lenience * safe;
        return settled || left < std::min(forcing * start_, std::max(forcing * nonlinear * overlap_,
                                                                     kernel_rounding * start_));
    }

    double depth_;
    double accuracy_;
    RoughMatrix scales_;
    RoughMatrix states_;  ///< the amplitudes of the cluster
    double length_;
    double overlap_;
    double start_;  ///< the first residual
    std::vector<double> history_;
    Vector falls_;
    Matrix change_;
    bool last_ = false;
};

/// Turns a cluster into the eigenvectors of the matrix of depths that it has, deepest first, and
/// returns the eigenvalues.
[[nodiscard]] inline std::vector<double> diagonalize(std::span<State> cluster,
                                                     const Matrix& depths) {
    if (cluster.size() == 1) return {depths(0, 0)};
    Matrix padded = Matrix::Zero(depths.rows() + 1, depths.cols());
    padded.topRows(depths.rows()) = depths;
    const std::vector<Ritz> pairs = leading_pairs(padded, cluster.size());
    std::vector<double> values;
    Matrix turn(depths.rows(), depths.cols());
    for (const Ritz& pair : pairs) {
        // Any basis will do for a degenerate level, but its eigenvectors may be nearly parallel.
        constexpr double nearly_parallel = 0.9;
        const auto j = std::ssize(values);
        turn.col(j) = pair.coefficients;
        for (Index i = 0; i < j; ++i) {
            const double cosine = turn.col(i).dot(turn.col(j));
            if (std::abs(cosine) > nearly_parallel)
                turn.col(j) = (turn.col(j) - cosine * turn.col(i)).normalized();
        }
        values.push_back(pair.value);
    }
    const std::vector<State> before(cluster.begin(), cluster.end());
    for (Index j = 0; State & state : cluster) {
        state.coefficients.setZero();
        for (Index i = 0; const State& old : before)
            state.coefficients += turn(i++, j) * old.coefficients;
        ++j;
    }
    return values;
}

/// Solves for one cluster. Returns false if a level leaves through the threshold.
[[nodiscard]] inline bool polish_cluster(const Equation& equation, std::span<State> cluster,
                                         double accuracy) {
    constexpr int max_steps = 20;
    // The box follows from the depth, so that needs a few digits however small it is.
    constexpr double depth_accuracy = 0.02;
    // A step towards the threshold is taken in the logarithm of the depth, by at most this.
    constexpr double longest_rise = 3;
    const double threshold = equation.threshold();
    for (State& state : cluster)
        state.energy = std::min(state.energy, threshold - least_depth(equation));
    for (int iteration = 0; iteration < max_steps; ++iteration) {
        Matrix depths(std::ssize(cluster), std::ssize(cluster));
        std::vector<Matrix> changes;
        Vector lengths(depths.cols());
        bool last = true;
        for (Index i = 0; const State& state : cluster) {
            const double depth = threshold - state.energy;
            const NewtonStep step(equation, cluster, changes.size(),
                                  std::min(-accuracy * state.energy, depth_accuracy * depth));
            depths.col(i) = step.falls();
            depths(i, i) += depth;
            lengths[i++] = step.length();
            changes.push_back(step.change());
            last = last && step.is_last();
        }
        if (!depths.allFinite()) throw NotConverged("Newton's method broke down");
        for (std::size_t i = 0; i < cluster.size(); ++i)
            cluster[i].coefficients =
                (cluster[i].coefficients + changes[i]) / lengths[static_cast<Index>(i)];
        const std::vector<double> wanted = diagonalize(
            cluster, lengths.asDiagonal() * depths * lengths.cwiseInverse().asDiagonal());
        for (std::size_t i = 0; i < cluster.size(); ++i) {
            const double half = (threshold - cluster[i].energy) / 2;
            const double depth =
                wanted[i] > half ? wanted[i]
                                 : half * std::exp(std::max(-longest_rise, wanted[i] / half - 1));
            if (depth < least_depth(equation)) return false;
            cluster[i].energy = threshold - depth;
        }
        if (last) return true;
    }
    throw NotConverged("Newton's method did not settle");
}

/// Brings states, ordered by energy, to this relative accuracy. Returns how many of them held: from
/// there on, one has left through the threshold or become its neighbour.
[[nodiscard]] inline std::size_t polish(const Equation& equation, std::span<State> states,
                                        double accuracy) {
    // Levels belong to one cluster if their depths differ by less.
    constexpr double close = 0.08;
    const auto depth = [&](std::size_t i) { return equation.threshold() - states[i].energy; };
    std::vector<std::size_t> ends;
    for (std::size_t i = 1; i <= states.size(); ++i) {
        if (i == states.size() || depth(i) < (1 - close) * depth(i - 1)) ends.push_back(i);
    }
    std::size_t held = 0;
    for (const std::size_t end : ends) {
        if (!polish_cluster(equation, states.subspan(held, end - held), accuracy)) break;
        held = end;
    }
    std::ranges::stable_sort(states.first(held), {}, &State::energy);
    for (std::size_t i = 1; i < held; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (depth(i) > (1 - close) * depth(j) && is_same(states[i], states[j])) return i;
        }
    }
    return held;
}

}  // namespace threebody::faddeev::detail
