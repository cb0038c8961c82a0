#include <iostream>
#include <numbers>

#include <threebody/coupling.hpp>
#include <threebody/lc_loss.hpp>

int main() {
    const auto grid = threebody::log_grid<double>();  // 1000 radii from exp(-12) to 1
    const auto potential = threebody::sample(grid, [](double r) { return -50 / (r * r); });
    const threebody::Coupling h(potential, threebody::Channel(1), std::numbers::pi / 2);
    std::cout << "H at R* = 1e-3: " << h(1e-3) << '\n';
    if (const auto loss = threebody::lc_loss(h.log_poles())) {
        std::cout << "LCLoss: " << *loss << '\n';  // about 0: a limit cycle
    }
}
