#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <threebody/coupling.hpp>
#include <threebody/sensitivity.hpp>

#include "random_steps.hpp"
#include "support/check.hpp"

using namespace threebody;
using Values = std::vector<double>;
using Long = long double;

namespace {

/// The poles in long double, after `change` has been applied to each (step, value).
template <class Change>
std::vector<Long> poles_after(const Potential<double>& potential, const Channel& channel,
                              Change change) {
    const auto radii = potential.grid().radii();
    std::vector<Long> values(potential.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = change(i, Long(potential.values()[i]));
    return Coupling(Potential(std::vector<Long>(radii.begin(), radii.end()), values), channel, 1.2)
        .log_poles();
}

/// Checks the derivatives by some of the steps against central differences.
void check_against_differences(const Potential<double>& potential, const Channel& channel,
                               std::size_t stride) {
    const PoleSensitivity sensitivity(potential, channel, 1.2);
    const auto gradient = lc_loss_gradient(potential, channel, 1.2);
    const std::size_t count = sensitivity.log_poles().size();
    REQUIRE(sensitivity.log_poles() == Coupling(potential, channel, 1.2).log_poles());
    REQUIRE(gradient.has_value() == (count >= 3));
    if (!gradient) return;
    const Values last_pole = sensitivity.gradient(count - 1);

    const auto check = [&](auto change, Long delta, const Values& pole_slopes, double loss_slope) {
        const auto above = poles_after(
            potential, channel, [&](std::size_t i, Long u) { return u + delta * change(i, u); });
        const auto below = poles_after(
            potential, channel, [&](std::size_t i, Long u) { return u - delta * change(i, u); });
        REQUIRE(above.size() == count);
        REQUIRE(below.size() == count);
        // The differences carry rounding errors of 1e-17, and a truncation error below 1e-7.
        const auto noise = static_cast<double>(1e-10 / delta);
        double worst = 0;
        for (std::size_t j = 0; j < count; ++j) {
            worst = std::max(
                worst, test::error(pole_slopes[j], (above[j] - below[j]) / (2 * delta), noise));
        }
        CHECK(worst < 1e-6);
        CHECK(test::error(loss_slope,
                          (lc_loss(above).value_or(0) - lc_loss(below).value_or(0)) / (2 * delta),
                          100 * noise) < 1e-6);
    };
    for (std::size_t step = 0; step < potential.size(); step += stride) {
        INFO("step " << step << " with the value " << potential.values()[step]);
        Values unit(potential.size());
        unit[step] = 1;
        const Values shifts = sensitivity.shifts(unit);
        const double radius = potential.grid()[step];
        const double delta =
            1e-6 * (1 / radius + std::sqrt(std::abs(potential.values()[step]))) / radius;
        check([&](std::size_t i, Long) { return Long(unit[i]); }, delta, shifts,
              gradient->by_step[step]);
        CHECK(test::error(last_pole[step], shifts.back(), 1e-290) < 1e-12);
    }
    check([](std::size_t, Long u) { return 8 * u; }, 1e-10,
          poles_by_displacement(sensitivity, potential), gradient->by_displacement);
}

}  // namespace

TEST_CASE("derivatives match finite differences on thick, repulsive and empty steps") {
    for (unsigned seed = 0; seed < 30; ++seed) {
        INFO("seed " << seed);
        test::Dice dice(seed);
        const std::array channels{Channel(1), Channel::published(1), Channel(7), Channel(0, 1)};
        check_against_differences(test::random_steps(dice, 14, 400), channels.at(seed % 4), 1);
    }
}

TEST_CASE("derivatives match finite differences on a geometric grid") {
    const auto grid = log_grid<double>();
    check_against_differences(power_law(grid, 2.3, 0.4), Channel(1), 37);
    // A nearly empty stretch, a barrier, and a stretch with several poles a step.
    const auto mixed = sample(grid, [](double r) {
        const double t = std::log(r);
        if (t > -9 && t < -8) return -1e-14 / (r * r);
        if (t > -6 && t < -5.5) return 30 / (r * r);
        return (t > -3 && t < -2.8 ? -1e6 : -200) / (r * r);
    });
    check_against_differences(mixed, Channel(1), 11);
}

TEST_CASE("the derivative by a hard core has its closed form") {
    // The wall stands at 0.2 - 1/K, with K^2 the core's value, and takes the poles with it.
    for (const double core : {1e8, 1e16, 1e40}) {
        const Potential potential(Values{0.1, 0.2, 1}, Values{0, core, -900});
        const PoleSensitivity sensitivity(potential, Channel(0.5, 1), std::numbers::pi / 4);
        const double expected =
            1 / (2 * std::sqrt(core) * (core + 900)) / std::exp(sensitivity.log_poles()[2]);
        CHECK(test::error(sensitivity.gradient(2)[1], expected) < 1e-9);
    }
}

TEST_CASE("there is no gradient without a loss") {
    const auto potential = power_law(log_grid<double>(), 2, -1);
    CHECK_FALSE(lc_loss_gradient(potential, Channel(1), 1.0).has_value());
    CHECK_REFUSES("no pole", PoleSensitivity(potential, Channel(1), 1.0).gradient(0));
}
