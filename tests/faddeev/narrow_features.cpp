#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include <threebody/faddeev/detail/potential/analyzed_potential.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/random.hpp>

#include "sampled.hpp"
#include "support/check.hpp"

using namespace threebody::faddeev;
using test::error;
using threebody::faddeev::detail::AnalyzedPotential;

namespace {

/// U is constant from the end of the layer before, and zero beyond the last.
struct Layer {
    double end;
    double u;
};

PairPotential layered(const std::vector<Layer>& layers) {
    return {[=](double r) {
        const auto layer = std::ranges::upper_bound(layers, r, {}, &Layer::end);
        return layer == layers.end() ? 0 : layer->u;
    }};
}

/// The number of levels below an energy: the nodes of the closed-form solution.
std::size_t levels_below(const std::vector<Layer>& layers, double energy) {
    double value = 0;
    double slope = 1;
    std::size_t nodes = 0;
    for (double start = 0; const auto& [end, u] : layers) {
        const double k = std::sqrt(std::abs(u - energy));
        const double phase = k * (end - start);
        // A step of less than pi holds at most one node.
        const int steps = u < energy ? 1 + static_cast<int>(phase) : 1;
        const double tangent = u < energy ? std::tan(phase / steps) : std::tanh(phase);
        for (int step = 0; step < steps; ++step) {
            const double next = value + slope * tangent / k;
            slope += (u < energy ? -k : k) * tangent * value;
            if (next * value < 0) ++nodes;
            const double norm = std::hypot(next, slope);
            value = next / norm;
            slope /= norm;
        }
        start = end;
    }
    return nodes + (value * (slope + std::sqrt(-energy) * value) < 0 ? 1 : 0);
}

std::vector<double> layered_levels(const std::vector<Layer>& layers) {
    const double ceiling = -1e-16 / std::pow(layers.back().end, 2);
    std::vector<double> levels(levels_below(layers, ceiling));
    for (std::size_t n = 0; n < levels.size(); ++n) {
        double low = std::ranges::min(layers, {}, &Layer::u).u;
        double high = ceiling;
        for (int step = 0; step < 60; ++step) {
            const double middle = -std::sqrt(low * high);
            (levels_below(layers, middle) > n ? high : low) = middle;
        }
        levels[n] = high;
    }
    return levels;
}

void check_dimers(const PairPotential& potential, const std::vector<double>& exact,
                  double tolerance = 1e-8) {
    const Dimers pair = dimers(potential);
    CHECK(pair.converged());
    REQUIRE(pair.levels.size() == exact.size());
    for (std::size_t n = 0; n < exact.size(); ++n)
        CHECK(error(pair.levels[n].energy, exact[n]) < tolerance);
}

double hump(double r, double centre, double width) {
    return std::exp(-std::pow((r - centre) / width, 2));
}

double log_uniform(threebody::Random& random, double low, double high) {
    return std::exp(random.uniform(std::log(low), std::log(high)));
}

/// The potential as a table prints it, with so many significant digits.
PairPotential printed(const PairPotential& potential, int digits) {
    return {[=](double r) {
                const double v = potential.v(r);
                if (v == 0) return v;
                const double unit = std::pow(10, std::floor(std::log10(std::abs(v))) + 1 - digits);
                return unit * std::round(v / unit);
            },
            potential.hbar2_over_m};
}

bool within_factor(double value, double expected, double factor) {
    UNSCOPED_INFO(value << " against " << expected);
    return value > expected / factor && value < expected * factor;
}

}  // namespace

TEST_CASE("A square shell far outside a Gaussian well binds its own level") {
    const Dimers pair =
        dimers({[](double r) { return -3 * std::exp(-r * r) - (r > 10 && r < 11 ? 10 : 0); }});
    CHECK(pair.converged());
    REQUIRE(pair.levels.size() == 2);
    // The shell's level reaches the well only with exp(-40).
    CHECK(error(pair.levels[0].energy, layered_levels({{10, 0}, {11, -10}}).front()) < 1e-9);
}

TEST_CASE("Lone square shells have their closed-form levels, in any units") {
    threebody::Random random(31);
    for (int trial = 0; trial < 80; ++trial) {
        const double radius = log_uniform(random, 1e-12, 1e12);
        const double width = radius * (trial < 40 ? 0.1 : log_uniform(random, 1.0 / 500, 0.1));
        // A thin shell binds from an area of 1 / radius.
        const double area = log_uniform(random, 1.5, 1000) / radius;
        const std::vector<Layer> layers{{radius, 0}, {radius + width, -area / width}};
        INFO("trial " << trial);
        check_dimers(layered(layers), layered_levels(layers));
    }
}

TEST_CASE("Thin square wells and barriers are found inside and far outside another well") {
    threebody::Random random(32);
    for (int trial = 0; trial < 120; ++trial) {
        const bool marked = trial % 3 == 0;
        const double radius = log_uniform(random, 2e-3, 900);
        const double width = radius * log_uniform(random, marked ? 2e-7 : 1.0 / 500, 0.02);
        const double height =
            (trial % 2 == 0 ? 1 : -1) * log_uniform(random, 0.01, 100) / (radius * width);
        const double well = -log_uniform(random, 4, 100);
        const std::vector<Layer> layers =
            radius < 1
                ? std::vector<Layer>{{radius, well}, {radius + width, well + height}, {1.03, well}}
                : std::vector<Layer>{{1, well}, {radius, 0}, {radius + width, height}};
        PairPotential potential = layered(layers);
        if (marked) potential.knots = {radius, radius + width};
        INFO("trial " << trial << ": " << radius << ' ' << width << ' ' << height);
        check_dimers(potential, layered_levels(layers));
    }
}

TEST_CASE("Thin Gaussian shells have the levels of their staircase limit") {
    threebody::Random random(33);
    for (int trial = 0; trial < 60; ++trial) {
        const bool marked = trial % 5 == 0;
        const double well = trial % 3 == 0 ? 0 : -log_uniform(random, 4, 40);
        const double radius =
            trial % 2 == 0 ? log_uniform(random, 0.01, 0.7) : log_uniform(random, 1.5, 900);
        const double width = radius * log_uniform(random, marked ? 1e-6 : 1e-3, 0.05);
        const double height =
            (trial % 4 == 1 ? 1 : -1) * log_uniform(random, 0.01, 100) / (radius * width);
        const auto v = [=](double r) {
            return (r < 1 ? well : 0) + height * hump(r, radius, width);
        };
        const auto staircase = [&](int steps) {
            std::vector<double> ends{1};
            for (int i = 0; i <= steps; ++i)
                ends.push_back(radius + width * (12.0 * i / steps - 6));
            std::ranges::sort(ends);
            std::vector<Layer> layers;
            for (double start = 0; const double end : ends) {
                const double middle = std::midpoint(start, end);
                layers.push_back({end, v(middle)});
                start = end;
            }
            return layered_levels(layers);
        };
        // The error falls with the square of the step.
        std::vector<double> limit = staircase(1000);
        for (std::size_t n = 0; const double coarse : staircase(500)) {
            limit.at(n) += (limit.at(n) - coarse) / 3;
            ++n;
        }
        INFO("trial " << trial << ": " << radius << ' ' << width << ' ' << height);
        check_dimers({.v = v, .knots = marked ? std::vector{radius} : std::vector<double>{}},
                     limit);
    }
}

TEST_CASE("A thin Poeschl-Teller shell has its closed-form levels") {
    for (const double width : {0.1, 0.01}) {
        const double lambda = 2.5;
        check_dimers(
            {[=](double r) {
                return -lambda * (lambda + 1) / std::pow(width * std::cosh((r - 7) / width), 2);
            }},
            {-std::pow(2.5 / width, 2), -std::pow(1.5 / width, 2), -std::pow(0.5 / width, 2)});
    }
}

TEST_CASE("A spike that is seen but cannot be resolved is refused") {
    PairPotential spike = layered({{1, -4}, {3, 0}, {3 + 3e-10, -1e10}});
    spike.knots = {3, 3 + 3e-10};
    CHECK_REFUSES("too narrow", dimers(spike));
    CHECK_REFUSES("too narrow", dimers({[](double r) { return -1e10 * hump(r, 2, 1e-10); }}));
    CHECK_REFUSES("not finite",
                  dimers({[](double r) { return r > 5.1 && r < 5.12 ? NAN : -std::exp(-r * r); }}));
}

TEST_CASE("A narrow shell sets the scales and draws both meshes to itself") {
    const double width = 0.1;
    const PairPotential potential{
        [=](double r) { return -3 * hump(r, 0, 1) - 400 * hump(r, 50, width); }};
    const AnalyzedPotential analyzed(potential, 10);
    CHECK(std::abs(analyzed.bottom().r - 50) < width);
    CHECK((analyzed.range() > 50 && analyzed.range() < 60));
    CHECK(analyzed.reach(1e-6) > 50 + 5 * width);
    for (const auto coordinate :
         {AnalyzedPotential::Coordinate::pair, AnalyzedPotential::Coordinate::spectator}) {
        const std::vector<double> edges = analyzed.mesh(coordinate, 1000, 3, 3, -250);
        const auto above = std::ranges::upper_bound(edges, 50 + width);
        CHECK(above[0] - above[-1] < 5 * width);
    }
}

TEST_CASE("Gaussians of any width and strength have their own scales") {
    threebody::Random random(34);
    for (int trial = 0; trial < 200; ++trial) {
        const double width = log_uniform(random, 1e-3, 1e3);
        const double strength = (trial % 2 == 0 ? 1 : -1) * log_uniform(random, 1e-12, 1e5);
        const double centre = trial % 4 < 2 ? 0 : width * log_uniform(random, 5, 500);
        const PairPotential potential{
            [=](double r) { return strength / (width * width) * hump(r, centre, width); }};
        const AnalyzedPotential analyzed(potential, 1e3);
        INFO("trial " << trial << ": " << strength << ' ' << centre / width);
        CHECK(within_factor(analyzed.narrowest(), width, 3));
        const double reach = analyzed.reach(std::abs(strength) / (width * width) * std::exp(-9), 0);
        CHECK(reach >= centre + 3 * width);
        CHECK(reach < 1.2 * (centre + 3 * width));
    }
}

TEST_CASE("The narrowest feature is that of the potential, not of its table or its origin") {
    const auto narrowest = [](const PairPotential& potential) {
        return AnalyzedPotential(potential, 10).narrowest();
    };
    constexpr double infinity = std::numeric_limits<double>::infinity();
    CHECK(narrowest({[](double) { return 0.0; }}) == infinity);
    CHECK(narrowest(layered({{1, -5}})) == 0);
    CHECK(narrowest(layered({{1, infinity}})) == 0);
    CHECK(narrowest({[](double r) { return -1e3 * hump(r, 0, 1) - (r < 30 ? 0.01 : 0); }}) == 0);
    CHECK(within_factor(
        narrowest({[](double r) { return -3 * hump(r, 0, 1) - 0.01 * hump(r, 1.1, 0.01); }}), 0.01,
        3));
    CHECK(within_factor(
        narrowest({[](double r) { return -3 * hump(r, 0, 1) - 1e5 * hump(r, 0, 1e-3); }}), 1e-3,
        3));
    CHECK(narrowest({[](double r) { return -3 * std::exp(-r) / r; }}) > 1);
    CHECK(narrowest({[](double r) { return std::min(r * r - 40, 0.0); }}) > 1);
    for (const int digits : {3, 4, 17}) {
        INFO(digits << " digits");
        CHECK(narrowest(test::sampled(printed(test::lennard_jones(50), digits), 0.5, 10, 1000,
                                      false)) > 0.1);
        CHECK(narrowest(test::sampled(printed(model("mtv").potential(), digits), 0.05, 20, 400,
                                      false)) > 0.3);
        const PairPotential shell{[](double r) { return -3 * hump(r, 0, 1) - hump(r, 4, 0.05); }};
        CHECK(within_factor(narrowest(test::sampled(printed(shell, digits), 0, 8, 801, false)),
                            0.05, 3));
    }
}
