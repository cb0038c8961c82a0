// s0^2 for -g/r^2 in the Faddeev equation, beside the formula for a fixed hyperangle.

#include <threebody/faddeev/inverse_square.hpp>

#include "figures/figure.hpp"

using namespace figure;

namespace {

Figures draw(bool /*reduced*/) {
    using namespace threebody::faddeev;
    // The curve ends in a square root at g = 1/4.
    const std::vector<double> strengths =
        each(spaced(0.5, 0, 201), [](double root) { return 0.25 - root * root; });
    const std::vector<double> squares =
        each(strengths, [](double g) { return -inverse_square_eigenvalue(g); });
    const std::string script =
        R"(set title sprintf('V = −(ħ^2/m) g / r^2 has a limit cycle only for %.7f < g ≤ 1/4', critical_strength)
set xlabel 'g'; set ylabel 's_0^2 (a limit cycle where positive)'
set xrange [0:0.4]; set yrange [-4.2:2.5]; set xzeroaxis; set key top left
set object rectangle from 0.25, graph 0 to graph 1, graph 1 behind fc rgb '#eeeeee' fs solid noborder
set label 'the pair collapses' at 0.325, -3.8 center
fixed(g, order, alpha) = 3 * g / sin(alpha)**2 - order**2
plot curve using 'g':'s0_squared' with lines lw 3 title 'Faddeev equation', \
    fixed(x, 2, pi/4) dt 2 title 'fixed α = π/4, order 2', fixed(x, 2, pi/2) dt 2 title 'fixed α = π/2, order 2', \
    fixed(x, 1, pi/4) dt 3 title 'fixed α = π/4, order 1', fixed(x, 1, pi/2) dt 3 title 'fixed α = π/2, order 1'
)";
    return {{{.script = script, .data = {{"curve", {{"g", strengths}, {"s0_squared", squares}}}}},
             {{"critical_strength", critical_inverse_square()},
              {"largest_s0", inverse_square_s0(0.25).value_or(NAN)}}}};
}

}  // namespace

int main(int count, char** words) {
    return run({"inverse_square", "faddeev", draw}, count, words);
}
