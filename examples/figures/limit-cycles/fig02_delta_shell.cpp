// A linear potential in the plane of (R, alpha), before and after delta-shell regularisation.

#include <algorithm>
#include <cmath>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& /*paper*/) {
    constexpr double cutoff = 0.4;
    std::vector<Column> map =
        mesh({"x", spaced(0.005, 0.995, 100)}, {"y", spaced(0.0025, 0.9975, 200)});
    Column plain{"U", {}};
    Column regularised{"regularised", {}};
    for (std::size_t i = 0; i < map[0].values.size(); ++i) {
        const double x = map[0].values[i];
        const double y = map[1].values[i];
        const double r = std::hypot(x, y) * threebody::stretch(std::atan2(y, x));
        plain.values.push_back(std::min(0.0, r - 1));
        regularised.values.push_back(r < cutoff ? 0 : plain.values.back());
    }
    map.insert(map.end(), {plain, regularised});
    return {{1400,
             620,
             R"(set multiplot layout 1,2
set size square; set xrange [0:1]; set yrange [0:1]; set cbrange [-1:0]
set xlabel 'R cos α'; set ylabel 'R sin α'; set cblabel 'U / v_1'
set for [i=1:4] object i circle at 0,0 size 0.25*i arc [0:90] nowedge front fill empty border lc rgb '#222222' dt 3 lw 2
set title 'a) U(r) = v_1 (r − 1); dotted: constant R'
plot map using 'x':'y':'U' with image
set title 'b) With the cutoff r_* = 0.4'
plot map using 'x':'y':'regularised' with image, cutoff / sqrt(2) with lines lt 2 lw 5 title 'delta shell at R_*(α)'
unset multiplot)",
             {{"map", map}}},
            {{"cutoff", cutoff}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig02_delta_shell", draw, count, words);
}
