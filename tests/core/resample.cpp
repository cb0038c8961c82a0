#include <cmath>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/lc_loss.hpp>
#include <threebody/resample.hpp>

#include "support/check.hpp"

using namespace threebody;
using Values = std::vector<double>;

namespace {

template <class Function>
SmoothTable tabulate(const Values& radii, Function function) {
    Values values;
    for (const double r : radii) values.push_back(function(r));
    return {radii, values};
}

}  // namespace

TEST_CASE("a smooth table reproduces a cubic and a power law") {
    const auto cubic = [](double r) { return (r - 1) * (r + 2) * (r - 2.5); };
    const auto power = [](double r) { return -3 / std::pow(r, 2.7); };
    for (const Values& radii : {Values{0.1, 0.4, 1.7, 3}, Values{0.1, 0.15, 0.9, 1, 2.2, 2.9, 3}}) {
        for (const double r : {0.1, 0.12, 0.5, 2.0, 2.99}) {
            // Four samples do not show that a cubic is the right form.
            if (radii.size() > 4) CHECK(test::error(tabulate(radii, cubic)(r), cubic(r)) < 1e-13);
            CHECK(test::error(tabulate(radii, power)(r), power(r)) < 1e-13);
        }
    }
    CHECK_REFUSES("four samples", SmoothTable({1, 2, 3}, {1, 2, 3}));
    CHECK_REFUSES("ascend", SmoothTable({1, 2, 2, 3}, {1, 2, 3, 4}));
}

TEST_CASE("a smooth table does not ring in a steep core") {
    const auto wall = [](double r) { return 1e9 * std::exp(-5 * r) - 100 * std::exp(-r / 2); };
    Values radii;
    for (int i = 4; i < 40; ++i) radii.push_back(i / 4.0);
    const SmoothTable table = tabulate(radii, wall);
    for (int i = 100; i < 975; ++i)
        REQUIRE(test::error(table(i / 100.0), wall(i / 100.0), 20) < 1e-3);
}

TEST_CASE("resampling is of second order in the step") {
    const double exact = log_period(40.0, Channel(1), 1.0).value_or(0);
    const auto miss = [&](std::size_t steps) {
        const Coupling h(resample(log_grid<double>(steps), [](double r) { return -40 / (r * r); }),
                         Channel(1), 1.0);
        return test::error(log_period(h.log_poles()).value_or(0), exact);
    };
    CHECK(miss(1000) < 2e-5);
    CHECK(test::error(miss(1000) / miss(10'000), 100.0) < 0.02);
}
