#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/extrapolate/callbacks.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::extrapolate {

/// The one source of the networks that learn from tables with known limits. On first use each is
/// taken from the cache, or else trained; the reference to it lasts as long as this object.
class TrainedNetworks {
public:
    THREEBODY_HEAVY explicit TrainedNetworks(TrainingOptions options = {},
                                             Callbacks callbacks = {});

    /// It is calibrated.
    [[nodiscard]] THREEBODY_HEAVY const Recommender& recommender(Observable observable,
                                                                 Shells shells,
                                                                 const Progress& progress = {});

    [[nodiscard]] THREEBODY_HEAVY const std::vector<ml::Network<>>& tuda(
        Observable observable, const Progress& progress = {});

private:
    [[nodiscard]] THREEBODY_HEAVY const std::vector<Interaction>& family(const Progress& progress);

    TrainingOptions options_;
    Callbacks callbacks_;
    std::optional<std::vector<Interaction>> family_;
    std::map<std::pair<Observable, Shells>, Recommender> recommenders_;
    std::map<Observable, std::vector<ml::Network<>>> tuda_;
};

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/trained_networks.hpp>
#endif
