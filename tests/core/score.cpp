#include <cmath>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/score.hpp>

#include "random_steps.hpp"
#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody;

namespace {

std::vector<double> wavy_rows(const Grid<double>& grid, int count) {
    test::Dice dice(3);
    std::vector<double> rows;
    for (int row = 0; row < count; ++row) {
        const double slope = dice.uniform(0, 0.6);
        const double wave = dice.uniform(0, 3);
        const double offset = dice.uniform(-300, 300);  // exp(8 offset) is out of range
        for (const double r : grid.radii()) {
            rows.push_back(offset - slope * std::log(r) + 0.4 * std::sin(wave * std::log(r)));
        }
    }
    return rows;
}

}  // namespace

TEST_CASE("a score is the displacement, the poles and their loss, put together") {
    const auto grid = log_grid<double>(501);
    const auto rows = wavy_rows(grid, 150);
    const ScoreOptions<double> options{.channel = Channel(4), .alpha = 1.1, .poles = 70};
    const auto all = test::on_threads(1, [&] { return scores(grid, rows, options); });
    const auto threaded = test::on_threads(3, [&] { return scores(grid, rows, options); });
    REQUIRE(all.size() == 150);
    for (std::size_t row = 0; row < all.size(); ++row) {
        const auto potential =
            from_scaled(grid, std::span(rows).subspan(row * 501, 501), all[row].displacement);
        const Coupling h(potential, options.channel, options.alpha);
        CHECK(std::abs(displacement(potential, options.channel, options.alpha, 70)) < 1e-12);
        CHECK(all[row].pole_count == h.pole_count());
        CHECK(test::error(all[row].lc_loss.value_or(0), lc_loss(h.log_poles()).value_or(1)) < 1e-8);
        CHECK(test::error(all[row].coverage, coverage(h.log_poles(), h.window())) < 1e-8);
        CHECK(all[row].lc_loss == threaded[row].lc_loss);
    }
}

TEST_CASE("the exponential on lanes is good to two units of rounding") {
    test::Dice dice(1);
    double worst = 0;
    for (int i = 0; i < 100'000; ++i) {
        const double x = -dice.log_uniform(1e-6, 708);
        const double value =
            numerics::unpack<double>(numerics::decay(numerics::Lanes<double>(x))).front();
        worst = std::max(worst, test::error(static_cast<long double>(value),
                                            std::exp(static_cast<long double>(x))));
    }
    CHECK(worst < 2 * 0x1p-52);
}

TEST_CASE("a given displacement is used as it is") {
    const auto grid = log_grid<double>();
    Scorer scorer(grid, {.channel = Channel::published(1)});
    const auto score = scorer(to_scaled(power_law(grid, 2, 0)), 0.125);
    CHECK(score.pole_count == 7);
    CHECK(score.displacement == 0.125);
}

TEST_CASE("a bad row is named") {
    const auto grid = log_grid<double>(501);
    auto rows = wavy_rows(grid, 150);
    rows[501 * 140 + 3] = INFINITY;
    rows[501 * 70 + 7] = NAN;
    CHECK_REFUSES("row 71: score: the value of step 8", scores(grid, rows));
    CHECK_REFUSES("no poles", scores(grid, rows, {.channel = Channel(2)}));
}
