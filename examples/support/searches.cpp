#include "support/searches.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <threebody/io/model_file.hpp>
#include <threebody/numerics/statistics.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/refine.hpp>

#include "support/cluster.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"
#include "support/score_json.hpp"
#include "support/stop.hpp"

namespace support {

using namespace threebody;

namespace {

/// Applies `work` to each rank's share of the rows. It returns `width` numbers for each row.
template <class Work>
std::vector<double> on_all_ranks(const ml::RowsView<>& rows, std::size_t width, Work work) {
    return cluster::share_rows(static_cast<std::size_t>(rows.rows()), width,
                               [&](std::size_t begin, std::size_t end, double* out) {
                                   const auto result =
                                       work(rows.middleRows(static_cast<ml::Index>(begin),
                                                            static_cast<ml::Index>(end - begin)));
                                   std::copy_n(result.data(), result.size(), out);
                               });
}

void append_rows(ml::Rows<double>& rows, const std::vector<double>& values) {
    const ml::Index size = rows.size();
    rows.conservativeResize(rows.rows() + std::ssize(values) / rows.cols(), Eigen::NoChange);
    std::ranges::copy(values, rows.data() + size);
}

/// The state of a search, and the steps that advance it.
class Search {
public:
    Search(const Model& model, const SearchSettings& settings, const CacheEntry& checkpoint)
        : model_(&model), settings_(settings), checkpoint_(&checkpoint) {
        const auto steps = static_cast<ml::Index>(model.codec->shape().steps);
        result_.history.resize(0, 2);
        result_.refined.resize(0, steps);
        if (const auto file =
                checkpoint.open(cluster::from_root([&] { return checkpoint.bytes(); }))) {
            state_ = io::load_populations(*file);
            result_.history = file->matrix<double>("history", state_.generation + 1, 2);
            result_.refined = file->matrix<double>("refined", io::Tensors::any, steps);
            file->check(
                state_.genes.rows() == settings.genetic.populations * settings.genetic.size &&
                    result_.refined.rows() <= settings.genetic.populations,
                "it does not fit the settings");
            result_.resumed = true;
        }
    }

    void evolve() {
        if (result_.resumed && state_.generation >= settings_.generations) return;
        search::LatentLossOptions options{.score = settings_.score};
        if (settings_.displacement_networks) {
            options.displacements = [networks = kept_displacement_networks(
                                         *model_, settings_.score)](const ml::RowsView<>& latent) {
                return ml::predict(networks, latent);
            };
        }
        const ml::BatchLoss local = search::latent_loss(*model_->codec, options);
        const ml::BatchLoss loss = [&](const ml::Rows<>& genes) {
            return on_all_ranks(genes, 1, local);
        };
        const Stopwatch clock;
        const auto share = [&] {
            return (state_.generation + 1.0) / (settings_.generations + 1.0);
        };
        ProgressBar bar("Genetic search", result_.resumed ? share() : 0);
        while (result_.history.rows() <= settings_.generations) {
            ml::Populations next = state_;
            if (result_.history.rows() == 0) {
                next = ml::first_generation(model_->codec->latent_size(), loss, settings_.genetic);
            } else {
                ml::evolve(next, loss, settings_.genetic);
            }
            std::vector<double> best;
            for (ml::Index p = 0; p < settings_.genetic.populations; ++p) {
                best.push_back(
                    next.losses[static_cast<std::size_t>(ml::fittest(next, settings_.genetic, p))]);
            }
            advance([&] {
                state_ = std::move(next);
                append_rows(result_.history, {std::ranges::min(best), numerics::median(best)});
            });
            save_if_due(state_.generation == 0 || state_.generation == settings_.generations);
            bar.update(share());
        }
        result_.genetic_seconds = clock.seconds();
    }

    void refine(const ml::Rows<>& latent) {
        const Stopwatch clock;
        const search::Refiner refiner(*model_->codec, settings_.score);
        const auto share = [&] {
            return static_cast<double>(result_.refined.rows()) / static_cast<double>(latent.rows());
        };
        ProgressBar bar("Refinement", share());
        // All ranks must agree on the size of a round.
        const ml::Index round = std::stol(cluster::from_root(
            [] { return std::to_string(8 * numerics::thread_count() * cluster::size()); }));
        while (result_.refined.rows() < latent.rows()) {
            const ml::Index first = result_.refined.rows();
            const std::vector<double> refined =
                on_all_ranks(latent.middleRows(first, std::min(round, latent.rows() - first)),
                             model_->codec->shape().steps, std::cref(refiner));
            advance([&] { append_rows(result_.refined, refined); });
            save_if_due(result_.refined.rows() == latent.rows());
            bar.update(share());
        }
        result_.refinement_seconds = clock.seconds();
    }

    SearchResult run() {
        const OnStop last_save([this] { save(); });
        evolve();
        result_.latent = ml::winners(state_, settings_.genetic);
        result_.winners = model_->codec->decode(result_.latent).cast<double>();
        if (settings_.refine) refine(result_.latent);
        return result_;
    }

private:
    /// Changes what a checkpoint holds. A stop saves the state before it or after it.
    template <class Change>
    void advance(Change change) {
        const DeferStop defer;
        change();
        unsaved_ = true;
    }

    void save() {
        const DeferStop defer;
        if (!std::exchange(unsaved_, false) || !cluster::is_root()) return;
        io::Tensors file;
        io::store(file, state_);
        file.add("history", result_.history);
        file.add("refined", result_.refined);
        checkpoint_->save(file);
    }

    /// Against a crash, it saves as often as a fiftieth of the time allows.
    void save_if_due(bool now) {
        if (!now && since_saving_.seconds() < 50 * saving_seconds_) return;
        const Stopwatch clock;
        save();
        saving_seconds_ = clock.seconds();
        since_saving_ = {};
    }

    const Model* model_;
    SearchSettings settings_;
    const CacheEntry* checkpoint_;
    ml::Populations state_;
    SearchResult result_;
    bool unsaved_ = false;
    Stopwatch since_saving_;
    double saving_seconds_ = 0;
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
    return {kind, {{"model", model.file.fingerprint()}, {"search", settings.json()}}};
}

SearchResult run_search(const Model& model, const SearchSettings& settings,
                        const CacheEntry& checkpoint) {
    return Search(model, settings, checkpoint).run();
}

}  // namespace support
