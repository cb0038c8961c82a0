// Efimov's plot: the trimers and the dimer of a Gaussian well against 1/a.

#include <cmath>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/trimer.hpp>
#include <threebody/numerics/parallel.hpp>

#include "figures/figure.hpp"

using namespace figure;

namespace {

Figures draw(bool reduced) {
    using namespace threebody::faddeev;
    // Both axes show fourth roots, which bring the factor of 22.7 between the states down to 2.2.
    const auto root = [](double x) { return std::copysign(std::pow(std::abs(x), 0.25), x); };
    const std::vector<double> steps = spaced(-0.72, 0.72, reduced ? 9 : 145);
    const std::vector<double> missing(steps.size(), NAN);
    std::vector<Column> curves{{"inverse_length", missing},
                               {"dimer", missing},
                               {"trimer0", missing},
                               {"trimer1", missing},
                               {"trimer2", missing}};
    threebody::numerics::parallel_for(steps.size(), [&](std::size_t i) {
        const PairPotential well =
            scaled(model("unitary").potential(), 1 + steps[i] * std::pow(std::abs(steps[i]), 3));
        const Trimers found = trimers(well, {.tolerance = 1e-4, .l_max = 0});
        if (!found.converged()) throw threebody::NotConverged(found.failure);
        const auto height = [&](const Level& level) { return -root(std::sqrt(-level.energy)); };
        curves[0].values[i] = root(1 / dimers(well).scattering_length.value_or(NAN));
        if (found.dimer) curves[1].values[i] = height(*found.dimer);
        for (std::size_t k = 2; const Level& level : found.levels)
            curves[k++].values[i] = height(level);
    });
    const std::vector<Level> unitary = trimers(model("unitary").potential(), {.l_max = 0}).levels;
    const std::string script =
        R"(set title sprintf('Efimov states of a Gaussian well; at 1/a = 0 their energy ratios are %.2f and %.2f', first_ratio, second_ratio)
set xlabel 'sign(a) |r_0 / a|^{1/4}'; set ylabel '−|m r_0^2 E / ħ^2|^{1/8}'
set yrange [:0]; set yzeroaxis; set key bottom left
plot curves using 1:2 with lines lt 7 dt 2 title 'dimer', for [k=0:2] curves using 1:3+k with lines lt k+1 title 'trimer '.k
)";
    return {{{.script = script, .data = {{"curves", curves}}},
             {{"first_ratio", unitary.at(0).energy / unitary.at(1).energy},
              {"second_ratio", unitary.at(1).energy / unitary.at(2).energy}}}};
}

}  // namespace

int main(int count, char** words) {
    return run({"efimov_plot", "faddeev", draw}, count, words);
}
