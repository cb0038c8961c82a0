#include <algorithm>
#include <cmath>

#include <threebody/numerics/quadrature.hpp>

#include "support/check.hpp"

namespace quadrature_test {

using threebody::numerics::clenshaw_curtis_rule, threebody::numerics::for_gauss_points,
    threebody::numerics::gauss_rule, threebody::numerics::lobatto_rule,
    threebody::numerics::QuadraturePoint, threebody::numerics::QuadratureRule;

namespace {

/// The largest error of the integrals of the powers up to a degree.
double moment_error(const QuadratureRule& rule, int degree) {
    double worst = 0;
    for (int power = 0; power <= degree; ++power) {
        double sum = 0;
        for (const auto& [at, weight] : rule) sum += weight * std::pow(at, power);
        worst = std::max(worst, std::abs(sum - (power % 2 == 0 ? 2.0 / (power + 1) : 0)));
    }
    return worst;
}

}  // namespace

TEST_CASE("Each quadrature rule ascends, and is exact up to its degree") {
    const auto check = [](const QuadratureRule& rule, int points, int degree) {
        INFO(points << " points");
        CHECK(std::ssize(rule) == points);
        CHECK(std::ranges::is_sorted(rule, {}, &QuadraturePoint::at));
        CHECK(moment_error(rule, degree) < 1e-14);  // the rounding of the sum
    };
    for (const int points : {1, 2, 7, 16, 191, 192})
        check(gauss_rule(points), points, 2 * points - 1);
    for (const int points : {2, 3, 8, 13}) check(lobatto_rule(points), points, 2 * points - 3);
    for (const int intervals : {2, 16, 32})
        check(clenshaw_curtis_rule(intervals), intervals + 1, intervals + 1);
}

TEST_CASE("Gauss points integrate over any interval") {
    double sum = 0;
    for_gauss_points(12, 1, 3, [&](double x, double weight) { sum += weight * std::exp(x); });
    CHECK(test::error(sum, std::exp(3) - std::exp(1)) < 1e-15);
}

}  // namespace quadrature_test
