#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include <threebody/potential.hpp>

namespace test {

/// Seeded numbers that are the same with every standard library.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    double uniform(double low, double high) {
        return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
    }
    double log_uniform(double low, double high) {
        return std::exp(uniform(std::log(low), std::log(high)));
    }

private:
    std::mt19937_64 engine_;
};

/// Irregular steps, from hair-thin to wide, that attract, repel or vanish. sqrt(|U|) r is at most
/// `deepest`.
inline threebody::Potential<double> random_steps(Dice& dice, std::size_t count, double deepest) {
    std::vector<double> radii;
    std::vector<double> values;
    double r = dice.log_uniform(1e-3, 1);
    for (std::size_t i = 0; i < count; ++i) {
        r *= 1 + dice.log_uniform(1e-3, 1.5);
        const double depth = std::pow(dice.log_uniform(deepest * 1e-3, deepest) / r, 2);
        const double kind = dice.uniform(0, 1);
        radii.push_back(r);
        values.push_back(kind < 0.1 ? 0 : std::copysign(depth, 0.3 - kind));
    }
    return {radii, values};
}

}  // namespace test
