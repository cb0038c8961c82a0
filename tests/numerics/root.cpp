#include <cmath>
#include <numbers>

#include <threebody/numerics/bisect.hpp>
#include <threebody/numerics/root.hpp>

#include "support/check.hpp"

namespace root_test {

using threebody::numerics::bisect, threebody::numerics::root;

TEST_CASE("A bracketed root is found to rounding, at a jump too") {
    CHECK(test::error(root([](double x) { return std::cos(x); }, 0, 3), std::numbers::pi / 2) <
          1e-15);
    CHECK(test::error(root([](double x) { return x < 0.3 ? -1 : 1; }, 0, 1), 0.3) < 1e-15);
}

TEST_CASE("Bisection ends at its width, at neighbouring numbers, or at an end of the bracket") {
    const auto is_above = [](double x) { return x >= 0.3; };
    const auto [low, high] = bisect(is_above, {0, 1}, 1e-3);
    CHECK((low < 0.3 && high >= 0.3 && high - low == 1.0 / 1024));
    CHECK(bisect(is_above, {0, 1}).high == 0.3);
    CHECK(bisect(is_above, {0, 1}).low == std::nextafter(0.3, 0));
    CHECK(bisect(is_above, {1, 2}).low == 1);
    CHECK(bisect(is_above, {-2, -1}).high == -1);
}

}  // namespace root_test
