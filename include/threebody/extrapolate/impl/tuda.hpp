#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/extrapolate/detail/ensemble_training.hpp>
#include <threebody/extrapolate/tuda.hpp>

namespace threebody::extrapolate {

THREEBODY_HEAVY std::vector<ml::Shape> tuda_shapes() {
    return ml::perceptron({tuda_inputs, 48, 48, 24, 1});
}

THREEBODY_HEAVY ml::Rows<> tuda_examples(std::span<const SolvedTable> tables,
                                         const Progress& progress) {
    constexpr double farthest_limit = 3;  // in ranges of a sample
    std::vector<float> rows;
    detail::for_truncations(tables, progress, [&](const BasisTable& part, double limit) {
        for (const TudaSample& sample : tuda_samples(tuda_sequences(part))) {
            const double target = (limit - sample.offset) / sample.range;
            if (!(std::abs(target - 0.5) <= farthest_limit)) continue;
            rows.insert(rows.end(), sample.inputs.begin(), sample.inputs.end());
            rows.push_back(static_cast<float>(target));
        }
    });
    detail::need(!rows.empty(),
                 "no training table has three sequences of four Nmax near its limit");
    return detail::as_rows(rows, tuda_inputs + 1);
}

THREEBODY_HEAVY std::vector<ml::Network<>> train_tuda(const ml::Rows<>& examples, std::size_t first,
                                                      std::size_t count, const TudaOptions& options,
                                                      const Progress& progress) {
    return detail::train_members(tuda_shapes(), examples, ml::SquareLoss(), options.draws,
                                 options.batch, Random(options.seed), first, count, progress);
}

THREEBODY_HEAVY Tuda tuda(const BasisTable& table, std::span<const ml::Network<>> networks) {
    const std::vector<Sequence> sequences = tuda_sequences(table);
    const std::vector<TudaSample> samples = tuda_samples(sequences);
    std::vector<float> flat;
    for (const TudaSample& sample : samples)
        flat.insert(flat.end(), sample.inputs.begin(), sample.inputs.end());
    const ml::Rows<> inputs = detail::as_rows(flat, tuda_inputs);
    std::vector<double> predictions(networks.size() * samples.size());
    numerics::parallel_for(networks.size(), [&](std::size_t n) {
        const ml::Rows<> outputs = ml::run(networks[n], inputs);
        for (std::size_t i = 0; i < samples.size(); ++i)
            predictions[n * samples.size() + i] =
                samples[i].offset + samples[i].range * outputs.data()[i];
    });
    const Histogram histogram(predictions);
    return {histogram.estimate(), histogram, sequences, networks.size()};
}

}  // namespace threebody::extrapolate
