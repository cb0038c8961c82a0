#include <numbers>
#include <vector>

#include <threebody/coupling.hpp>

std::vector<double> poles_of_inverse_square(double strength) {
    const auto potential = threebody::sample(threebody::log_grid<double>(),
                                             [=](double r) { return -strength / (r * r); });
    return threebody::Coupling(potential, threebody::Channel(1), std::numbers::pi / 2).log_poles();
}
