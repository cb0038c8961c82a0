// Ten random potentials from Algorithms 1 and 2.

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    return {{1400,
             950,
             R"(set multiplot layout 2,2
set lmargin 11
do for [i=9:10] { set linetype i lc rgb (i == 9 ? '#000000' : '#882255') lw 2 }
do for [panel=0:3] {
  axis = panel < 2 ? 'r' : 'log_r'; scaled = panel % 2
  set title 'abcd'[panel+1:panel+1].')'; set xlabel (panel < 2 ? 'r' : 'ln r')
  if (scaled) { unset logscale y; set format y '%g'; set ylabel 'scaled potential Ũ = ln(−U) / 8' } \
  else { set logscale y; set format y '10^{%T}'; set ylabel '−U' }
  plot for [i=1:10] potentials using (column(axis)):(scaled ? column('u'.i) : exp(8 * column('u'.i))) with lines lt i
}
unset multiplot)",
             {{"potentials", support::potential_columns(
                                 paper.shape.grid(), paper.test_potentials(10).cast<double>())}}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig03_potentials", draw, count, words);
}
