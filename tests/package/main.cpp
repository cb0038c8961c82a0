// Two files that both include the core must link together.

#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/lc_loss.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): poles.cpp defines it
std::vector<double> poles_of_inverse_square(double strength);

int main() {
    const double period = threebody::log_period(poles_of_inverse_square(50)).value_or(0);
    // The steps of the grid shift the closed form by 0.6%.
    return std::abs(period * std::sqrt(3 * 50 / 2.0 - 4) / std::numbers::pi - 1) < 0.01 ? 0 : 1;
}
