#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <unistd.h>

#include <threebody/io/spectrum_file.hpp>
#include <threebody/spectral/analysis.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::spectral;
using test::error;
using threebody::Progress;
using threebody::Random;
using threebody::io::SpectrumKind;

namespace {

threebody::io::SpectrumFile through_file(const Eigen::MatrixXd& matrix,
                                         const threebody::io::SpectrumFileOptions& options = {}) {
    struct Scratch {
        std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("threebody-spectrum-" + std::to_string(getpid()) + ".csv");
        ~Scratch() { std::filesystem::remove(path); }
    } const scratch;
    std::ofstream(scratch.path) << matrix.format(Eigen::IOFormat(17, Eigen::DontAlignCols, ","));
    return threebody::io::read_spectrum_file(scratch.path, options);
}

}  // namespace

TEST_CASE("a file is taken for data, a covariance or eigenvalues by its shape") {
    Eigen::MatrixXd data = planted_data(60, 12, {1, 9}, Random(1));
    data.col(3).setOnes();
    const auto rows = through_file(data);
    CHECK(rows.kind == SpectrumKind::data);
    CHECK(detect_in_file(rows).constant_columns == std::vector<std::size_t>{3});
    CHECK(detect_in_file(through_file(data, {.columns = {"2", "4", "5"}})).constant_columns ==
          std::vector<std::size_t>{3});
    CHECK(through_file(data.transpose(), {.transpose = true}).data == data);

    const Eigen::MatrixXd centred = data.rowwise() - data.colwise().mean();
    const Eigen::MatrixXd covariance = centred.transpose() * centred / 59;
    const auto matrix = through_file(covariance, {.samples = 60});
    CHECK(matrix.kind == SpectrumKind::covariance);
    CHECK(matrix.constant_variables == 1);
    CHECK(error(sample_spectrum(matrix).eigenvalues()[0], sample_spectrum(rows).eigenvalues()[0]) <
          1e-13);
    CHECK(detect_in_file(matrix).signal);
    CHECK(through_file(covariance, {.kind = SpectrumKind::data}).kind == SpectrumKind::data);

    const Eigen::Vector3d values(3.5, 2.5, 1.5);
    const auto list = through_file(values, {.samples = 60, .zero_mean = true});
    CHECK(list.kind == SpectrumKind::eigenvalues);
    CHECK(sample_spectrum(list).degrees() == 60);

    CHECK_THROWS_AS(through_file(data, {.samples = 60}), threebody::io::WrongSampleSize);
    CHECK_THROWS_AS(detect_in_file(through_file(values)), threebody::io::WrongSampleSize);
    CHECK_THROWS_AS(through_file(data, {.kind = SpectrumKind::eigenvalues}),
                    threebody::io::UnclearTable);
}

TEST_CASE("the spread of a spectrum tells the size of its sample") {
    const std::size_t degrees = estimate_degrees(noise_spectrum(900, 300, Random(2)).eigenvalues());
    // The spread of noise varies by 2 / P, and is too large by 1 / P.
    CHECK(error(static_cast<double>(degrees), 900.0) < 0.025);
    CHECK(estimate_degrees(noise_spectrum(40, 300, Random(2)).eigenvalues(), 300) == 40);
}

TEST_CASE("the analysis of a spectrum is that of its separate calls") {
    const FlowAnalysis law = analyse_flow(SpikedModel{.ratio = 0.75});
    CHECK(law.converged());
    CHECK(error(law.lambda0_squared.value(), 0.16212905680001138) < 1e-12);
    CHECK_FALSE(law.smoothed_lambda0_squared);
    CHECK(law.region.size() == 1079);

    const FlowAnalysis ising = analyse_flow(PowerLaw(3));
    CHECK_FALSE(ising.law);
    CHECK(ising.fixed_point.value().nu == fixed_point(PowerLaw(3), 1).value().nu);

    const SpikedModel model{.ratio = 0.5, .signal = {3, 2}, .seed = 4};
    const FlowAnalysis spiked = analyse_flow(model, {.samples = 100, .threshold = true});
    const Empirical sample(
        data_spectrum(planted_data(100, 50, model.signal, Random(4))).eigenvalues());
    CHECK(spiked.region.cells ==
          symmetric_region(sample, {}, noise_scales(MarchenkoPastur(0.5), 100)).cells);
    CHECK(spiked.threshold.value().scan[8].region == spiked.region.size());

    CHECK_REFUSES("spiked model", analyse_flow(PowerLaw(3), {.threshold = true}));
    CHECK_REFUSES("upwards", analyse_flow(PowerLaw(3), {.end = 2}));
    CHECK_REFUSES("beyond the edge", analyse_flow(SpikedModel{.ratio = 0.5}, {.start = 100}));
}

TEST_CASE("each long spectral call reports rising shares on its own thread, and can be stopped") {
    const Eigen::MatrixXd data = planted_data(260, 210, {1, 9}, Random(3));
    const MarchenkoPastur law(0.75);
    const Scales scales = noise_scales(law, 2000);
    const std::vector<std::function<void(const Progress&)>> calls{
        [&](const Progress& p) { static_cast<void>(white_noise(9, 9, Random(1), p)); },
        [&](const Progress& p) { static_cast<void>(with_signal(data, {2, 1}, Random(1), p)); },
        [&](const Progress& p) { static_cast<void>(noise_spectrum(300, 250, Random(1), p)); },
        [&](const Progress& p) { static_cast<void>(data_spectrum(data, Scaling::none, p)); },
        [&](const Progress& p) {
            static_cast<void>(covariance_eigenvalues(data.transpose() * data, p));
        },
        [&](const Progress& p) { static_cast<void>(detect(data, {.permutations = 39}, p)); },
        [&](const Progress& p) {
            static_cast<void>(diagnose(data_spectrum(data), {.draws = 2}, p));
        },
        [&](const Progress& p) {
            static_cast<void>(flow_batch(law, Box().centres(), scales, {}, p));
        },
        [&](const Progress& p) { static_cast<void>(symmetric_region(law, {}, scales, {}, p)); },
        [&](const Progress& p) {
            static_cast<void>(
                analyse_flow(SpikedModel{.signal = {1, 1}}, {.samples = 40, .threshold = true}, p));
        }};
    const std::thread::id caller = std::this_thread::get_id();
    for (std::size_t i = 0; i < calls.size(); ++i) {
        INFO("call " << i);
        bool on_caller = true;
        const std::vector<double> shares = test::on_threads(2, [&] {
            std::vector<double> seen;
            calls[i]([&](double share) {
                on_caller = on_caller && std::this_thread::get_id() == caller;
                seen.push_back(share);
            });
            return seen;
        });
        CHECK(on_caller);
        // Two stages may round their common share differently.
        CHECK(std::ranges::adjacent_find(
                  shares, [](double a, double b) { return b < a - 1e-15; }) == shares.end());
        REQUIRE_FALSE(shares.empty());
        CHECK(error(shares.back(), 1.0) < 1e-15);
        CHECK_THROWS_WITH(calls[i]([](double) { throw std::runtime_error("stop"); }), "stop");
    }
}
