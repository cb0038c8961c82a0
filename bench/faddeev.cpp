#include <cmath>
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

/// All that the peer does, on one plane with its box and as many unknowns. The peer's grid is
/// polar, so it cannot be taken over node by node.
double solve_on(const PeerGrid& grid) {
    using namespace faddeev::detail;
    const faddeev::PairPotential potential = faddeev::model(grid.model).potential();
    benchmark::DoNotOptimize(
        faddeev::dimers(potential, {.tolerance = 1e-6, .levels = 1}).converged);
    const Survey survey(potential, 30);
    const auto axis = [&](Survey::Coordinate coordinate) {
        const Edges edges = survey.mesh(coordinate, std::numbers::sqrt2 * grid.r_max, 3.5, 3);
        const double elements = std::round((std::sqrt(grid.unknowns) + 1) / degree + 0.3);
        return Axis(distribute(
            edges,
            std::vector(edges.size() - 1, elements / static_cast<double>(edges.size() - 1))));
    };
    const Problem problem{&survey, {}, survey.reach(1e-9), {}};
    const Equation equation(
        problem, {axis(Survey::Coordinate::pair), axis(Survey::Coordinate::spectator), 1}, 1);
    Locator locator(equation, 2 / std::pow(survey.range(), 2));
    std::vector<Field<float>> fields;
    faddeev::detail::State state{};
    while (fields.size() < grid.states) {
        state = locator.next();
        if (!polish(equation, state, 1e-8)) throw std::runtime_error("a level was lost");
        fields.emplace_back(equation.plane(), state.coefficients.cast<float>());
    }
    benchmark::DoNotOptimize(profiles(equation.plane(), fields, 1).front().norm());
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
