#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <threebody/extrapolate/detail/isu_network.hpp>
#include <threebody/extrapolate/detail/lane_algebra.hpp>

namespace threebody::extrapolate::detail {

/// Levenberg-Marquardt with Bayesian regularisation, with another network on each SIMD lane. It
/// minimises |errors|^2 + decay |weights|^2. A lane's bits do not depend on the other lanes.
class IsuLanes {
public:
    using V = Lanes<double, 1>;
    static constexpr std::size_t lanes = lane_count<V>;
    static constexpr int epochs_per_round = 4;

    explicit IsuLanes(std::size_t samples)
        : samples_(samples, {V(0.0), V(0.0), V(0.0)}),
          fits_(samples),
          trial_fits_(samples),
          jacobian_(samples) {
        weights_.fill(V(1.0));
    }

    /// Puts a new network, with its own training samples, on a lane.
    void start(std::size_t lane, const Weights<double>& weights,
               std::span<const Sample<double>> samples) {
        const auto set = [lane](V& all, double value) {
            auto values = unpack<double>(all);
            values[lane] = value;
            all = load<V>(values.data());
        };
        for (std::size_t i = 0; i < weight_count; ++i) set(weights_[i], weights[i]);
        for (std::size_t p = 0; p < samples_.size(); ++p) {
            set(samples_[p].x, samples[p].x);
            set(samples_[p].y, samples[p].y);
            set(samples_[p].target, samples[p].target);
        }
        set(decay_, initial_decay);
        set(damping_, initial_damping);
        restarted_ = true;
    }

    [[nodiscard]] Weights<double> weights(std::size_t lane) const {
        Weights<double> result{};
        for (std::size_t i = 0; i < weight_count; ++i)
            result[i] = unpack<double>(weights_[i])[lane];
        return result;
    }

    /// Takes some steps and then re-estimates the decay. Returns, for each lane, the relative
    /// fall of the cost or a tenth of the relative change of the decay, whichever is larger.
    [[nodiscard]] std::array<double, lanes> round() {
        using std::abs;
        if (std::exchange(restarted_, false)) {
            misfit_ = evaluate(weights_, fits_);
            linearise();
        }
        const V before = cost(misfit_, weights_);
        for (int epoch = 0; epoch < epochs_per_round; ++epoch) step();
        const V fall = V(1.0) - cost(misfit_, weights_) / before;
        const V decay = most_probable_decay();
        const V change = abs(decay / decay_ - V(1.0));
        decay_ = decay;
        return unpack<double>(larger(fall, V(V(0.1) * change)));
    }

private:
    static constexpr double initial_decay = 0.01;
    static constexpr double least_decay = 1e-11;  ///< below it the matrix is singular in double
    static constexpr double most_decay = 1e6;
    static constexpr double initial_damping = 0.005;
    static constexpr double least_damping = 1e-14;
    static constexpr double most_damping = 1e10;
    static constexpr double damping_after_success = 0.2;  ///< a factor
    static constexpr double damping_after_refusal = 10;   ///< likewise

    /// The network at one sample.
    struct Fit {
        Hidden<V> hidden;
        V error;
    };

    [[nodiscard]] static V square(const Weights<V>& w) {
        V sum(0.0);
        for (const V& weight : w) sum = mad(weight, weight, sum);
        return sum;
    }

    [[nodiscard]] V cost(const V& misfit, const Weights<V>& w) const {
        return mad(decay_, square(w), misfit);
    }

    /// The sum of the squared errors.
    THREEBODY_KERNEL V evaluate(const Weights<V>& w, std::vector<Fit>& fits) const {
        V sum(0.0);
        for (std::size_t p = 0; p < fits.size(); ++p) {
            const auto& [x, y, target] = samples_[p];
            fits[p].error = network_output(w, x, y, fits[p].hidden) - target;
            sum = mad(fits[p].error, fits[p].error, sum);
        }
        return sum;
    }

    /// Computes the Jacobian J of the outputs by the weights, and J^T J.
    THREEBODY_KERNEL void linearise() {
        for (std::size_t p = 0; p < fits_.size(); ++p) {
            Weights<V>& row = jacobian_[p];
            for (std::size_t i = 0; i < hidden_units; ++i) {
                const V h = row[4 * i + 3] = fits_[p].hidden[i];
                const V slope = row[4 * i + 2] = weights_[4 * i + 3] * (V(1.0) - h * h);
                row[4 * i] = slope * samples_[p].x;
                row[4 * i + 1] = slope * samples_[p].y;
            }
            row.back() = V(1.0);
        }
        gram<V, weight_count>(jacobian_, normal_matrix_);
    }

    /// Subtracts J^T residuals from `sum`.
    template <class Residual>
    THREEBODY_KERNEL void subtract_gradient(Weights<V>& sum, Residual residual) const {
        for (std::size_t p = 0; p < fits_.size(); ++p) {
            const V factor = -residual(p);
            for (std::size_t i = 0; i < weight_count; ++i)
                sum[i] = mad(jacobian_[p][i], factor, sum[i]);
        }
    }

    /// Half the second derivative of one output along a move.
    [[nodiscard]] V second_derivative(std::size_t p, const Weights<V>& move) const {
        V sum(0.0);
        for (std::size_t i = 0; i < hidden_units; ++i) {
            const V h = fits_[p].hidden[i];
            const V dz = unit_input(move, i, samples_[p].x, samples_[p].y);
            sum = mad((V(1.0) - h * h) * dz, move[4 * i + 3] - weights_[4 * i + 3] * h * dz, sum);
        }
        return sum;
    }

    /// One trial step, which each lane takes or refuses. Its second-order part, the geodesic
    /// acceleration, follows narrow curved valleys of the cost, in which plain steps stay short.
    void step() {
        cholesky_.factor(normal_matrix_, decay_ + damping_);
        Weights<V> move;
        Weights<V> trial;
        for (std::size_t i = 0; i < weight_count; ++i) {
            move[i] = -(decay_ * weights_[i]);
            trial[i] = V(0.0);
        }
        subtract_gradient(move, [&](std::size_t p) { return fits_[p].error; });
        cholesky_.solve(move);
        subtract_gradient(trial, [&](std::size_t p) { return second_derivative(p, move); });
        cholesky_.solve(trial);
        for (std::size_t i = 0; i < weight_count; ++i) trial[i] = weights_[i] + move[i] + trial[i];

        const V misfit = evaluate(trial, trial_fits_);
        const V tried = cost(misfit, trial);
        const V now = cost(misfit_, weights_);
        const auto take = [&](V& kept, const V& offered) {
            kept = if_less(tried, now, offered, kept);
        };
        take(misfit_, misfit);
        for (std::size_t i = 0; i < weight_count; ++i) take(weights_[i], trial[i]);
        for (std::size_t p = 0; p < fits_.size(); ++p) {
            take(fits_[p].error, trial_fits_[p].error);
            for (std::size_t i = 0; i < hidden_units; ++i)
                take(fits_[p].hidden[i], trial_fits_[p].hidden[i]);
        }
        // A damping far below the decay has no effect, so a refusal raises it to at least a tenth
        // of the decay.
        damping_ = if_less(tried, now, V(damping_ * V(damping_after_success)),
                           V(mad(decay_, V(0.01), damping_) * V(damping_after_refusal)));
        damping_ = smaller(larger(damping_, V(least_damping)), V(most_damping));
        linearise();
    }

    /// MacKay's estimate, from the number of weights that the data determine.
    [[nodiscard]] V most_probable_decay() {
        cholesky_.factor(normal_matrix_, decay_);
        const V determined =
            larger(V(V(double{weight_count}) - decay_ * cholesky_.inverse_trace()), V(1.0));
        const V free = larger(V(V(static_cast<double>(samples_.size())) - determined), V(1.0));
        const V decay = determined * misfit_ / (free * square(weights_));
        // Written so that NaN becomes the least decay.
        return if_less(V(least_decay), decay, smaller(decay, V(most_decay)), V(least_decay));
    }

    Weights<V> weights_;
    V decay_{1.0};
    V damping_{1.0};
    V misfit_{0.0};
    LaneMatrix<V, weight_count> normal_matrix_;
    LaneCholesky<V, weight_count> cholesky_;
    std::vector<Sample<V>> samples_;
    std::vector<Fit> fits_;
    std::vector<Fit> trial_fits_;
    std::vector<Weights<V>> jacobian_;
    bool restarted_ = true;  ///< whether a lane has a new network, which `fits_` does not show yet
};

}  // namespace threebody::extrapolate::detail
