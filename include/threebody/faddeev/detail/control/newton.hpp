#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/control/state.hpp>
#include <threebody/numerics/krylov.hpp>

// Newton's method for the levels of one grid. Close levels are solved together, as an invariant
// subspace, so that they neither merge nor trade places.

namespace threebody::faddeev::detail {

/// One step for one state of a cluster: the change d of its amplitudes, at right angles to the
/// cluster, and the multipliers c with (H - e) (state + d) = -sum_j c_j state_j. For a single
/// state, c is the decrease of its energy.
///
/// GMRES solves for both as one vector, whose part within the span of the cluster stands for c.
class NewtonStep {
public:
    /// `accuracy` is absolute.
    NewtonStep(const FaddeevEquation& equation, std::span<const State> cluster, std::size_t own,
               double accuracy)
        : depth_(equation.threshold() - cluster[own].energy), accuracy_(accuracy) {
        const Amplitudes scales = equation.scales(cluster[own].energy);
        // The cluster, and what each state adds to the scaled equation as a term c_j state_j.
        Vectors states;
        Vectors sources;
        for (const State& state : cluster) {
            states.push_back(equation.to_modes(state.coefficients, scales.cwiseInverse()));
            sources.emplace_back(
                Amplitudes(scales.cwiseProduct(scales)).cwiseProduct(states.back()));
        }
        const Matrix gram = overlap_matrix(states, states);
        const Matrix couplings = overlap_matrix(states, sources);
        const Eigensystem for_parts = eigensystem(gram);
        const Eigensystem for_multipliers = eigensystem(couplings);
        const auto index = static_cast<Index>(own);
        length_ = std::sqrt(gram(index, index));
        inverse_energy_ = couplings(index, index) / gram(index, index);
        const Amplitudes residual = equation.to_modes(
            equation.residual(cluster[own].coefficients, cluster[own].energy), scales);
        first_residual_ = residual.norm() / length_;

        std::vector<Vector> basis_multipliers;  // c for each vector of the Krylov space
        const auto apply = [&](const Amplitudes& x) {
            const Vector along = overlaps(states, x);
            const Amplitudes change = minus(x, solve_with(for_parts, along), states);
            basis_multipliers.push_back(solve_with(for_multipliers, along));
            return minus(equation.kernel(change, scales) + (x - change), basis_multipliers.back(),
                         sources);
        };
        const auto enough = [&](const Vector& coefficients, double left) {
            multipliers_ = Vector::Zero(gram.cols());
            for (Index k = 0; const Vector& of_basis : basis_multipliers)
                multipliers_ += coefficients[k++] * of_basis;
            history_.push_back(multipliers_[index]);
            return is_enough(coefficients.norm() / length_, left / length_);
        };
        const Amplitudes solution = gmres<float>(apply, -residual, krylov_limit(equation), enough);
        change_ = equation.to_nodes(
            minus(solution, solve_with(for_parts, overlaps(states, solution)), states), scales);
    }

    /// d, on the nodes.
    [[nodiscard]] const Matrix& change() const { return change_; }
    /// c.
    [[nodiscard]] const Vector& multipliers() const { return multipliers_; }
    /// The length of the state's amplitudes.
    [[nodiscard]] double length() const { return length_; }
    /// Whether this step brings the energy to its accuracy.
    [[nodiscard]] bool is_last() const { return last_; }

private:
    using Vectors = std::vector<Amplitudes>;

    static constexpr double kernel_rounding = 1e-5;  ///< relative, in single precision
    static constexpr double least_residual = 1e-13;  ///< relative, in double precision
    /// In a core, the residual is mostly in components that cancel, and the energy settles first.
    /// So a residual may be this many times too large, once the energy has stood still for some
    /// steps.
    static constexpr double residual_allowance = 1e3;
    static constexpr std::size_t still_steps = 5;
    /// The forcing term of the inexact Newton method: no step need reduce the residual below this
    /// share of what the next would start with.
    static constexpr double forcing = 0.1;

    [[nodiscard]] static Vector overlaps(const Vectors& vectors, const Amplitudes& x) {
        Vector result(std::ssize(vectors));
        for (Index j = 0; const Amplitudes& vector : vectors) result[j++] = vector.dot(x);
        return result;
    }

    [[nodiscard]] static Matrix overlap_matrix(const Vectors& left, const Vectors& right) {
        Matrix result(std::ssize(left), std::ssize(right));
        for (Index j = 0; const Amplitudes& vector : right)
            result.col(j++) = overlaps(left, vector);
        return result;
    }

    /// x minus a combination of the vectors.
    [[nodiscard]] static Amplitudes minus(Amplitudes x, const Vector& factors,
                                          const Vectors& vectors) {
        for (Index j = 0; const Amplitudes& vector : vectors)
            x -= static_cast<float>(factors[j++]) * vector;
        return x;
    }

    /// Whether GMRES may stop, at this relative size of the step and of the residual that is left.
    bool is_enough(double step, double left) {
        // A residual that moves the energy by no more than its accuracy.
        const double safe = std::max(accuracy_ * inverse_energy_, least_residual);
        const auto recent = std::ranges::minmax(
            std::span(history_).last(std::min(history_.size(), still_steps + history_.size() / 4)));
        const bool settled =
            left < safe || (left < residual_allowance * safe && history_.size() > still_steps &&
                            recent.max - recent.min < accuracy_);
        // The error of the energy that even an exact solution of the linear equation leaves.
        const double shift = multipliers_.norm();
        const double nonlinear = shift * (step + shift / depth_ + kernel_rounding);
        last_ = settled && nonlinear < accuracy_ &&
                kernel_rounding * first_residual_ < residual_allowance * safe;
        return settled || left < std::min(forcing * first_residual_,
                                          std::max(forcing * nonlinear * inverse_energy_,
                                                   kernel_rounding * first_residual_));
    }

    double depth_;  ///< below the threshold
    double accuracy_;
    double length_;
    double inverse_energy_;  ///< one over the state's mean of T + U - e
    double first_residual_;
    std::vector<double> history_;  ///< of the state's own multiplier, at each step of GMRES
    Vector multipliers_;
    Matrix change_;
    bool last_ = false;
};

/// Rotates a cluster to the eigenvectors of `depths`, the matrix of threshold - H in its span,
/// deepest first. Returns the eigenvalues.
[[nodiscard]] inline std::vector<double> diagonalize(std::span<State> cluster,
                                                     const Matrix& depths) {
    // Any basis will do for a degenerate level, but its eigenvectors may be nearly parallel.
    constexpr double nearly_parallel = 0.9;
    if (cluster.size() == 1) return {depths(0, 0)};
    std::vector<Ritz> pairs = leading_pairs(depths, cluster.size());
    std::vector<double> values;
    for (Ritz& pair : pairs) {
        for (const Ritz& earlier : std::span(pairs).first(values.size())) {
            const double cosine = earlier.coefficients.dot(pair.coefficients);
            if (std::abs(cosine) <= nearly_parallel) continue;
            pair.coefficients -= cosine * earlier.coefficients;
            pair.coefficients.normalize();
        }
        values.push_back(pair.value);
    }
    const std::vector<State> before(cluster.begin(), cluster.end());
    for (std::size_t j = 0; State & state : cluster) {
        state.coefficients.setZero();
        for (Index i = 0; const State& old : before)
            state.coefficients += pairs[j].coefficients[i++] * old.coefficients;
        ++j;
    }
    return values;
}

/// Solves for one cluster. Returns false if a level becomes unbound.
[[nodiscard]] inline bool polish_cluster(const FaddeevEquation& equation, std::span<State> cluster,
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
            depths.col(i) = step.multipliers();
            depths(i, i) += depth;
            lengths[i++] = step.length();
            changes.push_back(step.change());
            last = last && step.is_last();
        }
        if (!std::isfinite(depths.sum())) throw NotConverged("Newton's method broke down");
        // The new states are normalised, and the matrix with them.
        for (Index i = 0; State & state : cluster) {
            state.coefficients += changes[static_cast<std::size_t>(i)];
            state.coefficients /= lengths[i];
            for (Index j = 0; j < depths.cols(); ++j) depths(i, j) *= lengths[i] / lengths[j];
            ++i;
        }
        const std::vector<double> wanted = diagonalize(cluster, depths);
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

/// Brings states, ordered by energy, to this relative accuracy. Returns how many of them, from the
/// lowest, have converged: the next has become unbound, or has turned into its neighbour.
[[nodiscard]] inline std::size_t polish(const FaddeevEquation& equation, std::span<State> states,
                                        double accuracy) {
    // Levels belong to one cluster if their depths differ by less than this share.
    constexpr double close = 0.08;
    const auto depth = [&](std::size_t i) { return equation.threshold() - states[i].energy; };
    std::vector<std::size_t> ends;
    for (std::size_t i = 1; i <= states.size(); ++i) {
        if (i == states.size() || depth(i) < (1 - close) * depth(i - 1)) ends.push_back(i);
    }
    std::size_t converged = 0;
    for (const std::size_t end : ends) {
        if (!polish_cluster(equation, states.subspan(converged, end - converged), accuracy)) break;
        converged = end;
    }
    std::ranges::sort(states.first(converged), {}, &State::energy);
    for (std::size_t i = 1; i < converged; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (depth(i) > (1 - close) * depth(j) && is_same(states[i], states[j])) return i;
        }
    }
    return converged;
}

}  // namespace threebody::faddeev::detail
