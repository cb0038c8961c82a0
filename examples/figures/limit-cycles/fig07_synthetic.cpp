// Three random latent curves, each decoded on its way to the origin in ten steps.

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const search::TrainedCodec model = paper.model();
    const ml::Rows<> ends = ml::standard_normal(3, model.codec->latent_size(), ml::Random(7));
    ml::Rows<> latent = ml::Rows<>::Zero(31, ends.cols());
    for (ml::Index i = 0; i < 30; ++i)
        latent.row(i) = ends.row(i / 10) * static_cast<float>(i % 10 + 1) / 10;

    return {{1400,
             600,
             R"(set multiplot layout 1,2
array colour[3] = [0x0072b2, 0xd55e00, 0x009e73]
shade(i) = colour[(i - 1) / 10 + 1] + (i % 10 ? (235 - 14 * (i % 10)) << 24 : 0)
set ylabel 'scaled potential Ũ'
do for [axis in 'log_r r'] {
  set xlabel (axis eq 'r' ? 'r' : 'ln r')
  if (axis eq 'r') { set xrange [0.02:1] }
  plot for [i=1:30] families using (column(axis)):(column('u'.i)) with lines lc rgb shade(i) lw (i % 10 ? 1.5 : 3) \
         title (i % 10 ? '' : 'Ũ_'.(i / 10)), \
       families using (column(axis)):'u31' with lines lc rgb 'black' lw 3 dt 2 title 'origin'
}
unset multiplot)",
             {{"families", support::potential_columns(
                               paper.shape.grid(), model.codec->decode(latent).cast<double>())}}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig07_synthetic", draw, count, words);
}
