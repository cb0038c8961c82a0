#include "paper.hpp"

#include <threebody/search/learned_codec.hpp>

#include "support/models.hpp"
#include "support/searches.hpp"

namespace figure {

using namespace threebody;

namespace {

support::Model model_of(const Paper& paper) {
    support::TrainingSettings settings;
    settings.shape = paper.shape;
    if (paper.reduced) {
        settings.count = 2200;
        settings.epochs = 4;
    }
    return support::cached_model(settings);
}

}  // namespace

Paper::Paper(bool small)
    : reduced(small),
      shape(small ? search::GridShape{.steps = 252} : search::GridShape{}),
      score{.channel = Channel::published(1)},
      grid(log_grid<double>()) {}

search::TrainedCodec Paper::model() const {
    const support::Model cached = model_of(*this);
    return {cached.codec, cached.test_loss, cached.latent_spread};
}

ml::VaeEnsemble Paper::ensemble() const {
    const support::Model cached = model_of(*this);
    return dynamic_cast<const search::VaeCodec&>(*cached.codec).model();
}

search::DisplacementNetworks Paper::displacement_networks() const {
    return support::cached_displacement_networks(
        model_of(*this), score,
        reduced ? search::DisplacementOptions{.members = 2, .epochs = 10}
                : search::DisplacementOptions{});
}

search::SearchResult Paper::winners() const {
    support::SearchSettings settings;
    settings.score = score;
    settings.refine = false;
    if (reduced) {
        settings.genetic.populations = 10;
        settings.generations = 60;
    }
    const support::Model cached = model_of(*this);
    return support::run_search(cached, settings,
                               support::search_checkpoint("figures", cached, settings))
        .result;
}

ml::Rows<> Paper::test_potentials(std::size_t count) const {
    return search::random_training_set(search::TrainingSet::test_stride * count, shape).test;
}

int run_paper_figure(const std::string& name, Figure (*draw)(const Paper&), int count,
                     char** words) {
    return run({name, "limit-cycles", [&](bool reduced) { return Figures{draw(Paper(reduced))}; }},
               count, words);
}

std::string alpha_axis() {
    return "set ylabel 'hyperangle α'; set ytics ('π/8' pi/8, 'π/4' pi/4, '3π/8' 3*pi/8, 'π/2' "
           "pi/2)\n";
}

}  // namespace figure
