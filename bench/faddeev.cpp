#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/trimer.hpp>

#include "suite.hpp"

namespace bench {

namespace {

namespace faddeev = threebody::faddeev;

/// The peer's hand-made grid for a model, and the tolerance at which we are as accurate as it is.
struct PeerGrid {
    const char* model;
    std::size_t states;
    double r_max;
    double unknowns;
    double tolerance;
};

/// All that the peer does, on one plane with its box and at least as many unknowns; the peer's grid
/// is polar, so it cannot be taken over node by node. As there, a coarser grid gives the first
/// energies. Returns the energy of the last level.
double solve_on(const PeerGrid& grid) {
    using namespace faddeev::detail;
    const faddeev::PairPotential potential = faddeev::model(grid.model).potential();
    benchmark::DoNotOptimize(
        faddeev::dimers(potential, {.tolerance = 1e-6, .levels = 1}).converged);
    const auto equation_with = [&](const Problem& problem, double unknowns) {
        const auto axis = [&](Survey::Coordinate coordinate, double elements) {
            const Edges edges =
                problem.pair->mesh(coordinate, std::numbers::sqrt2 * grid.r_max, 3.5, 2);
            const std::size_t count = edges.size() - 1;
            return Axis(
                distribute(edges, std::vector(count, elements / static_cast<double>(count))));
        };
        const Axis x = axis(Survey::Coordinate::pair, (std::sqrt(unknowns) + 1) / degree);
        return Equation(problem,
                        {x,
                         axis(Survey::Coordinate::spectator,
                              (unknowns / static_cast<double>(x.size()) + 1) / degree),
                         1},
                        1);
    };
    const Survey soft(potential, 7);
    const Survey hard(potential, 70);
    const Problem rough{&soft, {}, soft.reach(1e-5), {}};
    const Problem exact{&hard, {}, hard.reach(1e-9), {}};
    const Equation coarse = equation_with(rough, grid.unknowns / 4);
    const Equation fine = equation_with(exact, grid.unknowns);
    Locator locator(coarse, 2 / std::pow(soft.range(), 2));
    std::vector<Field<float>> fields;
    faddeev::detail::State state{};
    while (fields.size() < grid.states) {
        state = locator.next();
        const bool found = polish(coarse, state, 1e-3);
        state = transferred(state, coarse.plane(), fine.plane());
        if (!found || !polish(fine, state, grid.tolerance / 10))
            throw std::runtime_error("a level was lost");
        fields.emplace_back(fine.plane(), state.coefficients.cast<float>());
    }
    benchmark::DoNotOptimize(profiles(fine.plane(), fields, 1).front().norm());
    return state.energy * potential.hbar2_over_m;
}

Timing solving(const std::string& name, const char* model, const faddeev::TrimerOptions& options) {
    return {name, [=]() -> Job {
                return [=] {
                    if (!faddeev::trimers(faddeev::model(model).potential(), options).converged())
                        throw std::runtime_error(name + " failed");
                };
            }};
}

}  // namespace

void add_faddeev() {
    add_on_both(solving("trimer/lm2m2/all_waves", "lm2m2", {.tolerance = 1e-4}), 1.1);
    compare("trimer/lm2m2/all_waves", "scipy/trimer/lm2m2/l14", 10);
    for (const PeerGrid& grid :
         {PeerGrid{"volkov", 1, 30, 936, 1e-7}, PeerGrid{"mtv", 1, 35, 1880, 3e-7},
          PeerGrid{"he-gauss", 2, 2500, 2268, 1e-7}, PeerGrid{"unitary", 3, 12'000, 5320, 5e-7},
          PeerGrid{"lm2m2", 2, 1000, 14'310, 3e-6}}) {
        const std::string name = std::string("trimer/") + grid.model;
        add_on_both({name + "/same_size",
                     [=]() -> Job { return [=] { benchmark::DoNotOptimize(solve_on(grid)); }; }},
                    1.1);
        compare(name + "/same_size", "scipy/" + name, 3);
        add(solving(name + "/own_grid", grid.model,
                    {.tolerance = grid.tolerance, .states = grid.states, .l_max = 0}));
        compare(name + "/own_grid", "scipy/" + name);
    }
    add({"adiabatic/volkov", []() -> Job {
             return [] {
                 benchmark::DoNotOptimize(
                     faddeev::adiabatic(faddeev::model("volkov").potential(),
                                        std::vector{1.0, 3.0, 10.0, 20.0, 50.0})
                         .size());
             };
         }});
    compare("adiabatic/volkov", "scipy/adiabatic/volkov");
}

}  // namespace bench
