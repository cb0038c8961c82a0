// LCLoss of 1/r^p at s = 0.742: with the poles sampled as in the paper, and with the exact poles.

#include <algorithm>
#include <numbers>

#include <threebody/search/scan.hpp>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    using std::numbers::pi;
    const std::vector<double> exponents = spaced(1.92, 2.08, paper.resolution());
    const std::vector<double> alphas = spaced(pi / 8, pi / 2, paper.resolution());
    const auto losses = [&](auto poles) {
        return search::scan(
            exponents, alphas, paper.score.channel,
            [&](double p) { return power_law(paper.grid, p, 0.742); },
            [&](const Coupling<double>& h) { return lc_loss(poles(h)); });
    };
    const auto sampled =
        losses([](const Coupling<double>& h) { return search::sampled_log_poles(h); });
    const auto exact = losses([](const Coupling<double>& h) { return h.log_poles(); });
    std::vector<Column> map = mesh({"p", exponents}, {"alpha", alphas});
    map.insert(map.end(), {{"sampled", each(sampled)}, {"exact", each(exact)}});
    const auto middle = static_cast<ml::Index>(exponents.size() / 2);
    const std::vector<double> floor = each(search::as_rows(sampled).row(middle));
    const std::vector<double> exact_floor = each(search::as_rows(exact).row(middle));

    return {{1900,
             620,
             "set multiplot layout 1,3\nset lmargin 11\n" + alpha_axis() +
                 R"(set autoscale fix; set xlabel 'exponent p'; set xtics 0.04
set logscale cb; set cbrange [1e-4:0.3]; set format cb '10^{%T}'; set cblabel 'LCLoss'
set title 'a) Poles sampled on 10^5 cutoffs'; plot map using 'p':'alpha':'sampled' with image
set title 'b) Exact poles'; plot map using 'p':'alpha':'exact' with image
set title 'c) Along p = 2'; set xlabel 'hyperangle α'; set xtics ('π/8' pi/8, 'π/4' pi/4, '3π/8' 3*pi/8, 'π/2' pi/2)
set ylabel 'LCLoss'; set ytics autofreq; set logscale y; set format y '10^{%T}'; set yrange [1e-10:1e-1]; set key top right
plot ravine using 'alpha':'sampled' with linespoints lt 2 ps 0.6 title 'sampled', '' using 'alpha':'exact' with linespoints lt 1 ps 0.6 title 'exact'
unset multiplot)",
             {{"map", map},
              {"ravine", {{"alpha", alphas}, {"sampled", floor}, {"exact", exact_floor}}}}},
            {{"least_sampled", std::ranges::min(floor)},
             {"greatest_sampled", std::ranges::max(floor)},
             {"least_exact", std::ranges::min(exact_floor)},
             {"greatest_exact", std::ranges::max(exact_floor)},
             {"exact_at_half_pi", exact_floor.back()}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig10_exponent_scan", draw, count, words);
}
