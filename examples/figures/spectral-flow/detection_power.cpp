// How often each statistic rejects at the 5% level, on 400 samples of 300 variables. The single
// statistics get their thresholds from simulated white Gaussian noise.

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/random/student_t_distribution.hpp>

#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/statistics.hpp>
#include <threebody/spectral/detect.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "../figure.hpp"
#include "support/progress.hpp"

using namespace figure;
using namespace threebody::spectral;
using threebody::Random;

namespace {

enum class NoiseKind : std::uint8_t { gaussian, student, unequal };

struct Case {
    const char* label;
    NoiseKind noise;
    Signal signal;
    std::size_t draws;
};

constexpr std::array trials{Case{"Gaussian", NoiseKind::gaussian, {0, 0}, 600},
                            Case{"Student t_5", NoiseKind::student, {0, 0}, 600},
                            Case{"unequal", NoiseKind::unequal, {0, 0}, 600},
                            Case{"13 × 0.35", NoiseKind::gaussian, {13, 0.35}, 200},
                            Case{"13 × 0.5", NoiseKind::gaussian, {13, 0.5}, 200},
                            Case{"13 × 0.65", NoiseKind::gaussian, {13, 0.65}, 600},
                            Case{"13 × 0.8", NoiseKind::gaussian, {13, 0.8}, 200},
                            Case{"1 × 1.5", NoiseKind::gaussian, {1, 1.5}, 200}};

constexpr std::array names{"john", "largest", "region", "dimension", "bare", "detect"};
constexpr std::size_t singles = 4;
using Scores = std::array<double, names.size()>;

Eigen::MatrixXd sample(const Case& kind, std::size_t samples, const Random& random) {
    Eigen::MatrixXd data = planted_data(samples, samples * 3 / 4, kind.signal, random);
    if (kind.noise == NoiseKind::student) {
        Random own = random.stream(2);
        for (double& entry : data.reshaped())
            entry = boost::random::student_t_distribution<double>(5)(own);
    } else if (kind.noise == NoiseKind::unequal) {
        data *= Eigen::VectorXd::LinSpaced(data.cols(), 0.8, 1.2).cwiseSqrt().asDiagonal();
    }
    return data;
}

/// The single statistics, with the sign that makes a signal raise them, and 1 if `detect` finds a
/// signal in the bare spectrum.
Scores scores(const SampleSpectrum& spectrum) {
    const Diagnostics rg = diagnose(spectrum, {.draws = 0}).value();
    const auto quartic = each(rg.dimensions, [](const auto& row) { return row.quartic.value; });
    const Detection bare = detect(spectrum);
    return {bare.john.statistic, bare.largest.statistic, -rg.region.value,
            -threebody::numerics::mean(quartic), bare.signal ? 1.0 : 0.0};
}

template <class Draw>
std::vector<Scores> repeat(const std::string& label, std::size_t count, Draw one) {
    std::vector<Scores> all(count);
    support::ProgressBar bar(label);
    threebody::numerics::parallel_for(
        count, [&](std::size_t i) { all[i] = one(i); }, [&](double share) { bar.update(share); });
    return all;
}

Figures draw(bool reduced) {
    const std::size_t samples = reduced ? 60 : 400;
    const std::size_t fewer = reduced ? 40 : 1;
    const Random random(0);
    std::vector<Scores> noise = repeat("Thresholds", 4000 / fewer, [&](std::size_t i) {
        return scores(noise_spectrum(samples - 1, samples * 3 / 4, random.stream(0).stream(i)));
    });
    Scores thresholds{};
    for (std::size_t k = 0; k < singles; ++k) {
        std::ranges::sort(noise, std::greater{}, [&](const Scores& row) { return row[k]; });
        thresholds[k] = noise[noise.size() / 20][k];
    }

    std::vector<Column> table{{"draws", {}}};
    for (const char* name : names) table.push_back({name, {}});
    std::string labels;
    for (std::size_t c = 0; c < trials.size(); ++c) {
        const auto found = repeat("Power", trials[c].draws / fewer, [&](std::size_t i) {
            Random own = random.stream(c + 1).stream(i);
            const Eigen::MatrixXd data = sample(trials[c], samples, own);
            Scores row = scores(data_spectrum(data));
            row.back() = detect(data, {.seed = own()}).signal ? 1 : 0;
            return row;
        });
        table[0].values.push_back(static_cast<double>(found.size()));
        for (std::size_t k = 0; k < names.size(); ++k) {
            const auto percent = [&](const Scores& row) {
                return row[k] > thresholds[k] ? 100 : 0;
            };
            table[k + 1].values.push_back(threebody::numerics::mean(each(found, percent)));
        }
        labels += fmt::format("{}'{}' {}", c > 0 ? ", " : "", trials[c].label, c);
    }
    table.push_back({"case", spaced(0, trials.size() - 1, trials.size())});
    return {
        {{1600,
          700,
          fmt::format("set xtics ({})\n", labels) +
              R"(set xlabel 'noise alone, then rank × strength of a signal'; set ylabel 'percent rejected'
set boxwidth 0.13; set style fill solid noborder; set xrange [-0.6:7.6]; set yrange [0:100]; set key above
set arrow from graph 0, first 5 to graph 1, first 5 nohead dt 2 front
plot for [i=1:6] table using (column('case') + 0.13*(i - 3.5)):(column(word('john largest region dimension bare detect', i))) with boxes lt i title word("John 'largest eigenvalue' 'size of R_0' 'dimension of u_4' 'detect, bare spectrum' 'detect, data'", i))",
          {{"table", table}}}}};
}

}  // namespace

int main(int count, char** words) {
    return run({"detection_power", "spectral-flow", draw}, count, words);
}
