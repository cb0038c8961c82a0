#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/trimer.hpp>

#include "suite.hpp"

namespace bench {

namespace {

namespace faddeev = threebody::faddeev;

Timing solving(const std::string& name, const faddeev::PairPotential& potential,
               const faddeev::TrimerOptions& options) {
    return {name, [=]() -> Job {
                return [=] {
                    if (!faddeev::trimers(potential, options).converged())
                        throw std::runtime_error(name + " failed");
                };
            }};
}

/// With S-waves alone, at the tolerance that makes us as accurate as the peer's hand-made grid.
void add_s_wave(const char* model, std::size_t states, double tolerance) {
    const std::string name = std::string("trimer/") + model;
    add(solving(name + "/s_wave", faddeev::model(model).potential(),
                {.tolerance = tolerance, .states = states, .l_max = 0}));
    compare(name + "/s_wave", "scipy/" + name);
}

/// At the default tolerance, which the peer's hand-made meshes reach.
void add_compact(const std::string& name, const faddeev::PairPotential& potential,
                 std::size_t states) {
    add_on_both(solving("compact/" + name, potential, {.states = states}), 1.1);
    compare("compact/" + name, "scipy/compact/" + name, 1);
}

faddeev::PairPotential morse_pair(double depth, double slope, double minimum, double hbar2_over_m) {
    return {[=](double r) { return depth * (std::pow(std::expm1(slope * (minimum - r)), 2) - 1); },
            hbar2_over_m};
}

}  // namespace

void add_faddeev() {
    add_on_both(
        solving("trimer/lm2m2/all_waves", faddeev::model("lm2m2").potential(), {.tolerance = 1e-4}),
        1.1);
    compare("trimer/lm2m2/all_waves", "scipy/trimer/lm2m2/l14", 200);
    add_s_wave("volkov", 1, 1e-7);
    add_s_wave("mtv", 1, 3e-7);
    add_s_wave("he-gauss", 2, 1e-7);
    add_s_wave("unitary", 3, 5e-7);
    add_s_wave("lm2m2", 2, 3e-6);
    add_compact("argon", morse_pair(99, 1.717, 3.757, 0.843678), 3);
    add_compact("neon", morse_pair(29.36, 2.088, 3.091, 1.68641), 3);
    add_compact("wide-gauss", {[](double r) { return -64 * std::exp(-r * r / 64); }}, 6);
    add_compact("woods-saxon",
                {[](double r) { return -300 / (1 + std::exp((r - 3) / 0.5)); }, 41.47}, 6);
    add({"adiabatic/volkov", []() -> Job {
             return [] {
                 benchmark::DoNotOptimize(
                     faddeev::adiabatic(faddeev::model("volkov").potential(),
                                        std::vector{1.0, 3.0, 10.0, 20.0, 50.0})
                         .size());
             };
         }});
    compare("adiabatic/volkov", "scipy/adiabatic/volkov");
}

}  // namespace bench
