// Sec. IV.2.1: the pole counts of 1000 fresh potentials, displaced by the boosted networks and by
// the closed form. The paper gives the numbers without a figure.

#include <threebody/numerics/statistics.hpp>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const search::TrainedCodec model = paper.model();
    const search::DisplacementNetworks networks = paper.displacement_networks();
    const ml::Rows<> latent = ml::standard_normal(1000, model.codec->latent_size(), ml::Random(13));
    const ml::Rows<> potentials = model.codec->decode(latent);
    const ml::Rows<> predicted = ml::predict(networks, latent);
    Scorer<> scorer(paper.shape.grid(), paper.score);
    std::vector<double> learned;
    std::vector<double> closed;
    for (ml::Index i = 0; i < latent.rows(); ++i) {
        learned.push_back(
            static_cast<double>(scorer(ml::row_span(potentials, i), predicted(i, 0)).pole_count));
        closed.push_back(static_cast<double>(scorer(ml::row_span(potentials, i)).pole_count));
    }
    const auto [mean, deviation] = numerics::mean_and_deviation(learned);
    const auto [closed_mean, closed_deviation] = numerics::mean_and_deviation(closed);
    return {
        {.script =
             R"(set xlabel 'poles P'; set ylabel 'potentials'; set logscale y; set yrange [0.5:*]
set object rectangle from closed_mean - closed_deviation, graph 0 to closed_mean + closed_deviation, graph 1 front fc lt 2 fill solid noborder
plot counts using 'centre':'count' with boxes lt 1 fill solid 0.6 title sprintf('networks: %.1f ± %.1f', mean, deviation), \
     NaN with lines lt 2 lw 6 title sprintf('closed form: %.1f ± %.1f', closed_mean, closed_deviation))",
         .data = {{"counts", support::histogram(learned, 40)}}},
        {{"mean", mean},
         {"deviation", deviation},
         {"closed_mean", closed_mean},
         {"closed_deviation", closed_deviation}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("pole_counts", draw, count, words);
}
