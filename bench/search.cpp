#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <threebody/io/npy.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/random_potentials.hpp>

#include "command.hpp"

namespace bench {

using namespace threebody;

namespace {

/// Multiply-adds of one sample. Each is two operations in float, which count as one in double.
double multiply_adds(const std::vector<ml::Shape>& shapes) {
    double sum = 0;
    for (const ml::Shape& shape : shapes)
        sum += static_cast<double>(shape.inputs * shape.outputs * shape.positions);
    return sum;
}

ml::Rows<> random_potentials(std::size_t count) {
    return search::as_rows(search::PotentialGenerator().rows(count, 77));
}

/// The paper's ensemble after a very short training, which changes nothing in its cost.
search::VaeCodec vae_codec() {
    const ml::Rows<> rows = random_potentials(300);
    ml::Booster<ml::Vae<>> booster({{}, rows}, {{}, rows}, {.schedule = {.epochs = 1}},
                                   ml::Random(1));
    for (int member = 0; member < 8; ++member) booster.add_member();
    return search::VaeCodec(booster.ensemble());
}

search::PcaCodec pca_codec() {
    const ml::Rows<> rows = random_potentials(3000);
    return search::PcaCodec(ml::fit_pca(rows, 24, ml::Random(1)));
}

void add_learning() {
    const double decoder = multiply_adds(ml::Architecture().decoder(1000));
    constexpr int steps = 300;
    // Each step passes through each layer three times.
    add_on_both({"training_step",
                 [] {
                     return [rows = random_potentials(steps * 30UL)] {
                         benchmark::DoNotOptimize(ml::Vae<>::train(
                             rows, rows, {.schedule = {.epochs = 1}}, ml::Random(1)));
                     };
                 },
                 steps, 1, 3 * 30 * (decoder + multiply_adds(ml::Architecture().encoder()))},
                0);
    compare("training_step/2_threads", "torch/training_step", 4);
    compare("training_step", "torch/training_step/1_thread");
    add({"decode",
         [] {
             return [codec = vae_codec(), latent = ml::standard_normal(1000, 24, ml::Random(1))] {
                 benchmark::DoNotOptimize(codec.decode(latent));
             };
         },
         1000, 1, 8 * decoder});
    compare("decode", "torch/decode", 3);
}

template <class MakeCodec>
void add_generation(const std::string& name, MakeCodec make_codec) {
    add_on_both({name, [=] {
                     const auto codec = std::make_shared<decltype(make_codec())>(make_codec());
                     const ml::BatchLoss loss = search::latent_loss(*codec);
                     return [codec, loss, first = ml::first_generation(24, loss)] {
                         ml::Populations state = first;
                         ml::evolve(state, loss);
                     };
                 }});
}

void add_headers() {
    constexpr std::size_t count = 20'000;
    add_on_both({"generate",
                 [] {
                     return [] {
                         benchmark::DoNotOptimize(search::PotentialGenerator().rows(count, 3));
                     };
                 },
                 count});
    compare("generate", "scipy/generate", 100);
    add_on_both({"scores",
                 [] {
                     return [rows = random_potentials(count)] {
                         benchmark::DoNotOptimize(scores(log_grid<double>(), ml::as_span(rows)));
                     };
                 },
                 count});
    compare("scores", "scipy/lc_loss", 1000);
    add_generation("generation/vae", vae_codec);
    add_generation("generation/pca", pca_codec);
}

template <class Real>
void add_loss_command(const std::string& name, std::size_t count, double goal) {
    add_command(name, static_cast<double>(count), [=](const support::Folder& folder) {
        io::save_npy(folder / "x.npy", search::PotentialGenerator().rows<Real>(count, 5));
        return Words{"loss", folder / "x.npy"};
    });
    compare(name, "scipy/lc_loss", goal);
}

void add_commands() {
    add_loss_command<float>("command/loss:50000", 50'000, 1000);
    add_loss_command<double>("command/loss:50000/float64", 50'000, 1000);
    add_loss_command<float>("command/loss:500000", 500'000, 1000);
    add_loss_command<float>("command/loss:10", 10, 2);
    add_command("command/generate", 33'000, [](const support::Folder& folder) {
        return Words{"generate", "--out", folder / "x.npy"};
    });
    compare("command/generate", "scipy/generate", 100);
    add_command("command/coupling", 1, [](const support::Folder&) {
        return Words{"coupling", "--power", "2", "--displacement", "0.742"};
    });
    compare("command/coupling", "scipy/lc_loss");
}

}  // namespace

void add_search() {
    add_headers();
    add_learning();
    add_commands();
}

}  // namespace bench
