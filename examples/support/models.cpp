#include "support/models.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>
#include <tuple>

#include <threebody/io/model_file.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/search/displacement_networks.hpp>
#include <threebody/search/random_potentials.hpp>

#include "support/cluster.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"
#include "support/score_json.hpp"
#include "support/stop.hpp"

namespace support {

using namespace threebody;

namespace {

/// The streams of one seed.
enum Purpose : std::uint8_t { weights = 1, training_pairs, test_pairs };

ml::Random stream(std::uint64_t seed, Purpose purpose) {
    // The potentials use the streams of the seed itself.
    return ml::Random(~seed).stream(purpose);
}

void check_size(const TrainingSettings& settings, std::size_t rows, std::size_t steps,
                const std::string& source) {
    constexpr std::size_t max_weights = 800'000'000;
    constexpr std::size_t max_values = 2'000'000'000;
    numerics::require(rows >= 33, source, ": training needs at least 33 potentials, not ", rows);
    numerics::require(steps >= 9, source, ": training needs at least 9 steps, not ", steps);
    numerics::require(rows <= max_values / steps, source, ": it has more than the limit of ",
                      max_values, " values");
    numerics::require(settings.codec == "pca" ||
                          steps <= max_weights / static_cast<std::size_t>(settings.members) / steps,
                      settings.members, " VAEs of ", steps, " steps pass the limit of ",
                      max_weights, " weights; use --codec pca");
}

search::Array<> potentials(const TrainingSettings& settings) {
    if (settings.data.empty()) {
        check_size(settings, settings.count, std::max<std::size_t>(1, settings.shape.steps),
                   "the training set");
        return search::PotentialGenerator(settings.shape).rows(settings.count, settings.seed);
    }
    const io::NpyReader reader(settings.data);
    check_size(settings, reader.rows(), reader.columns(), settings.data);
    search::Array<> array = io::load_npy(settings.data);
    for (std::size_t row = 0; row < reader.rows(); ++row) {
        numerics::require(numerics::all_finite(&array(row, 0), reader.columns()), settings.data,
                          ": row ", row + 1, " is not finite");
    }
    return array;
}

/// The settings, with the contents of the user's data in place of their name.
nlohmann::json key(const TrainingSettings& settings) {
    nlohmann::json json = settings.json();
    if (!settings.data.empty()) {
        const search::Array<> array = potentials(settings);
        const std::string_view bytes(
            static_cast<const char*>(static_cast<const void*>(array.data())),
            array.size() * sizeof(float));
        json["data"] = {array.shape(0), array.shape(1), io::checksum({bytes})};
    }
    return json;
}

/// Boosts to `members`, with a checkpoint after each.
template <class Member>
ml::Ensemble<Member> boost_members(ml::Examples training, ml::Examples test,
                                   const typename Member::Options& options, int members,
                                   const ml::Random& random, const CacheEntry& checkpoint,
                                   const std::optional<io::Tensors>& saved,
                                   const std::string& label) {
    ml::Booster<Member> booster(std::move(training), std::move(test), options, random,
                                saved ? io::load_ensemble<Member>(*saved) : ml::Ensemble<Member>{});
    const auto done = [&] { return static_cast<double>(booster.ensemble().stages.size()); };
    ProgressBar bar(label, done() / members);
    while (done() < members) {
        booster.add_member([&](double share) { bar.update((done() + share) / members); });
        const DeferStop defer;
        io::Tensors file;
        io::store(file, booster.ensemble());
        checkpoint.save(file);
    }
    return booster.ensemble();
}

Trained train_as(const nlohmann::json& name, const TrainingSettings& settings) {
    const CacheEntry checkpoint("training", name);
    const std::optional<io::Tensors> saved = checkpoint.load();
    ml::Rows<> training;
    ml::Rows<> test;
    std::tie(training, test) = potential_sets(settings);
    const double log_range = settings.shape.log_range;
    ml::VaeOptions options = settings.printed_recipe ? ml::VaeOptions::printed() : ml::VaeOptions();
    options.schedule.epochs = settings.epochs;

    io::Tensors file;
    const auto store = [&file, sample = test](const auto& codec,
                                              const std::vector<double>& losses) {
        io::store(file, codec);
        file.add("test_loss", Eigen::Map<const Eigen::VectorXd>(losses.data(), std::ssize(losses)));
        file.add("latent_spread", ml::column_moments(codec.encode(sample)).deviation);
    };
    if (settings.codec == "pca") {
        const ml::Index dimensions =
            std::min({settings.members * options.latent, training.cols(), training.rows() - 1});
        const search::PcaCodec codec(
            ml::fit_pca(training, dimensions, stream(settings.seed, weights)), log_range);
        store(codec, {search::reconstruction_loss(codec, test)});
    } else {
        const search::VaeCodec codec(
            boost_members<ml::Vae<>>({{}, std::move(training)}, {{}, std::move(test)}, options,
                                     settings.members, stream(settings.seed, weights), checkpoint,
                                     saved, "Training the VAEs"),
            log_range);
        store(codec, each(codec.model().stages, &ml::VaeEnsemble::Stage::test_loss));
    }
    file.set_text("training", name.dump());
    return {std::move(file), checkpoint, saved.has_value()};
}

/// The kept file on every rank, made by the root first if there is none.
io::Tensors kept_or_made(const std::function<CacheEntry()>& place,
                         const std::function<void(const CacheEntry&)>& make) {
    std::optional<io::Tensors> file;
    const std::string bytes = cluster::from_root([&] {
        const CacheEntry kept = place();
        file = kept.load();
        if (!file) {
            make(kept);
            file = kept.load();
        }
        return cluster::size() > 1 ? file.value().bytes() : "";
    });
    return file ? std::move(*file) : io::Tensors(bytes, "the kept model");
}

}  // namespace

nlohmann::json TrainingSettings::json() const {
    nlohmann::json json{
        {"codec", codec}, {"log_range", shape.log_range}, {"members", members}, {"seed", seed}};
    json.update(data.empty() ? nlohmann::json{{"count", count}, {"steps", shape.steps}}
                             : nlohmann::json{{"data", data}});
    if (codec == "vae")
        json.update({{"epochs", epochs}, {"recipe", printed_recipe ? "printed" : "tuned"}});
    return json;
}

Model::Model(io::Tensors tensors) : file(std::move(tensors)), codec(io::load_codec(file)) {
    const ml::Rows<double> losses = file.matrix<double>("test_loss");
    test_loss.assign(losses.data(), losses.data() + losses.size());
}

std::pair<ml::Rows<>, ml::Rows<>> potential_sets(const TrainingSettings& settings) {
    const search::Array<> array = potentials(settings);
    const auto all = search::as_rows(array);
    std::pair<ml::Rows<>, ml::Rows<>> sets{
        ml::Rows<>(all.rows() - all.rows() / test_stride, all.cols()),
        ml::Rows<>(all.rows() / test_stride, all.cols())};
    for (ml::Index i = 0; i < all.rows(); ++i)
        (i % test_stride == test_stride - 1 ? sets.second.row(i / test_stride)
                                            : sets.first.row(i - i / test_stride)) = all.row(i);
    return sets;
}

Trained train(const TrainingSettings& settings) {
    return train_as(key(settings), settings);
}

Model kept_model(const TrainingSettings& settings) {
    nlohmann::json name;
    return Model(kept_or_made([&] { return CacheEntry("model", name = key(settings)); },
                              [&](const CacheEntry& kept) {
                                  Trained trained = train_as(name, settings);
                                  kept.save(trained.file);
                                  trained.checkpoint.discard();
                              }));
}

Model read_model(const io::Path& path) {
    return Model({cluster::from_root([&] { return io::read_file(path, io::Tensors::max_bytes); }),
                  path.string()});
}

ml::Ensemble<ml::Regressor> kept_displacement_networks(const Model& model,
                                                       const ScoreOptions<>& score,
                                                       const DisplacementSettings& settings) {
    const nlohmann::json name{{"model", model.file.fingerprint()},
                              {"score", score_json(score)},
                              {"count", settings.count},
                              {"members", settings.members},
                              {"epochs", settings.epochs}};
    const auto make = [&](const CacheEntry& kept) {
        const CacheEntry checkpoint("displacement-training", name);
        ml::RegressorOptions options{.features =
                                         static_cast<ml::Index>(model.codec->shape().steps)};
        options.schedule.epochs = settings.epochs;
        io::Tensors file;
        io::store(file, boost_members<ml::Regressor>(
                            search::displacement_examples(*model.codec, settings.count, score,
                                                          stream(0, training_pairs)),
                            search::displacement_examples(*model.codec, settings.count / 10, score,
                                                          stream(0, test_pairs)),
                            options, settings.members, stream(0, weights), checkpoint,
                            checkpoint.load(), "Training the displacement networks"));
        kept.save(file);
        checkpoint.discard();
    };
    return io::load_ensemble<ml::Regressor>(
        kept_or_made([&] { return CacheEntry("displacement", name); }, make));
}

}  // namespace support
