#include <cmath>
#include <limits>
#include <vector>

#include <threebody/numerics/spacing.hpp>
#include <threebody/numerics/statistics.hpp>

#include "support/check.hpp"

namespace numerics = threebody::numerics;

TEST_CASE("the mean and the deviation have their closed forms, far from zero too") {
    const auto [mean, deviation] =
        numerics::mean_and_deviation(numerics::spaced(1e9 + 1, 1e9 + 9, 9));
    CHECK(test::error(mean, 1e9 + 5) < 1e-15);
    // The values are 1e9 times their deviation, which leaves it seven digits.
    CHECK(test::error(deviation, std::sqrt(7.5)) < 1e-6);
    CHECK(numerics::mean_and_deviation({3}).deviation == 0);
    CHECK_REFUSES("needs values", numerics::mean({}));
}

TEST_CASE("quantiles are linear between the sorted values") {
    const std::vector<double> values{8, 1, 4, 2};
    CHECK(numerics::quantile(values, 0) == 1);
    CHECK(numerics::quantile(values, 0.25) == 1.75);
    CHECK(numerics::median(values) == 3);
    CHECK(numerics::quantile(values, 1) == 8);
    constexpr double infinite = std::numeric_limits<double>::infinity();
    CHECK(numerics::median({infinite, -1, -2}) == -1);
    CHECK(numerics::median({infinite, infinite, infinite, 1}) == infinite);
    CHECK_REFUSES("needs values", numerics::median({}));
    CHECK_REFUSES("level", numerics::quantile(values, NAN));
}

TEST_CASE("the three-sigma rule finds an outlier that a larger one has hidden") {
    const std::vector<double> bulk = numerics::spaced(-1, 1, 30);
    std::vector<double> values = bulk;
    values.insert(values.end(), {10, 1000});
    CHECK(numerics::within_three_sigma(values) == bulk);
    CHECK(numerics::within_three_sigma({}).empty());
}

TEST_CASE("evenly spaced numbers include both ends") {
    CHECK(numerics::spaced(1, 2, 3) == std::vector{1.0, 1.5, 2.0});
    CHECK(numerics::spaced(1, 2, 1) == std::vector{1.0});
    CHECK(numerics::log_spaced(2, 32, 3) == std::vector{2.0, 8.0, 32.0});
}
