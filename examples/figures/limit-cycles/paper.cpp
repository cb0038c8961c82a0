#include "paper.hpp"

#include <algorithm>

namespace figure {

using namespace threebody;

Paper::Paper(bool small) : reduced(small) {
    search.score.channel = Channel::published(1);
    search.refine = false;
    if (!reduced) return;
    training.count = 2200;
    training.shape.steps = 252;
    training.epochs = 4;
    search.genetic.populations = 10;
    search.generations = 60;
}

support::SearchResult Paper::winners(const support::Model& model) const {
    return support::run_search(model, search, support::search_checkpoint("figures", model, search));
}

ml::Rows<> Paper::test_potentials(std::size_t count) const {
    support::TrainingSettings first = training;
    first.count = support::test_stride * std::max<std::size_t>(count, 3);
    return support::potential_sets(first).second.topRows(static_cast<ml::Index>(count));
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
