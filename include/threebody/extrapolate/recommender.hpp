#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/ml/network.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

namespace threebody::extrapolate {

/// Networks that predict the median of the limit and its 16% and 84% quantiles from the last three
/// to five Nmax of a table. An energy never lies above the variational bound.
struct Recommender {
    std::vector<ml::Network<>> networks;
    double widening = 1;  ///< of the interval, from `calibrate`

    [[nodiscard]] THREEBODY_HEAVY static std::vector<ml::Shape> shapes();

    /// The table's observable must be that of the training. Throws TooLittleData if it is too
    /// short.
    [[nodiscard]] THREEBODY_HEAVY Estimate operator()(const BasisTable& table) const;

    /// Sets the widening so that the interval covers 68% of the limits of these tables, cut off at
    /// each Nmax. Their interactions must not have been in the training.
    THREEBODY_HEAVY void calibrate(std::span<const SolvedTable> tables,
                                   const Progress& progress = {});
};

struct RecommenderOptions {
    std::size_t networks = 16;
    ml::Index draws = 1'000'000;  ///< examples that each network sees
    std::uint64_t seed = 0;
};

/// Trains on each table cut off at each Nmax, whole and with random parts left out. Calibrate the
/// result afterwards.
[[nodiscard]] THREEBODY_HEAVY Recommender train_recommender(std::span<const SolvedTable> tables,
                                                            const RecommenderOptions& options = {},
                                                            const Progress& progress = {});

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/recommender.hpp>
#endif
