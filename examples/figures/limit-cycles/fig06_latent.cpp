// The latent points of 200 test potentials in each of the eight VAEs.

#include <threebody/numerics/statistics.hpp>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const search::TrainedCodec model = paper.model();
    const ml::Rows<> curves = model.codec->encode(paper.test_potentials(200));
    std::vector<Column> points;
    for (ml::Index i = 0; i < curves.cols(); ++i)
        points.push_back({fmt::format("z{}{}", i / 3 + 1, i % 3 + 1), each(curves.col(i))});
    const ml::RowVector& spreads = model.latent_spread;

    return {{1900,
             860,
             R"(set multiplot layout 2,4 margins 0.045,0.93,0.1,0.94 spacing 0.105,0.16
reach = ceil(2.5 * median_spread)
set xrange [-reach:reach]; set yrange [-reach:reach]; set cbrange [-reach:reach]
do for [i=1:8] {
  set title 'VAE '.i; set xlabel 'ζ_{'.i.'1}'; set ylabel 'ζ_{'.i.'2}' offset 1,0; set cblabel 'ζ_{'.i.'3}' offset -0.5,0
  plot points using (column('z'.i.'1')):(column('z'.i.'2')):(column('z'.i.'3')) with points pt 7 ps 0.8 palette
}
unset multiplot)",
             {{"points", points}}},
            {{"least_spread", spreads.minCoeff()},
             {"median_spread", numerics::median(each(spreads))},
             {"greatest_spread", spreads.maxCoeff()}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig06_latent", draw, count, words);
}
