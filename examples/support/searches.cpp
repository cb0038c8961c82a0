#include "support/searches.hpp"

#include <optional>
#include <utility>

#include <threebody/io/array_scores.hpp>
#include <threebody/io/search_file.hpp>

#include "support/cluster.hpp"
#include "support/progress.hpp"
#include "support/score_json.hpp"
#include "support/stop.hpp"

namespace support {

using namespace threebody;

namespace {

/// Writes the state of a search into the cache: when the program is stopped and, against a crash,
/// as often as a fiftieth of the time allows. A stop comes on another thread, in the middle of a
/// step, so it keeps a copy of the last whole state.
class SearchSaver {
public:
    explicit SearchSaver(CacheEntry entry) : entry_(std::move(entry)) {}

    void update(const search::SearchState& state) {
        constexpr double work_per_saving = 50;
        if (!cluster::is_root()) return;
        const DeferStop defer;
        const ml::Index known = latest_.refined.rows();
        if (known == 0) {
            latest_ = state;
        } else {  // a step of the refinement only adds rows, and the rest may be large
            const ml::Index added = state.refined.rows() - known;
            latest_.refined.conservativeResize(known + added, Eigen::NoChange);
            latest_.refined.bottomRows(added) = state.refined.bottomRows(added);
        }
        unsaved_ = true;
        if (since_saving_.seconds() >= work_per_saving * saving_seconds_) save();
    }

    void save() {
        const DeferStop defer;
        if (!std::exchange(unsaved_, false)) return;
        const Stopwatch clock;
        io::Tensors file;
        io::store(file, latest_);
        entry_.save(std::move(file));
        saving_seconds_ = clock.seconds();
        since_saving_ = {};
    }

private:
    CacheEntry entry_;
    search::SearchState latest_;
    bool unsaved_ = false;
    Stopwatch since_saving_;
    double saving_seconds_ = 0;
    OnStop last_save_{[this] { save(); }};
};

}  // namespace

nlohmann::json SearchSettings::json() const {
    nlohmann::json json = score_json(score);
    json.update({{"populations", genetic.populations},
                 {"generations", generations},
                 {"seed", genetic.seed},
                 {"refine", refine},
                 {"displacement", displacement_networks ? "networks" : "closed-form"}});
    return json;
}

CacheEntry search_checkpoint(const std::string& kind, const Model& model,
                             const SearchSettings& settings) {
    return {kind, {{"model", model.fingerprint}, {"search", settings.json()}}};
}

SearchRun run_search(const Model& model, const SearchSettings& settings,
                     const CacheEntry& checkpoint) {
    SearchRun run;
    search::SearchState& state = run.result.state;
    if (const auto file = checkpoint.open(cluster::from_root([&] { return checkpoint.bytes(); }))) {
        state = io::load_search_state(*file);
        run.resumed = true;
    }
    search::SearchOptions options = static_cast<const search::SearchOptions&>(settings);
    if (settings.displacement_networks && state.history.rows() <= settings.generations) {
        options.displacements = [networks = cached_displacement_networks(model, settings.score)](
                                    const ml::RowsView<>& latent) {
            return ml::predict(networks, latent);
        };
    }
    // One call for each stage gives each its own bar and time.
    SearchSaver saver(checkpoint);
    const auto run_stage = [&](const char* label, ml::Index done, ml::Index total) {
        const Stopwatch clock;
        ProgressBar bar(label, static_cast<double>(done) / static_cast<double>(total));
        run.result = search::run_search(
            *model.codec, options,
            {std::move(state), [&](const search::SearchState& next) { saver.update(next); }},
            cluster::share_rows, [&](double share) { bar.update(share); });
        saver.save();
        return clock.seconds();
    };
    options.refine = false;
    run.genetic_seconds =
        run_stage("Genetic search", state.history.rows(), options.generations + 1);
    if (!settings.refine) return run;
    options.refine = true;
    run.refinement_seconds =
        run_stage("Refinement", state.refined.rows(), options.genetic.populations);
    return run;
}

std::vector<Score<>> score_array(const io::Path& path, double log_range,
                                 const ScoreOptions<>& options) {
    ProgressBar bar("Scoring");
    return io::score_npy(path, log_range, options, cluster::share_rows,
                         [&](double share) { bar.update(share); });
}

}  // namespace support
