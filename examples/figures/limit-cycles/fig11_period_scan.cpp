// The log-period of 1/r^2 from its poles, the fit of Eq. (71) with Table 1, and the closed form.

#include <numbers>

#include <threebody/search/period_fit.hpp>
#include <threebody/search/scan.hpp>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    using std::numbers::pi;
    const Channel channel = paper.score.channel;
    const std::vector<double> shifts = spaced(0, 1, paper.resolution());
    const std::vector<double> alphas = spaced(pi / 8, pi / 2, paper.resolution());
    const auto periods = search::scan(
        shifts, alphas, channel, [&](double s) { return power_law(paper.grid, 2, s); },
        [](const Coupling<double>& h) { return log_period(h.log_poles()); });
    const search::PeriodFit fit = search::fit_log_period(shifts, alphas, periods);
    // A step takes the value at its outer end, which weakens the potential by this factor.
    const double h = paper.grid.log_range() / static_cast<double>(paper.grid.size() - 1);
    const auto closed = [&](double s, double alpha) {
        return log_period(std::exp(8 * s) * -std::expm1(-2 * h) / (2 * h), channel, alpha)
            .value_or(NAN);
    };

    std::vector<Column> map = mesh({"s", shifts}, {"alpha", alphas});
    map.push_back({"poles", each(periods)});
    const auto add = [&](const std::string& name, const auto& model) {
        map.push_back({name, map[0].values});
        std::ranges::transform(map[0].values, map[1].values, map.back().values.begin(), model);
    };
    add("closed_form", closed);
    add("fit", fit);
    add("printed_fit", search::PeriodFit::published());

    Figure figure{{1900,
                   620,
                   "set multiplot layout 1,3\nset lmargin 11\n" + alpha_axis() +
                       R"(set autoscale fix; set xlabel 'displacement s'
set logscale cb; set cblabel 'log-period ln λ'; set cbtics (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4)
set title 'a) From the exact poles'; plot map using 's':'alpha':'poles' with image
edge(value) = column('alpha') > 1.57 ? value : NaN
miss(name) = edge(abs(column(name) / column('poles') - 1))
set title 'b) At α = π/2'; set ylabel 'log-period ln λ'; set ytics autofreq; set logscale y; set yrange [0.03:6]
plot map using 's':(edge(column('poles'))) with points lt 5 ps 1 title 'poles', \
     '' using 's':(edge(column('closed_form'))) every count::count-1 with lines lc rgb 'black' lw 2 title 'closed form', \
     '' using 's':(edge(column('fit'))) every count::count-1 with lines lt 2 dt 2 title 'Eq. (71), refitted'
set title 'c) Relative errors at α = π/2'; set ylabel 'error of ln λ'; set format y '10^{%T}'; set yrange [1e-11:1e3]; set key top left
plot map using 's':(miss('printed_fit')) every count::count-1 with lines lt 3 title 'Eq. (71), Table 1', \
     '' using 's':(miss('fit')) every count::count-1 with lines lt 2 title 'Eq. (71), refitted', \
     '' using 's':(miss('closed_form')) every count::count-1 with lines lc rgb 'black' lw 2 title 'closed form'
unset multiplot)",
                   {{"map", map}}}};
    figure.plot.script.insert(0, fmt::format("count = {}\n", alphas.size()));
    for (ml::Index i = 0; i < fit.parameters.size(); ++i) {
        const std::string name = i == 0 ? "b" : fmt::format("c{}{}", (i - 1) / 3, (i - 1) % 3);
        figure.numbers.insert(figure.numbers.end(),
                              {{name, fit.parameters[i]}, {name + "_error", fit.errors()[i]}});
    }
    for (const auto& [name, s] :
         {std::pair<std::string, double>{"eighth", 0.125}, {"winners", 0.742}}) {
        figure.numbers.insert(figure.numbers.end(),
                              {{"fit_at_" + name, fit(s, pi / 2)},
                               {"fit_error_at_" + name, fit.error(s, pi / 2)},
                               {"closed_form_at_" + name, closed(s, pi / 2)},
                               {"poles_at_" + name, search::estimated_pole_count(fit(s, pi / 2))}});
    }
    return figure;
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig11_period_scan", draw, count, words);
}
