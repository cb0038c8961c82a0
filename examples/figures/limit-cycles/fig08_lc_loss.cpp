// The coupling of a synthetic potential, and the distribution of the gaps between its poles.

#include <numeric>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const search::TrainedCodec model = paper.model();
    // A full-size draw would crowd its poles too closely to show them.
    const ml::Rows<> scaled = model.codec->decode(
        0.25F * ml::standard_normal(1, model.codec->latent_size(), ml::Random(8)));
    const Grid<double> grid = paper.shape.grid();
    const ScoreOptions<>& place = paper.score;
    const double s = displacement(from_scaled(grid, scaled.row(0)), place.channel, place.alpha);
    const Coupling h(from_scaled(grid, scaled.row(0), s), place.channel, place.alpha);
    const std::vector<double> poles = h.log_poles();
    std::vector<double> gaps(poles.size());
    std::adjacent_difference(poles.begin(), poles.end(), gaps.begin());
    gaps.erase(gaps.begin());

    support::Plot plot = support::coupling_plot(h, h.window(), poles);
    plot.width = 1600;
    plot.script =
        "set multiplot\nset size 0.66,1; set title 'a) A synthetic potential'\n" + plot.script +
        R"(set origin 0.66,0; set size 0.34,1; set title sprintf('b) LCLoss = σ / μ = %.2f', lc_loss)
set xlabel 'gap Δx between poles'; set ylabel 'gaps'; set xrange [0:*]; set yrange [0:*]
set arrow from mean_gap, graph 0 to mean_gap, graph 1 nohead lt 2 front
plot gaps using 'centre':'count' with boxes lt 1 fill solid 0.6, NaN with lines lt 2 title 'mean μ'
unset multiplot)";
    plot.data.push_back({"gaps", support::histogram(gaps, 25)});
    return {plot,
            {{"pole_count", static_cast<double>(poles.size())},
             {"mean_gap", log_period(poles).value_or(NAN)},
             {"lc_loss", lc_loss(poles).value_or(NAN)}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig08_lc_loss", draw, count, words);
}
