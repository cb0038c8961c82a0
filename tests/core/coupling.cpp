#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <boost/math/special_functions/bessel.hpp>

#include <threebody/coupling.hpp>
#include <threebody/displacement.hpp>
#include <threebody/lc_loss.hpp>

#include "oracle.hpp"
#include "random_steps.hpp"
#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody;
using std::numbers::pi;
using test::half_pi;
using Values = std::vector<double>;

namespace {

/// The poles that dense sampling of H sees.
std::size_t sampled_poles(const Coupling<double>& h, const Channel& channel, int samples) {
    // atan(c H) drops by pi at each pole, and is smooth elsewhere.
    Values cutoffs(samples);
    for (int i = 0; i < samples; ++i) {
        cutoffs[i] = std::exp(h.window().lower + h.window().length() * i / (samples - 1));
    }
    const Values values = h(cutoffs);
    std::size_t count = 0;
    const double scale = channel.weight() / 300;
    for (int i = 1; i < samples; ++i) {
        count += std::atan(scale * values[i - 1]) - std::atan(scale * values[i]) > half_pi ? 1 : 0;
    }
    return count;
}

}  // namespace

TEST_CASE("the paper's 1/r^2 potentials") {
    const auto grid = log_grid<double>();
    CHECK(Coupling(power_law(grid, 2, 0.125), Channel::published(1), half_pi).log_poles().size() ==
          7);

    const Coupling h(power_law(grid, 2, 0.742), Channel::published(1), half_pi);
    const auto poles = h.log_poles();
    CHECK(test::error(lc_loss(poles).value_or(0), 1.0724e-7) < 1e-4);
    CHECK(coverage(poles, h.window()) > 0.98);
    // Sampling at the end of each step weakens the potential by this factor, to first order.
    const double step = 12.0 / 999;
    const double strength = std::exp(8 * 0.742) * -std::expm1(-2 * step) / (2 * step);
    CHECK(test::error(log_period(poles).value_or(0),
                      log_period(strength, Channel::published(1), half_pi).value_or(0)) < 1e-6);
}

TEST_CASE("order 1/2 with weight 1 is the two-body limit cycle") {
    // At alpha = pi/4 the hyperradius is r, and the period is pi / sqrt(g - 1/4).
    const auto grid = log_grid<double>(200'001, 40);
    const double centre = std::exp(40.0 / 200'000);
    const Channel two_body(0.5, 1);
    const Coupling h(sample(grid, [&](double r) { return -1.25 * centre / (r * r); }), two_body,
                     pi / 4);
    CHECK(test::error(log_period(h.log_poles()).value_or(0), pi) < 1e-7);
    CHECK(test::error(log_period(1.25, two_body, pi / 4).value_or(0), pi) < 1e-15);
    CHECK_FALSE(log_period(0.24, two_body, pi / 4).has_value());
}

TEST_CASE("a constant potential has its poles at the zeros of J, however many lie in one step") {
    for (const double order : {0.0, 0.5, 2.0, 7.3, 40.0}) {
        for (const double inner : {1e-9, 0.011, 0.37}) {
            constexpr double momentum = 2500;
            const double u = -momentum * momentum;
            const Coupling h(Potential(Values{inner, 1}, Values{u, u}), Channel(order, 1), pi / 4);
            const auto poles = h.log_poles();
            const int below = static_cast<int>(h.poles_below_window());
            const auto zero = [&](int index) {
                return boost::math::cyl_bessel_j_zero(order, index);
            };
            INFO("order " << order << ", first radius " << inner);
            REQUIRE(poles.size() > 450);
            CHECK(zero(below + 1) > momentum * inner);
            CHECK(zero(below + static_cast<int>(poles.size()) + 1) > momentum);
            double worst = 0;
            for (std::size_t i = 0; i < poles.size(); ++i) {
                const double expected = std::log(zero(below + 1 + static_cast<int>(i)) / momentum);
                worst = std::max(worst, std::abs(poles[i] - expected));
            }
            CHECK(worst < 1e-14);
        }
    }
}

TEST_CASE("a pole on a transition radius counts once") {
    // For order 1/2, w is sin(kR) / sqrt(R): here every radius is a zero, up to rounding.
    for (const int spacing : {1, 40}) {
        Values radii{0.5};
        for (int i = 1; i <= 200; ++i) radii.push_back(i * spacing);
        radii.push_back(radii.back() + 0.5);
        const Coupling h(Potential(radii, Values(radii.size(), -pi * pi)), Channel(0.5, 1), pi / 4);
        const auto poles = h.log_poles();
        REQUIRE(poles.size() == 200UL * spacing);
        for (std::size_t i = 0; i < poles.size(); ++i) {
            REQUIRE(std::abs(poles[i] - std::log(i + 1)) < 1e-13);
        }
    }
}

TEST_CASE("a hard core acts as a wall") {
    for (const double core : {1e8, 1e30, 1e300}) {
        const double momentum = 30;
        const Potential potential(Values{0.1, 0.2, 1}, Values{-500, core, -momentum * momentum});
        const Coupling h(potential, Channel(0.5, 1), pi / 4);
        const double wall = 0.2 - std::atan(momentum / std::sqrt(core)) / momentum;
        auto poles = h.log_poles();
        std::erase_if(poles, [](double pole) { return pole < std::log(0.2); });
        REQUIRE(poles.size() == 7);
        for (std::size_t i = 0; i < poles.size(); ++i) {
            CHECK(std::abs(poles[i] - std::log(wall + double(i + 1) * pi / momentum)) < 1e-14);
        }
        CHECK(test::error(h(0.15), 1 - 0.15 * std::sqrt(core)) < 1e-14);
    }
}

TEST_CASE("a solution that falls steeply into a barrier has its pole there") {
    // sin(kR) arrives just short of its zero.
    const double k = pi - 1e-3;
    const double barrier = 200;
    const Coupling h(Potential(Values{1, 3}, Values{-k * k, barrier * barrier}), Channel(0.5, 1),
                     pi / 4);
    const auto poles = h.log_poles();
    REQUIRE(poles.size() == 1);
    CHECK(std::abs(poles[0] - std::log1p(std::atanh(-barrier * std::tan(k) / k) / barrier)) <
          1e-14);
}

TEST_CASE("a very weak potential keeps its relative accuracy, and node 2 is its limit") {
    // To first order, U = u r^0 gives H = -2 sin^2(alpha) u R^2 / (2 nu + 2).
    for (const auto& grid : {log_grid<double>(), Grid(Values{0.01, 0.02, 0.7, 1})}) {
        for (const int node : {1, 2, 20}) {
            for (const double u : {-1e-18, 1e-200, node == 2 ? -1e9 : 1e-30}) {
                const Coupling h(sample(grid, [&](double) { return u; }), Channel(node), 0.9);
                for (const double cutoff : {1e-7, 3e-3, 0.8}) {
                    const double expected =
                        -std::pow(std::sin(0.9) * cutoff, 2) * u / (2 * node + 1);
                    CHECK(test::error(h(cutoff), expected) < 1e-12);
                }
                CHECK(h.log_poles().empty());
            }
        }
    }
    CHECK(Coupling(Potential(Values{1, 2}, Values{0, 0}), Channel(1), 1.0)(1.2) == 0);
}

TEST_CASE("random steps agree with the Bessel chain at 50 digits") {
    for (unsigned seed = 0; seed < 24; ++seed) {
        test::Dice dice(seed);
        const std::array channels{Channel(1),  Channel::published(1), Channel(4),
                                  Channel(20), Channel(0, 1),         Channel(3.7, -0.8)};
        const Channel channel = channels.at(seed % channels.size());
        const double alpha = dice.uniform(0.5, half_pi);
        const auto potential = test::random_steps(dice, 9, seed % 5 == 0 ? 0.05 : 120);
        const Coupling h(potential, channel, alpha);
        const test::Oracle oracle(potential, channel, alpha);
        INFO("seed " << seed);
        for (int i = 0; i < 6; ++i) {
            const double cutoff =
                std::exp(dice.uniform(h.window().lower - 1, h.window().upper + 1));
            // The oracle forms R w'/w - nu by subtraction, which leaves it noise of 1e-48.
            CHECK(test::error(h(cutoff), oracle.coupling(cutoff), 1e-36) < 1e-10);
        }
        const auto poles = h.log_poles();
        for (std::size_t i = 0; i < poles.size(); i += 1 + poles.size() / 5) {
            CHECK(oracle.distance_to_pole(poles[i]) < 1e-13);
        }
        CHECK(std::ranges::adjacent_find(poles, std::greater_equal{}) == poles.end());
        CHECK(poles.size() == sampled_poles(h, channel, 100'000));
    }
}

TEST_CASE("the polynomials of a geometric grid agree with the series of an irregular one") {
    for (unsigned seed = 0; seed < 20; ++seed) {
        test::Dice dice(seed);
        const auto grid = log_grid<double>(static_cast<std::size_t>(dice.uniform(200, 1200)), 6);
        const double depth = dice.log_uniform(1, 3e3);
        const double wave = dice.uniform(1, 9);
        const auto potential = sample(grid, [&](double r) {
            return -std::pow(depth / r, 2) * (std::pow(std::sin(wave * std::log(r)), 5) + 0.02) / r;
        });
        // Splitting the first step changes nothing, but hides that the grid is geometric.
        Values radii{0.999 * grid[0]};
        Values values{potential.values()[0]};
        radii.insert(radii.end(), grid.radii().begin(), grid.radii().end());
        values.insert(values.end(), potential.values().begin(), potential.values().end());
        const Channel channel(1 + 3 * static_cast<int>(seed % 3));
        const Coupling h(potential, channel, 1.2);
        const Coupling split(Potential(radii, values), channel, 1.2);
        const auto poles = h.log_poles();
        const auto expected = split.log_poles();
        REQUIRE(poles.size() + h.poles_below_window() ==
                expected.size() + split.poles_below_window());
        double worst = 0;
        for (std::size_t i = 1; i <= poles.size(); ++i) {
            worst =
                std::max(worst, std::abs(poles[poles.size() - i] - expected[expected.size() - i]));
        }
        CHECK(worst < 1e-10);
    }
}

TEST_CASE("many cutoffs at once give the values of single calls, on any number of threads") {
    test::Dice dice(7);
    const Coupling h(test::random_steps(dice, 40, 3000), Channel(1), 1.0);
    Values cutoffs(10'001);
    for (double& cutoff : cutoffs)
        cutoff = std::exp(dice.uniform(h.window().lower - 2, h.window().upper + 2));
    const Values values = test::on_threads(1, [&] { return h(cutoffs); });
    CHECK(values == test::on_threads(3, [&] { return h(cutoffs); }));
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        worst = std::max(worst, test::error(values[i], h(cutoffs[i])));
    CHECK(worst < 1e-10);
}

TEST_CASE("there is no loss under three poles") {
    CHECK_FALSE(lc_loss(Values{1, 2}).has_value());
    CHECK_FALSE(log_period(Values{1}).has_value());
    CHECK(lc_loss(Values{0, 1, 4}) == 0.5);
    CHECK(coverage(Values{1, 2, 4}, Window<double>{0, 6}) == 0.5);
    CHECK_REFUSES("ascend", lc_loss(Values{0, 3, 2}));
}

TEST_CASE("the displacement gives the wanted number of poles") {
    const auto grid = log_grid<double>();
    const Channel channel = Channel::published(1);
    CHECK(std::abs(displacement(power_law(grid, 2, 0), channel, half_pi) - 0.76724746071) < 1e-11);
    for (const double poles : {10, 100, 100'000}) {
        const double s = displacement(power_law(grid, 2, 0), Channel(1), 0.8, poles);
        CHECK(std::abs(double(Coupling(power_law(grid, 2, s), Channel(1), 0.8).pole_count()) -
                       poles) <= 1);
    }
    CHECK_REFUSES("attracts", displacement(power_law(grid, 2, 0), Channel(2), 1.0));
}

TEST_CASE("input past the limits is refused") {
    const auto well = [](double u) { return Potential(Values{0.5, 1}, Values{0, u}); };
    const Coupling crowded(well(-1e17), Channel(1), 1.0);
    CHECK(crowded.pole_count() > limits::poles);
    CHECK_REFUSES("past the limit", crowded.log_poles());
    CHECK_REFUSES("too many poles", Coupling(well(-1e60), Channel(1), 1.0));
    CHECK_REFUSES("overflows", Coupling(well(1e308), Channel(1), 0.1));
    CHECK_REFUSES("order", Coupling(well(-1), Channel(5000), 1.0));
    CHECK_REFUSES("alpha", Coupling(well(-1), Channel(1), 2.0));
    CHECK_REFUSES("cutoff", crowded(0.0));
    CHECK_REFUSES("cutoff", crowded(NAN));
}
