#include "support/models.hpp"

#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <threebody/io/model_file.hpp>
#include <threebody/io/npy.hpp>

#include "support/cluster.hpp"
#include "support/progress.hpp"
#include "support/score_json.hpp"
#include "support/stop.hpp"

namespace support {

using namespace threebody;

namespace {

/// Runs `work`, and adds to its refusal where the potentials are from, or the option that helps.
template <class Work>
auto blaming(const std::string& source, Work work) {
    try {
        return work();
    } catch (const search::TooManyWeights& error) {
        numerics::refuse(error.what(), "; use --codec pca");
    } catch (const std::invalid_argument& error) {
        numerics::refuse(source, ": ", error.what());
    }
}

search::Array<> own_potentials(const TrainingSettings& settings) {
    const io::NpyReader reader(settings.data);
    blaming(settings.data,
            [&] { search::check_training_size(reader.rows(), reader.columns(), settings); });
    return io::load_npy(settings.data);
}

search::TrainingSet training_set(const TrainingSettings& settings) {
    if (settings.data.empty()) {
        blaming("the training set", [&] {
            search::check_training_size(settings.count, settings.shape.steps, settings);
        });
        return search::random_training_set(settings.count, settings.shape, settings.seed);
    }
    const search::Array<> array = own_potentials(settings);
    return blaming(settings.data, [&] {
        return search::training_set(search::as_rows(array), settings.shape.log_range);
    });
}

/// The settings, with the contents of the user's data in place of their name.
nlohmann::json training_key(const TrainingSettings& settings) {
    nlohmann::json json = settings.json();
    if (!settings.data.empty()) {
        const search::Array<> array = own_potentials(settings);
        const std::string_view bytes(reinterpret_cast<const char*>(array.data()),
                                     array.size() * sizeof(float));
        json["data"] = {array.shape(0), array.shape(1), io::checksum({bytes})};
    }
    return json;
}

template <class Stored>
io::Tensors as_tensors(const Stored& stored) {
    io::Tensors file;
    io::store(file, stored);
    return file;
}

/// Boosting that starts from an entry of the cache, and saves each member there.
template <class Member>
ml::Checkpoint<ml::Ensemble<Member>> checkpoint_in(const CacheEntry& entry) {
    const std::optional<io::Tensors> saved = entry.load();
    return {saved ? io::load_ensemble<Member>(*saved) : ml::Ensemble<Member>{},
            [entry](const ml::Ensemble<Member>& ensemble) {
                const DeferStop defer;
                entry.save(as_tensors(ensemble));
            }};
}

Trained train_as(const nlohmann::json& key, const TrainingSettings& settings) {
    const CacheEntry entry("training", key);
    auto checkpoint = checkpoint_in<ml::Vae<>>(entry);
    const auto done = static_cast<double>(checkpoint.start.stages.size());
    ProgressBar bar("Training the codec", done / settings.members);
    search::TrainedCodec model =
        search::train_codec(training_set(settings), settings, std::move(checkpoint),
                            [&](double share) { bar.update(share); });
    io::Tensors file = as_tensors(model);
    file.set_text("training", key.dump());
    return {std::move(model), std::move(file), entry, done > 0};
}

/// The file that the root gets, on every rank.
io::Tensors file_from_root(const std::function<io::Tensors()>& get) {
    std::optional<io::Tensors> file;
    const std::string bytes = cluster::from_root([&] {
        file = get();
        return cluster::size() > 1 ? file->bytes() : "";
    });
    return file ? std::move(*file) : io::Tensors(bytes, "the cached model");
}

Model model_in(const io::Tensors& file) {
    return {io::load_trained_codec(file), file.text("codec"), file.fingerprint()};
}

}  // namespace

nlohmann::json TrainingSettings::json() const {
    nlohmann::json json{{"codec", search::name_of(codec)},
                        {"log_range", shape.log_range},
                        {"members", members},
                        {"seed", seed}};
    json.update(data.empty() ? nlohmann::json{{"count", count}, {"steps", shape.steps}}
                             : nlohmann::json{{"data", data}});
    if (codec == search::CodecKind::vae)
        json.update({{"epochs", epochs}, {"recipe", printed_recipe ? "printed" : "tuned"}});
    return json;
}

Trained train(const TrainingSettings& settings) {
    return train_as(training_key(settings), settings);
}

Model cached_model(const TrainingSettings& settings) {
    return model_in(file_from_root([&] {
        const nlohmann::json key = training_key(settings);
        std::optional<CacheEntry> checkpoint;
        io::Tensors file = CacheEntry("model", key).load_or_make([&] {
            Trained trained = train_as(key, settings);
            checkpoint = trained.checkpoint;
            return std::move(trained.file);
        });
        if (checkpoint) checkpoint->discard();
        return file;
    }));
}

Model read_model(const io::Path& path) {
    return model_in(
        {cluster::from_root([&] { return io::read_file(path, io::Tensors::max_bytes); }),
         path.string()});
}

search::DisplacementNetworks cached_displacement_networks(
    const Model& model, const ScoreOptions<>& score, const search::DisplacementOptions& options) {
    const nlohmann::json key{{"model", model.fingerprint}, {"score", score_json(score)},
                             {"count", options.count},     {"members", options.members},
                             {"epochs", options.epochs},   {"seed", options.seed}};
    const CacheEntry entry("displacement-training", key);
    const auto make = [&] {
        auto checkpoint = checkpoint_in<ml::Regressor>(entry);
        ProgressBar bar("Training the displacement networks",
                        static_cast<double>(checkpoint.start.stages.size()) / options.members);
        return as_tensors(
            search::train_displacement_networks(*model.codec, score, options, std::move(checkpoint),
                                                [&](double share) { bar.update(share); }));
    };
    return io::load_ensemble<ml::Regressor>(file_from_root([&] {
        io::Tensors file = CacheEntry("displacement", key).load_or_make(make);
        entry.discard();
        return file;
    }));
}

}  // namespace support
