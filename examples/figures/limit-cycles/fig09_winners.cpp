// The distribution Z of the populations' winners, and the fit of Eqs. (67)-(69).

#include <algorithm>

#include <threebody/numerics/statistics.hpp>
#include <threebody/search/winner_distribution.hpp>

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    using search::Finding;
    const search::TrainedCodec model = paper.model();
    const search::SearchResult result = paper.winners();
    // A population can cheat LCLoss by leaving part of the window without poles. Such a winner is
    // no estimate of a limit cycle, and one of them would dominate the spread.
    const std::vector<Finding>& all = result.genetic.findings;
    std::vector<ml::Index> honest;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].score.coverage > 0.9) honest.push_back(static_cast<ml::Index>(i));
    }
    const ml::Rows<> latent = result.latent(honest, Eigen::seqN(0, result.latent.cols()));
    const ml::Rows<double> potentials = model.codec->decode(latent).cast<double>();
    const std::vector<Finding> winners = search::judge(paper.shape, potentials, paper.score);
    const search::WinnerDistribution z(latent);
    const auto p_of_all =
        numerics::mean_and_deviation(each(all, [](const Finding& f) { return f.fit.exponent(); }));
    constexpr auto loss = &Finding::loss;
    const auto a =
        numerics::mean_and_deviation(each(winners, [](const Finding& f) { return f.fit.slope; }));
    const auto s = numerics::mean_and_deviation(
        each(winners, [](const Finding& f) { return f.fit.displacement; }));
    const Coupling fitted(power_law(paper.grid, -8 * a.mean, s.mean), paper.score.channel,
                          paper.score.alpha);

    const ml::Rows<double> drawn = model.codec->decode(z.draw(1000, ml::Random(9))).cast<double>();
    const std::vector<Finding> draws = search::judge(paper.shape, drawn, paper.score);
    std::vector<Column> bands = support::potential_columns(paper.shape.grid(), {});
    const auto add_band = [&](const std::string& name, const ml::Rows<double>& rows,
                              const std::vector<Finding>& findings) {
        const ml::Moments moments =
            ml::column_moments(search::displaced(rows, findings).cast<float>());
        bands.insert(bands.end(),
                     {{name, each(moments.mean)}, {name + "_sigma", each(moments.deviation)}});
    };
    add_band("winners", potentials, winners);
    add_band("drawn", drawn, draws);

    return {{1400,
             620,
             R"(set multiplot layout 1,2
set xlabel 'ln r'; set xrange [-12:0]
line(x) = a * x + s
band(sigmas, slope) = column('winners') + sigmas * column('winners_sigma') - slope * line(column('log_r'))
drawn(sigmas) = column('drawn') + sigmas * column('drawn_sigma') - line(column('log_r'))
set title sprintf('a) %d winners with coverage > 0.9: p = %.3f ± %.3f', int(winners), p, p_error); set ylabel 'scaled potential Ũ + s'
plot bands using 'log_r':(band(-2, 0)):(band(2, 0)) with filledcurves lc rgb '#bfe1f6' title '2σ', \
     '' using 'log_r':(band(-1, 0)):(band(1, 0)) with filledcurves lt 5 title '1σ', \
     line(x) with lines lc rgb 'black' lw 2 title sprintf('%.3f ln r + %.3f', a, s)
set title 'b) Their distance from the line'; set ylabel 'Ũ + s − (a ln r + s)'; set key bottom left
plot bands using 'log_r':(band(-2, 1)):(band(2, 1)) with filledcurves lc rgb '#bfe1f6' title '2σ', \
     '' using 'log_r':(band(-1, 1)):(band(1, 1)) with filledcurves lt 5 title '1σ', \
     for [side in '-1 1'] '' using 'log_r':(drawn(side + 0)) with lines lt 2 title (side eq '1' ? '1σ of draws from Z' : ''), \
     0 with lines lc rgb 'black' lw 2
unset multiplot)",
             {{"bands", bands}}},
            {{"winners", static_cast<double>(winners.size())},
             {"p_of_all", p_of_all.mean},
             {"p_error_of_all", p_of_all.deviation},
             {"best_loss", std::ranges::min(each(winners, loss))},
             {"median_loss", numerics::median(each(winners, loss))},
             {"a", a.mean},
             {"a_error", a.deviation},
             {"s", s.mean},
             {"s_error", s.deviation},
             {"p", -8 * a.mean},
             {"p_error", 8 * a.deviation},
             {"loss_of_the_line", lc_loss(fitted.log_poles()).value_or(NAN)},
             {"median_loss_of_draws", numerics::median(each(draws, loss))}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig09_winners", draw, count, words);
}
