// The limit cycle of 1/r^2 at s = 1/8.

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const Coupling h(power_law(paper.grid, 2, 0.125), paper.score.channel, paper.score.alpha);
    const std::vector<double> poles = h.log_poles();
    support::Plot plot = support::coupling_plot(h, h.window(), poles);
    plot.script.insert(0,
                       "set title sprintf('U = −e / r^2, n = 1, α = π/2: a limit cycle with ln λ = "
                       "%.4f', log_period)\n");
    return {plot,
            {{"pole_count", static_cast<double>(poles.size())},
             {"log_period", log_period(poles).value_or(NAN)},
             {"lc_loss", lc_loss(poles).value_or(NAN)}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig12_limit_cycle", draw, count, words);
}
