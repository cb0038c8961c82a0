#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <threebody/extrapolate/histogram.hpp>
#include <threebody/extrapolate/tuda_samples.hpp>
#include <threebody/ml/network.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

// The TUDa method: networks learn from tables with known limits to read the limit off twelve
// values.

namespace threebody::extrapolate {

[[nodiscard]] THREEBODY_HEAVY std::vector<ml::Shape> tuda_shapes();

/// The samples of each table at each Nmax, with the scaled limit in a last column. A limit more
/// than three ranges from the middle of its sample is left out: a few such would dominate the loss.
[[nodiscard]] THREEBODY_HEAVY ml::Rows<> tuda_examples(std::span<const SolvedTable> tables,
                                                       const Progress& progress = {});

struct TudaOptions {
    ml::Index draws = 200'000;  ///< examples that each network sees
    ml::Index batch = 64;
    std::uint64_t seed = 0;
};

/// Trains the networks `first` to `first + count - 1` with AdamW and the mean-square loss, on all
/// threads. A network depends only on the examples, the options and its number.
[[nodiscard]] THREEBODY_HEAVY std::vector<ml::Network<>> train_tuda(const ml::Rows<>& examples,
                                                                    std::size_t first,
                                                                    std::size_t count,
                                                                    const TudaOptions& options = {},
                                                                    const Progress& progress = {});

struct Tuda {
    Estimate estimate;
    Histogram histogram;  ///< of every network's prediction from every sample
    std::vector<Sequence> sequences;
    std::size_t networks;
};

/// The networks must have been trained on the table's observable.
[[nodiscard]] THREEBODY_HEAVY Tuda tuda(const BasisTable& table,
                                        std::span<const ml::Network<>> networks);

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/tuda.hpp>
#endif
