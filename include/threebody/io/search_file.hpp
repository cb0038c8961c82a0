#pragma once

#include <utility>

#include <threebody/io/tensors.hpp>
#include <threebody/search/search.hpp>

// The checkpoint of a search as Tensors. docs/formats.md lists the names.

namespace threebody::io {

inline void store(Tensors& file, const ml::Populations& state) {
    file.add("genes", state.genes);
    file.add("losses",
             Eigen::Map<const Eigen::VectorXd>(state.losses.data(), std::ssize(state.losses)));
    file.add("generation", state.generation);
}

[[nodiscard]] inline ml::Populations load_populations(const Tensors& file) {
    ml::Rows<> genes = file.matrix<float>("genes");
    const ml::Rows<double> losses = file.matrix<double>("losses", genes.rows(), 1);
    const double generation = file.number("generation");
    file.check(generation >= 0 && generation <= 1e9, "its generation is out of range");
    return {std::move(genes),
            {losses.data(), losses.data() + losses.size()},
            static_cast<int>(generation)};
}

inline void store(Tensors& file, const search::SearchState& state) {
    store(file, state.populations);
    file.add("history", state.history);
    file.add("refined", state.refined);
}

[[nodiscard]] inline search::SearchState load_search_state(const Tensors& file) {
    ml::Populations populations = load_populations(file);
    const ml::Index generations = populations.losses.empty() ? 0 : populations.generation + 1;
    return {std::move(populations), file.matrix<double>("history", generations, 2),
            file.matrix<double>("refined")};
}

}  // namespace threebody::io
