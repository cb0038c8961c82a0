#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <threebody/extrapolate/detail/examples.hpp>
#include <threebody/extrapolate/histogram.hpp>
#include <threebody/extrapolate/tuda_samples.hpp>

// The TUDa method: networks learn from tables with known limits to read the limit off twelve
// values.

namespace threebody::extrapolate {

[[nodiscard]] inline std::vector<ml::Shape> tuda_shapes() {
    return ml::perceptron({12, 48, 48, 24, 1});
}

/// The samples of each table at each Nmax, with the scaled limit in a last column. A limit more
/// than three ranges from the middle of its sample is left out: a few such would rule the loss.
[[nodiscard]] inline ml::Rows<> tuda_examples(std::span<const SolvedTable> tables) {
    std::vector<float> rows;
    for (const SolvedTable& solved : tables) {
        detail::for_truncations(solved.table, [&](const BasisTable& part) {
            for (const TudaSample& sample : tuda_samples(tuda_sequences(part))) {
                const double target = (solved.limit - sample.offset) / sample.range;
                if (!(std::abs(target - 0.5) <= 3)) continue;
                rows.insert(rows.end(), sample.inputs.begin(), sample.inputs.end());
                rows.push_back(static_cast<float>(target));
            }
        });
    }
    detail::need(!rows.empty(),
                 "no training table has three sequences of four Nmax near its limit");
    return detail::as_rows(rows, 13);
}

struct TudaOptions {
    ml::Index draws = 200'000;  ///< examples that each network sees
    ml::Index batch = 64;
    std::uint64_t seed = 0;
};

/// Trains the networks `first` to `first + count - 1` with AdamW and the mean-square loss, on all
/// threads. A network depends only on the examples, the options and its number.
[[nodiscard]] inline std::vector<ml::Network<>> train_tuda(const ml::Rows<>& examples,
                                                           std::size_t first, std::size_t count,
                                                           const TudaOptions& options = {}) {
    return detail::train_members(tuda_shapes(), examples, ml::SquareLoss(), options.draws,
                                 options.batch, Random(options.seed), first, count);
}

struct Tuda {
    Estimate estimate;
    Histogram histogram;  ///< of every network's prediction from every sample
    std::vector<Sequence> sequences;
};

/// The networks must have been trained on the table's observable.
[[nodiscard]] inline Tuda tuda(const BasisTable& table, std::span<const ml::Network<>> networks) {
    const std::vector<Sequence> sequences = tuda_sequences(table);
    const std::vector<TudaSample> samples = tuda_samples(sequences);
    std::vector<float> flat;
    for (const TudaSample& sample : samples)
        flat.insert(flat.end(), sample.inputs.begin(), sample.inputs.end());
    const ml::Rows<> inputs = detail::as_rows(flat, 12);
    std::vector<double> predictions(networks.size() * samples.size());
    numerics::parallel_for(networks.size(), [&](std::size_t n) {
        const ml::Rows<> outputs = ml::run(networks[n], inputs);
        for (std::size_t i = 0; i < samples.size(); ++i)
            predictions[n * samples.size() + i] =
                samples[i].offset + samples[i].range * outputs.data()[i];
    });
    const Histogram histogram(predictions);
    return {histogram.estimate(), histogram, sequences};
}

}  // namespace threebody::extrapolate
