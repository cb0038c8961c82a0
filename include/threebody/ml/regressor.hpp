#pragma once

#include <threebody/ml/boosting.hpp>
#include <threebody/ml/vae.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::ml {

/// The defaults are those of the paper's displacement networks, Sec. IV.2.1. It gives no number of
/// epochs.
struct RegressorOptions {
    Index features = 1000;  ///< sets the width of the hidden layers, as in the decoder
    Index channels = 16;
    double noise = 0.025;  ///< the deviation of the noise that is added to the inputs
    Schedule schedule{.epochs = 40, .factor = 0.95};
    AdamOptions adam{.weight_decay = 1e-3};
    Scaling scaling = Scaling::common;
};

/// A network with the decoder's architecture that is trained on given targets with the L1 loss.
struct Regressor {
    using Options = RegressorOptions;

    Network<> network;

    template <class Take>
    void predict(const RowsView<>& inputs, Take take) const {
        run(network, inputs, take);
    }

    [[nodiscard]] THREEBODY_HEAVY static Regressor train(const RowsView<>& inputs,
                                                         const RowsView<>& targets,
                                                         const RegressorOptions& options,
                                                         Random random,
                                                         const Progress& progress = {});
};

/// The sum of the members' predictions, Eq. (63).
[[nodiscard]] THREEBODY_HEAVY Rows<> predict(const Ensemble<Regressor>& ensemble,
                                             const RowsView<>& inputs);

}  // namespace threebody::ml

#ifndef THREEBODY_COMPILED
#include <threebody/ml/impl/regressor.hpp>
#endif
