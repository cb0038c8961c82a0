#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <threebody/extrapolate/trained_networks.hpp>
#include <threebody/extrapolate/tuda.hpp>

namespace threebody::extrapolate {

THREEBODY_HEAVY TrainedNetworks::TrainedNetworks(TrainingOptions options, Callbacks callbacks)
    : options_(std::move(options)), callbacks_(std::move(callbacks)) {
    numerics::require(options_.interactions > 0 && options_.tuda_networks > 0 && options_.draws > 0,
                      "TrainingOptions: the interactions, networks and draws must be positive");
}

THREEBODY_HEAVY const std::vector<Interaction>& TrainedNetworks::family(const Progress& progress) {
    const auto compute = [&] {
        return training_family(0, options_.interactions,
                               callbacks_.progress_of(Stage::family, progress));
    };
    const auto& cache = callbacks_.cache.family;
    if (!family_) family_ = cache ? cache(options_, compute) : compute();
    return *family_;
}

THREEBODY_HEAVY const Recommender& TrainedNetworks::recommender(Observable observable,
                                                                Shells shells,
                                                                const Progress& progress) {
    const auto train = [&] {
        constexpr ml::Index draws_per_tuda_draw = 5;
        const TrainingTables tables = training_tables(family(progress), observable, shells);
        Recommender result = train_recommender(
            tables.training, {.draws = draws_per_tuda_draw * options_.draws, .seed = options_.seed},
            callbacks_.progress_of(Stage::recommender, progress));
        result.calibrate(tables.calibration, callbacks_.progress_of(Stage::calibration, progress));
        return result;
    };
    const auto& cache = callbacks_.cache.recommender;
    const std::pair key(observable, shells);
    if (!recommenders_.contains(key))
        recommenders_.emplace(key, cache ? cache(options_, observable, shells, train) : train());
    return recommenders_.at(key);
}

THREEBODY_HEAVY const std::vector<ml::Network<>>& TrainedNetworks::tuda(Observable observable,
                                                                        const Progress& progress) {
    numerics::require(
        std::ranges::all_of(
            options_.own_tables,
            [&](const SolvedTable& own) { return own.table.observable() == observable; }),
        "TrainingOptions: the own tables must be of the observable that is extrapolated");
    const auto train = [&] {
        const ml::Rows<> examples = tuda_examples(
            options_.own_tables.empty()
                ? training_tables(family(progress), observable, Shells::s_and_p).training
                : options_.own_tables,
            numerics::unknown_stage_of(progress));
        return train_tuda(examples, 0, options_.tuda_networks,
                          {.draws = options_.draws, .seed = options_.seed},
                          callbacks_.progress_of(Stage::tuda, progress));
    };
    const auto& cache = callbacks_.cache.tuda;
    if (!tuda_.contains(observable))
        tuda_.emplace(observable, cache ? cache(options_, observable, train) : train());
    return tuda_.at(observable);
}

}  // namespace threebody::extrapolate
