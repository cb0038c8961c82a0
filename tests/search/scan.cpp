#include <cmath>
#include <vector>

#include <threebody/lc_loss.hpp>
#include <threebody/search/period_fit.hpp>
#include <threebody/search/scan.hpp>
#include <threebody/search/winner_distribution.hpp>
// It must follow numerics/eigen.hpp.
#include <Eigen/LU>

#include "support/check.hpp"

using namespace threebody;
using namespace threebody::search;
using test::half_pi;

TEST_CASE("Table 1 gives the paper's log-periods and pole count") {
    const PeriodFit table = PeriodFit::published();
    // The table has three decimals, and the errors are printed with as many.
    CHECK(std::abs(table(0.125, half_pi) - 1.817) < 0.01);
    CHECK(std::abs(table(0.742, half_pi) - 0.130) < 0.001);
    CHECK(estimated_pole_count(table(0.125, half_pi)) == 7);
}

TEST_CASE("the fit of Eq. (71) recovers its parameters within its errors") {
    const PeriodFit table = PeriodFit::published();
    const Eigen::ArrayXd shifts = Eigen::ArrayXd::LinSpaced(30, 0, 1);
    const Eigen::ArrayXd alphas = Eigen::ArrayXd::LinSpaced(30, 0.4, half_pi);
    auto periods = Array<double>::from_shape({30, 30});
    ml::Random random(1);
    for (int i = 0; i < 900; ++i)
        periods(i / 30, i % 30) = table(shifts[i / 30], alphas[i % 30]) + random.normal(0, 1e-3);
    periods(3, 4) = NAN;
    const PeriodFit fit = fit_log_period({shifts.data(), 30}, {alphas.data(), 30}, periods);
    const PeriodFit::Parameters miss = fit.parameters - table.parameters;
    // Chi-squared with ten degrees of freedom lies here with a probability of 99.8%.
    const double chi2 = miss.dot(fit.covariance.inverse() * miss);
    CHECK(chi2 > 1.48);
    CHECK(chi2 < 29.6);
}

TEST_CASE("a scan of the log-period follows the closed form") {
    const auto grid = log_grid<double>(20'000);
    const std::vector strengths{0.1, 30.0};
    const std::vector alphas{0.5, 1.0, half_pi};
    const auto periods = scan(
        strengths, alphas, Channel(1),
        [&](double g) { return sample(grid, [&](double r) { return -g / (r * r); }); },
        [](const Coupling<double>& h) { return log_period(h.log_poles()); });
    for (std::size_t j = 0; j < 3; ++j) {
        CHECK(std::isnan(periods(0, j)));
        // Sampling at the end of each step is of first order in its width, 6e-4.
        CHECK(test::error(periods(1, j), log_period(30.0, Channel(1), alphas[j]).value_or(0)) <
              6e-4);
    }
}

TEST_CASE("draws from Z have the winners' mean and covariance") {
    ml::Rows<> winners(3, 2);
    winners << 1, 10, 2, 12, 3, 17;
    const WinnerDistribution z(winners);
    CHECK(z.mean() == Eigen::RowVector2f(2, 13));
    CHECK(z.covariance().isApprox((Eigen::Matrix2f() << 1, 3.5, 3.5, 13).finished()));
    const WinnerDistribution again(z.draw(40'000, ml::Random(1)));
    CHECK(again.mean().isApprox(z.mean(), 0.01F));
    CHECK(again.covariance().isApprox(z.covariance(), 0.03F));
}
