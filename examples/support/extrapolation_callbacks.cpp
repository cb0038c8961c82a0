#include "support/extrapolation_callbacks.hpp"

#include <array>
#include <memory>
#include <string>

#include <threebody/io/extrapolation_file.hpp>

#include "support/cache.hpp"
#include "support/cluster.hpp"
#include "support/progress.hpp"

namespace support {

namespace extrapolate = threebody::extrapolate;
namespace io = threebody::io;

namespace {

/// The file in the cache, or else a new one that `fill` makes.
io::Tensors cached_file(const std::string& kind, const nlohmann::json& key,
                        const std::function<void(io::Tensors&)>& fill) {
    return CacheEntry(kind, key).load_or_make([&] {
        io::Tensors file;
        fill(file);
        return file;
    });
}

extrapolate::TrainingCache training_cache() {
    using extrapolate::Observable;
    using extrapolate::Shells;
    using extrapolate::TrainingOptions;
    extrapolate::TrainingCache cache;
    cache.family = [](const TrainingOptions& options, const auto& make) {
        const auto fill = [&](io::Tensors& file) { io::store_family(file, make()); };
        return io::load_family(
            cached_file("tables", {{"interactions", options.interactions}}, fill),
            options.interactions);
    };
    cache.recommender = [](const TrainingOptions& options, Observable observable, Shells shells,
                           const auto& make) {
        const nlohmann::json key{{"interactions", options.interactions},
                                 {"draws", options.draws},
                                 {"seed", options.seed},
                                 {"s_shell", shells == Shells::s}};
        const auto fill = [&](io::Tensors& file) { io::store(file, make()); };
        return io::load_recommender(
            cached_file(std::string("recommender-") + name_of(observable), key, fill));
    };
    cache.tuda = [](const TrainingOptions& options, Observable observable, const auto& make) {
        const auto fill = [&](io::Tensors& file) { io::store_tuda(file, make()); };
        return io::load_tuda(
            cached_file(std::string("tuda-") + name_of(observable), training_json(options), fill));
    };
    return cache;
}

threebody::Progress bar_for(extrapolate::Stage stage) {
    // In the order of Stage.
    constexpr std::array labels{"Computing the training tables", "Training the recommender",
                                "Calibrating the recommender", "Training the TUDa networks",
                                "Training the ISU networks"};
    const auto bar = std::make_shared<ProgressBar>(labels.at(static_cast<std::size_t>(stage)));
    return [bar](double share) { bar->update(share); };
}

}  // namespace

extrapolate::Callbacks extrapolation_callbacks() {
    return {.cache = training_cache(), .share = cluster::share_rows, .stage_progress = bar_for};
}

nlohmann::json training_json(const extrapolate::TrainingOptions& options) {
    nlohmann::json json{{"interactions", options.interactions},
                        {"tuda_networks", options.tuda_networks},
                        {"draws", options.draws},
                        {"seed", options.seed}};
    for (const auto& [table, limit] : options.own_tables) {
        nlohmann::json points;
        for (const auto& [nmax, hw, value] : table.points()) points.push_back({nmax, hw, value});
        json["own_tables"].push_back({{"limit", limit},
                                      {"points", points.size()},
                                      {"checksum", io::checksum({points.dump()})}});
    }
    return json;
}

}  // namespace support
