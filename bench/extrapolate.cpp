#include <cmath>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <threebody/extrapolate/isu.hpp>
#include <threebody/extrapolate/tuda.hpp>
#include <threebody/faddeev/oscillator.hpp>

#include "suite.hpp"

namespace bench {

using namespace threebody;
using namespace threebody::extrapolate;

namespace {

std::vector<faddeev::OscillatorLevel> volkov(const std::vector<double>& frequencies,
                                             const faddeev::OscillatorOptions& options) {
    const auto force = [](double r) {
        return 144.86 * std::exp(-r * r / (0.82 * 0.82)) - 83.34 * std::exp(-r * r / (1.6 * 1.6));
    };
    return faddeev::oscillator_levels(force, 41.47, frequencies, options);
}

/// The 81 points that peers/time_extrapolate.py computes too.
BasisTable volkov_table() {
    std::vector<Point> points;
    for (const auto& level : volkov({10, 12.5, 15, 17.5, 20, 22.5, 25, 27.5, 30}, {3, 18, 2}))
        points.push_back({level.nmax, level.hbar_omega, level.energy});
    return {points, Observable::energy};
}

}  // namespace

void add_extrapolate() {
    // The peer solves both systems at one Nmax; this solves every smaller Nmax as well.
    for (const int nmax : {10, 160}) {
        const std::string name = "oscillator:" + std::to_string(nmax);
        add({name, [=] {
                 return [=] {
                     for (const int bodies : {2, 3})
                         benchmark::DoNotOptimize(volkov({20}, {bodies, nmax}));
                 };
             }});
        compare(name, "scipy/" + name);
    }

    constexpr std::size_t networks = 256;
    const auto isu = [] {
        return [ensemble = IsuEnsemble(volkov_table())] {
            benchmark::DoNotOptimize(ensemble.train(0, networks));
        };
    };
    add({"isu", isu, networks});
    add({"isu/2_threads", isu, networks, 2});
    compare("isu", "scipy/isu", 20);
    compare("isu/2_threads", "isu", 1.8);

    // One step, in which each sample passes three times through each layer.
    constexpr ml::Index steps = 200;
    for (const ml::Index batch : {64, 512}) {
        const std::string name = "tuda_step:" + std::to_string(batch);
        add({name,
             [=] {
                 return [=, examples = ml::standard_normal(steps * batch, 13, Random(1))] {
                     benchmark::DoNotOptimize(train_tuda(examples, 0, 1, {steps * batch, batch}));
                 };
             },
             steps, 1, 3.0 * static_cast<double>(batch) * (12 * 48 + 48 * 48 + 48 * 24 + 24)});
        compare(name, "torch/" + name, 3);
    }
}

}  // namespace bench
