#include <cmath>
#include <vector>

#include <threebody/potential.hpp>

#include "support/check.hpp"

using namespace threebody;
using Values = std::vector<double>;

TEST_CASE("the default grid is Eq. (52)") {
    const auto grid = log_grid<double>();
    REQUIRE(grid.size() == 1000);
    CHECK(grid.back() == 1);
    CHECK(test::error(grid[0], std::exp(-12.0)) < 1e-15);
    CHECK(test::error(grid.common_width().value_or(0), std::expm1(12.0 / 999)) < 1e-15);
    CHECK(log_grid<float>(100'000).common_width().has_value());
}

TEST_CASE("a grid that is only nearly geometric is not taken for one") {
    const auto exact = log_grid<double>();
    std::vector<double> radii(exact.radii().begin(), exact.radii().end());
    radii[500] *= 1 + 1e-12;
    CHECK_FALSE(Grid(radii).common_width().has_value());
}

TEST_CASE("scaling and unscaling are inverse") {
    const auto potential = power_law(log_grid<double>(50), 2, 0.3);
    const auto scaled = to_scaled(potential);
    CHECK(test::error(scaled.front(), 0.3 + 3) < 1e-15);
    const auto back = from_scaled(potential.grid(), scaled, 0.125);
    for (std::size_t i = 0; i < back.size(); ++i) {
        CHECK(test::error(back.values()[i], std::exp(1) * potential.values()[i]) < 1e-14);
    }
}

TEST_CASE("bad grids and values are refused with their cause") {
    CHECK_REFUSES("repeated", Grid(Values{1, 2, 2}));
    CHECK_REFUSES("increase", Grid(Values{2, 1}));
    CHECK_REFUSES("positive", Grid(Values{0, 1}));
    CHECK_REFUSES("radius 2 is nan", Grid(Values{1, NAN}));
    CHECK_REFUSES("radii", Grid(Values{}));
    CHECK_REFUSES("steps", log_grid<double>(limits::steps + 1));
    CHECK_REFUSES("step 2 is inf", Potential(Values{1, 2}, Values{0, INFINITY}));
    CHECK_REFUSES("do not fit", Potential(Values{1, 2}, Values{0}));
    CHECK_REFUSES("does not attract", to_scaled(Potential(Values{1}, Values{0})));
}
