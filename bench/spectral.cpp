#include <memory>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <threebody/io/npy.hpp>
#include <threebody/spectral/permutation.hpp>
#include <threebody/spectral/region.hpp>
#include <threebody/spectral/synthetic.hpp>

#include "command.hpp"

namespace bench {

using namespace threebody::spectral;

namespace {

const MarchenkoPastur& noise() {
    static const MarchenkoPastur law(0.75);
    return law;
}

void add_flows() {
    for (const Box& box : {Box(), Box{{-0.2, 0, 32}, {0, 0.05, 32}, {0, 0.01, 32}}}) {
        const std::size_t cells = box.centres().size();
        const std::string name = fmt::format("region:{}", cells);
        add_on_both({name,
                     [=] {
                         return [box, scales = noise_scales(noise(), 2000)] {
                             benchmark::DoNotOptimize(symmetric_region(noise(), box, scales));
                         };
                     },
                     static_cast<double>(cells)},
                    cells > 2000 ? 1.5 : 0);
        compare(name, "numpy/" + name, 20);
    }
    for (const auto& [word, scheme] : {std::pair{"symmetric", Scheme::symmetric},
                                       {"lpa", Scheme::lpa},
                                       {"lpa_prime", Scheme::lpa_prime}}) {
        const FlowOptions options{{scheme}, 1e-8};
        Box box = Box::usual(options.model);
        box.leading.cells = 5;
        box.quartic.cells = 4;
        box.sextic.cells = 3;
        const std::string name = fmt::format("flow/{}", word);
        add({name,
             [=] {
                 return [options, starts = box.centres(), scales = noise_scales(noise(), 2000)] {
                     for (const Couplings& start : starts)
                         benchmark::DoNotOptimize(flow(noise(), start, scales, options));
                 };
             },
             60});
        compare(name, "scipy/" + name, 100);
    }
}

/// Its signal keeps the test from stopping early.
Eigen::MatrixXd signal_data(std::size_t samples, std::size_t variables) {
    return planted_data(samples, variables, {1, 20}, threebody::Random(1));
}

/// Times are for one permutation.
void add_detection(std::size_t samples, std::size_t variables, std::size_t permutations) {
    const std::string shape = fmt::format(":{}x{}", samples, variables);
    add_on_both(
        {"permute" + shape,
         [=] {
             return [=, data = signal_data(samples, variables)] {
                 benchmark::DoNotOptimize(permutation_test(data, {.permutations = permutations}));
             };
         },
         static_cast<double>(permutations)},
        samples == 400 ? 1.8 : 0);
    for (const char* peer : {"numpy/permute", "tuned/permute"})
        compare("permute" + shape, peer + shape);
    if (samples < 400) return;
    add_command("command/detect" + shape, 199, [=](const support::Folder& folder) {
        const Eigen::MatrixXd by_rows = signal_data(samples, variables).transpose();
        threebody::io::save_npy<double>(folder / "x.npy", std::span(by_rows.data(), by_rows.size()),
                                        variables);
        return support::Words{"detect", folder / "x.npy"};
    });
    for (const char* peer : {"numpy/permute", "tuned/permute"})
        compare("command/detect" + shape, peer + shape);
}

}  // namespace

void add_spectral() {
    add_flows();
    add_detection(50, 10, 199);
    add_detection(400, 300, 199);
    add_detection(100, 5000, 199);
    add_detection(2000, 1500, 40);
    add({"spectrum:2000x1500", [] {
             return [data = signal_data(2000, 1500)] {
                 benchmark::DoNotOptimize(data_spectrum(data));
             };
         }});
    compare("spectrum:2000x1500", "numpy/spectrum");
}

}  // namespace bench
