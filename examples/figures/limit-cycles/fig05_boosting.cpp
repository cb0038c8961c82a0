// A test potential and its reconstructions by the first C members of the ensemble.

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const ml::VaeEnsemble ensemble = paper.ensemble();
    const std::vector<double> losses = each(ensemble.stages, &ml::VaeEnsemble::Stage::test_loss);
    const ml::Rows<> original = paper.test_potentials(1);
    const ml::Rows<> curve = ml::encode(ensemble, original);
    ml::Rows<double> stages(std::ssize(ensemble.stages), original.cols());
    for (ml::Index i = 0; i < stages.rows(); ++i)
        stages.row(i) = ml::decode(ensemble, curve.leftCols(3 * (i + 1))).cast<double>();
    std::vector<Column> columns = support::potential_columns(paper.shape.grid(), stages, "C");
    columns.push_back({"original", each(original.row(0))});

    return {{1400,
             600,
             R"(set multiplot layout 1,2
set title 'a) Reconstructions'; set xlabel 'r'; set ylabel 'scaled potential Ũ'; set xrange [0.02:1]
plot for [i=1:4] potential using 'r':(column('C'.(2**(i-1)))) with lines lt i lw 3 title 'C = '.(2**(i-1)), \
     potential using 'r':'original' with lines lc rgb 'black' lw 2 dt 2 title 'original'
set title 'b) Loss on the test set'; set xlabel 'members C'; set ylabel 'L1 in scaled units'
set logscale y; set format y '10^{%T}'; set xrange [0.5:8.5]
plot losses using 'members':'test_loss' with linespoints lt 1 ps 1.5 title 'this ensemble', \
     printed using 'members':'test_loss' with points lt 2 ps 1.5 title 'paper'
unset multiplot)",
             {{"potential", columns},
              {"printed", {{"members", {1, 8}}, {"test_loss", {3.35e-2, 1.18e-3}}}},
              {"losses", {{"members", support::numbered(losses.size())}, {"test_loss", losses}}}}},
            {{"test_loss_one_member", losses.front()}, {"test_loss_all_members", losses.back()}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig05_boosting", draw, count, words);
}
