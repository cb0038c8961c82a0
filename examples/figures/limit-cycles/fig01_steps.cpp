// A potential with three transition radii, and the transition hyperradii of Eq. (32).

#include <numbers>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& /*paper*/) {
    const threebody::Potential<double> potential(std::vector{0.3, 0.6, 1.0}, {-6, -2, -3.5});
    std::vector<Column> steps{{"r", {0}}, {"U", {potential.values()[0]}}};
    std::vector<Column> edges{{"alpha", spaced(0.05, std::numbers::pi / 2, 200)}};
    for (std::size_t i = 0; i < potential.size(); ++i) {
        const double r = potential.grid()[i];
        steps[0].values.push_back(r);
        steps[1].values.push_back(potential.values()[i]);
        edges.push_back({fmt::format("R{}", i + 1), each(edges[0].values, [&](double alpha) {
                             return r / threebody::stretch(alpha);
                         })});
    }
    steps[0].values.push_back(1.3);
    steps[1].values.push_back(0);
    return {{1400,
             600,
             R"(set multiplot layout 1,2
set title 'a) Three steps'; set xlabel 'r'; set ylabel 'U = 2mV'; set xrange [0:1.3]; set yrange [-7:1]
set xtics ('0' 0, 'r_1' 0.3, 'r_2' 0.6, 'r_3 = 1' 1)
set label 'u_1' at 0.15,-5.6 center; set label 'u_2' at 0.45,-1.6 center; set label 'u_3' at 0.8,-3.1 center
plot steps using 'r':'U' with fsteps lt 1 lw 3
unset label
set title 'b) R_i(α) = r_i / (√2 sin α)'; set xlabel 'hyperangle α'; set ylabel 'hyperradius R'
set xrange [0:pi/2]; set yrange [0:2]; set xtics ('0' 0, 'π/8' pi/8, 'π/4' pi/4, '3π/8' 3*pi/8, 'π/2' pi/2)
set arrow from pi/4,0 to pi/4,1.3 lw 2 dt 2 front; set label 'transfer matrices at fixed α' at pi/4,1.38 offset -3,0
plot for [i=1:3] edges using 'alpha':(column('R'.i)) with lines lt i lw 3 title 'R_'.i
unset multiplot)",
             {{"steps", steps}, {"edges", edges}}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig01_steps", draw, count, words);
}
