// The lowest trimer of Volkov's force.

#include <cmath>

#include <threebody/faddeev/trimer.hpp>

int main() {
    const auto volkov = [](double r) {
        return 144.86 * std::exp(-r * r / (0.82 * 0.82)) - 83.34 * std::exp(-r * r / (1.6 * 1.6));
    };
    const auto found = threebody::faddeev::trimers({.v = volkov, .hbar2_over_m = 41.47},
                                                   {.tolerance = 1e-3, .states = 1});
    return found.converged() && std::abs(found.levels.at(0).energy / -8.464886 - 1) < 1e-3 ? 0 : 1;
}
