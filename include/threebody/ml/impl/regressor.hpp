#pragma once

#include <threebody/ml/fit.hpp>
#include <threebody/ml/regressor.hpp>

namespace threebody::ml {

THREEBODY_HEAVY Regressor Regressor::train(const RowsView<>& inputs, const RowsView<>& targets,
                                           const RegressorOptions& options, Random random,
                                           const Progress& progress) {
    const Architecture architecture{options.features, inputs.cols(), options.channels};
    return {fit(architecture.decoder(targets.cols()), inputs, targets, AbsoluteLoss(),
                {options.schedule, options.adam, options.noise}, random, progress)};
}

THREEBODY_HEAVY Rows<> predict(const Ensemble<Regressor>& ensemble, const RowsView<>& inputs) {
    return ensemble.sum(
        inputs.rows(), std::ssize(ensemble.stages),
        [&](const Regressor& member, Index, auto add) { member.predict(inputs, add); });
}

}  // namespace threebody::ml
