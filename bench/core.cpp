#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <threebody/coupling.hpp>
#include <threebody/displacement.hpp>
#include <threebody/ml/random.hpp>
#include <threebody/propagate.hpp>
#include <threebody/sensitivity.hpp>

#include "boost_chain.hpp"
#include "suite.hpp"

namespace bench {

using namespace threebody;

namespace {

constexpr double alpha = std::numbers::pi / 2;

#ifdef THREEBODY_PORTABLE
constexpr bool portable = true;
#else
constexpr bool portable = false;
#endif

/// 1/r^2 with a number of poles. Order 1, the paper's, is Boost's fastest.
struct Case {
    std::size_t steps = 1000;
    double poles = 100;
    int node = 1;
    bool irregular = false;

    [[nodiscard]] Channel channel() const {
        return node == 1 ? Channel::published(1) : Channel(node);
    }

    template <class Real = double>
    [[nodiscard]] Potential<Real> potential() const {
        Grid<Real> grid = log_grid<Real>(steps);
        if (irregular) {
            ml::Random random(1);
            std::vector<Real> radii;
            for (const Real r : grid.radii())
                radii.push_back(r * static_cast<Real>(std::exp(random.uniform(-5, 5) /
                                                               static_cast<double>(steps))));
            grid = Grid(radii);
        }
        return power_law(
            grid, 2,
            displacement(power_law(grid, 2, 0), channel(), Real(alpha), static_cast<Real>(poles)));
    }
};

/// Times work(potential, channel) on a case.
template <class Real = double, class Work>
void add_case(Timing timing, const Case& c, Work work) {
    timing.prepare = [=] {
        return [work, channel = c.channel(), potential = c.potential<Real>()] {
            benchmark::DoNotOptimize(work(potential, channel));
        };
    };
    add(timing);
}

constexpr auto boost_chain = []<class Real>(const Potential<Real>& u, const Channel& c) {
    return BoostChain(u, c)(Real(1e-3));
};
constexpr auto our_chain = []<class Real>(const Potential<Real>& u, const Channel& c) {
    return log_derivative(u, c, Real(alpha));
};
constexpr auto boost_poles = []<class Real>(const Potential<Real>& u, const Channel& c) {
    return BoostChain(u, c).log_poles();
};
constexpr auto our_poles = []<class Real>(const Potential<Real>& u, const Channel& c) {
    return Coupling(u, c, Real(alpha)).log_poles();
};

template <class Real = double, class Ours, class Peer>
void add_pair(const std::string& name, const Case& c, Ours ours, Peer peer, double goal = 2,
              double flops = 0) {
    add_case<Real>({"boost/" + name, {}}, c, peer);
    add_case<Real>({name, {}, 1, 1, flops}, c, ours);
    compare(name, "boost/" + name, goal);
}

/// A peer that computed something else would make the ratios worthless.
void check_peer() {
    const Case c{.node = 4, .irregular = true};
    const auto ours = our_poles(c.potential(), c.channel());
    const auto theirs = boost_poles(c.potential(), c.channel());
    const double h = Coupling(c.potential(), c.channel(), alpha)(1e-3);
    if (ours.size() != theirs.size() || std::abs(ours.back() - theirs.back()) > 1e-10 ||
        std::abs(boost_chain(c.potential(), c.channel()) / h - 1) > 1e-8) {
        throw std::logic_error("the peer disagrees with the library");
    }
}

void add_headline() {
    // A step: 5 for q, 48 for the four polynomials of degree 6, and 12 for the product.
    constexpr double flops = 65 * 1000;
    add_pair("chain", {}, our_chain, boost_chain, portable ? 10 : 60, flops);
    constexpr std::size_t rows = 1024;
    for (const int threads : {1, 2}) {
        add({threads == 1 ? "chain/batch" : "chain/batch/2_threads",
             [] {
                 const Potential<double> one = Case().potential();
                 std::vector<double> values;
                 for (std::size_t i = 0; i < rows; ++i)
                     values.insert(values.end(), one.values().begin(), one.values().end());
                 return [=] {
                     benchmark::DoNotOptimize(
                         log_derivatives(one.grid(), values, Case().channel(), alpha));
                 };
             },
             rows, threads, flops});
    }
    compare("chain/batch", "boost/chain", portable ? 10 : 120);
    compare("chain/batch/2_threads", "chain/batch", 1.8);
    add_case({"coupling", {}}, {},
             [](const auto& u, const Channel& c) { return Coupling(u, c, alpha)(1e-3); });
    compare("coupling", "boost/chain", portable ? 10 : 40);
}

void add_chains() {
    for (const std::size_t steps : {10, 100, 10'000, 100'000, 1'000'000}) {
        add_pair("chain/steps:" + std::to_string(steps), {.steps = steps}, our_chain, boost_chain);
    }
    for (const std::size_t steps : {1000, 100'000}) {
        add_pair("chain/irregular:" + std::to_string(steps), {.steps = steps, .irregular = true},
                 our_chain, boost_chain);
    }
    for (const int node : {4, 20})
        add_pair("chain/node:" + std::to_string(node), {.node = node}, our_chain, boost_chain);
    for (const int poles : {2000, 10'000, 100'000}) {
        add_pair("chain/poles:" + std::to_string(poles), {.poles = static_cast<double>(poles)},
                 our_chain, boost_chain);
    }
    add_pair<float>("chain/float", {}, our_chain, boost_chain);
    // Boost.Math has no complex Bessel functions, so its real chain stands in.
    add_case({"chain/complex", {}}, {}, [](const auto& u, const Channel& c) {
        return log_derivative(u, c, alpha, std::complex(30.0, -8.0));
    });
    compare("chain/complex", "boost/chain");
    const auto from_nothing = [](auto work) {
        return [=](const auto& /*unused*/, const Channel& c) {
            // A new grid each time, so that nothing can be left over from the last call.
            static double range = 12;
            range = range == 12 ? 11.9 : 12;
            return work(
                sample(log_grid<double>(1000, range), [](double r) { return -380 / (r * r); }), c);
        };
    };
    add_pair("coupling/with_set_up", {}, from_nothing([](const auto& u, const Channel& c) {
                 return Coupling(u, c, alpha)(1e-3);
             }),
             from_nothing(boost_chain));
}

void add_poles() {
    for (const int poles : {3, 100, 2000, 10'000, 100'000, 1'000'000}) {
        add_pair("poles:" + std::to_string(poles), {.poles = static_cast<double>(poles)}, our_poles,
                 boost_poles);
    }
    add_pair("poles/node:20", {.poles = 10'000, .node = 20}, our_poles, boost_poles);
    add_pair<float>("poles/float", {}, our_poles, boost_poles);
    for (const std::size_t steps : {10, 1000, 100'000}) {
        const std::string size = "/steps:" + std::to_string(steps);
        add_case({"lc_loss" + size, {}}, {.steps = steps},
                 [](const auto& u, const Channel& c) { return lc_loss(our_poles(u, c)); });
        add_case({"gradient" + size, {}}, {.steps = steps},
                 [](const auto& u, const Channel& c) { return lc_loss_gradient(u, c, alpha); });
        compare("gradient" + size, "lc_loss" + size, 0.25);
    }
}

void add_cutoffs(const std::string& name, bool ascending) {
    constexpr std::size_t count = 100'000;
    const auto cutoffs = [=] {
        ml::Random random(2);
        std::vector<double> values(count);
        for (double& value : values) value = std::exp(random.uniform(-12.3, -0.4));
        if (ascending) std::ranges::sort(values);
        return values;
    };
    add({"boost/" + name,
         [=] {
             return [h = BoostChain(Case().potential(), Case().channel()), values = cutoffs()] {
                 for (const double cutoff : values) benchmark::DoNotOptimize(h(cutoff));
             };
         },
         count});
    add({name,
         [=] {
             return [h = Coupling(Case().potential(), Case().channel(), alpha),
                     values = cutoffs()] { benchmark::DoNotOptimize(h(values)); };
         },
         count});
    compare(name, "boost/" + name);
}

}  // namespace

void add_core() {
    check_peer();
    add_headline();
    if (portable) return;
    add_chains();
    add_poles();
    add_cutoffs("cutoffs/ascending", true);
    add_cutoffs("cutoffs/scattered", false);
}

}  // namespace bench
