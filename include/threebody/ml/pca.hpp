#pragma once

#include <threebody/ml/random.hpp>
#include <threebody/ml/rows.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::ml {

/// The leading principal components of a data set.
struct Pca {
    RowVector mean;
    Rows<> axes;  ///< orthonormal rows, by falling variance
    /// What a code of 1 means along each axis: half the data's deviation. The codes then spread
    /// as those of the VAEs do, and a standard normal draw stays well inside the data.
    RowVector units;

    [[nodiscard]] Index features() const { return mean.size(); }
};

[[nodiscard]] inline Index latent_size(const Pca& pca) {
    return pca.axes.rows();
}

/// Subspace iteration, which needs a few passes over the data for all components together. It stops
/// when the variance that the axes capture has settled, and throws NotConverged if it does not.
[[nodiscard]] THREEBODY_HEAVY Pca fit_pca(const RowsView<>& rows, Index components, Random random,
                                          const Progress& progress = {});

/// The coordinates of the rows along the axes, in their `units`.
[[nodiscard]] THREEBODY_HEAVY Rows<> encode(const Pca& pca, const RowsView<>& rows);

/// Each row is decoded on its own, so its bits do not depend on the rest of the batch.
[[nodiscard]] THREEBODY_HEAVY Rows<> decode(const Pca& pca, const RowsView<>& codes);

}  // namespace threebody::ml

#ifndef THREEBODY_COMPILED
#include <threebody/ml/impl/pca.hpp>
#endif
