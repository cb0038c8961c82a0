// The converged energy of three bosons, extrapolated from oscillator bases up to Nmax 14.

#include <cmath>
#include <iostream>
#include <vector>

#include <threebody/extrapolate/extrapolation.hpp>
#include <threebody/faddeev/oscillator.hpp>

int main() {
    using namespace threebody::extrapolate;
    using threebody::faddeev::oscillator_levels;

    // In MeV and fm. A table from any no-core shell model code would do as well.
    const auto force = [](double r) { return -51.5 * std::exp(-r * r / 2.56); };
    const double hbar2_over_m = 41.47;
    const std::vector<double> frequencies{10, 13, 16, 19, 22, 25, 28, 35, 42, 50, 60, 70, 80};
    std::vector<Point> points;
    for (const auto& level :
         oscillator_levels(force, hbar2_over_m, frequencies, {.nmax = 14, .least_nmax = 2}))
        points.push_back({level.nmax, level.hbar_omega, level.energy});
    const BasisTable table(points, Observable::energy);

    // The reduced training takes seconds. For real work leave it out, and allow a few minutes.
    const Extrapolation found = extrapolate_table(
        table, {.nucleus = Nucleus{1, 2}, .training = TrainingOptions::reduced()});

    std::cout << "lowest in the table: " << table.lowest() << '\n';
    for (const Method method : all_methods) {
        const MethodResult& result = found[method];
        std::cout << name_of(method) << ": " << result.failure;
        if (result.estimate) std::cout << result.estimate->value;
        if (result.estimate && result.estimate->interval) {
            const auto [lower, upper] = *result.estimate->interval;
            std::cout << ", with 68% from " << lower << " to " << upper;
        }
        std::cout << '\n';
    }
    std::cout << "exact: "
              << oscillator_levels(force, hbar2_over_m, {20}, {.nmax = 80}).back().energy << '\n';
}
