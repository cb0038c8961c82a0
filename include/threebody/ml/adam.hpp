#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/ml/network.hpp>

namespace threebody::ml {

struct AdamOptions {
    double beta1 = 0.9;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    double weight_decay = 0;  ///< added to the gradient as an L2 term, as in PyTorch's Adam
    double last_layer = 1;    ///< multiplies the rate of the last layer
    double shrinkage = 0;     ///< AdamW's decay: a step scales the parameters by 1 - rate shrinkage
};

/// Kingma and Ba's update rule for one network, which must outlive it.
template <class Real = float>
class Adam {
public:
    explicit Adam(Network<Real>& network, const AdamOptions& options = {})
        : network_(&network), options_(options) {
        numerics::require(
            options.beta1 >= 0 && options.beta1 < 1 && options.beta2 >= 0 && options.beta2 < 1 &&
                options.epsilon > 0 && options.weight_decay >= 0 && options.shrinkage >= 0,
            "Adam: the betas must lie in [0, 1), epsilon above 0 and the decay not below it");
        for (const Layer<Real>& layer : network) {
            moments_.push_back(Layer<Real>::Vector::Zero(2 * layer.parameters().size()));
        }
    }

    /// Begins a step, and returns the rule for `Pass::backward`.
    [[nodiscard]] auto step(double rate) {
        power1_ *= options_.beta1;
        power2_ *= options_.beta2;
        // The moments are plain decaying sums; their factors 1 - beta and the bias corrections
        // are folded into the rate and epsilon.
        const double root = std::sqrt((1 - options_.beta2) / (1 - power2_));
        const auto gain = static_cast<Real>(-rate * (1 - options_.beta1) / (1 - power1_) / root);
        const auto floor = static_cast<Real>(options_.epsilon / root);
        const auto keep = static_cast<Real>(1 - rate * options_.shrinkage);
        return [this, gain, floor, keep](std::size_t layer) {
            return Update{
                (*network_)[layer].parameters().data(),
                moments_[layer].data(),
                static_cast<Real>(options_.beta1),
                static_cast<Real>(options_.beta2),
                static_cast<Real>(options_.weight_decay),
                layer + 1 == moments_.size() ? gain * static_cast<Real>(options_.last_layer) : gain,
                floor,
                keep};
        };
    }

private:
    struct Update {
        Real* parameters;
        Real* moments;  ///< a run of first moments, then its second moments, and so on
        Real beta1;
        Real beta2;
        Real decay;
        Real gain;
        Real floor;
        Real keep;

        template <class V>
        THREEBODY_INLINE void operator()(Index offset, const V& slope) const {
            using numerics::load, numerics::store, numerics::mad, std::sqrt;
            Real* first = moments + 2 * offset;
            Real* second = first + numerics::lane_count<V>;
            const V value = load<V>(parameters + offset);
            // Without the tiny term, the moments of an idle weight decay into slow subnormal
            // numbers.
            const V gradient = mad(V(decay), value, slope) + V(Real(1e-18));
            const V mean = mad(V(beta1), load<V>(first), gradient);
            const V square = mad(V(beta2), load<V>(second), V(gradient * gradient));
            store(first, mean);
            store(second, square);
            store(parameters + offset,
                  mad(V(gain), V(mean / (sqrt(square) + V(floor))), V(V(keep) * value)));
        }
    };

    Network<Real>* network_;
    AdamOptions options_;
    std::vector<typename Layer<Real>::Vector> moments_;
    double power1_ = 1;
    double power2_ = 1;
};

}  // namespace threebody::ml
