#pragma once

#include <threebody/ml/boosting.hpp>
#include <threebody/ml/vae.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::ml {

using VaeEnsemble = Ensemble<Vae<>>;

/// The length of a latent curve.
[[nodiscard]] inline Index latent_size(const VaeEnsemble& ensemble) {
    return ensemble.stages.empty()
               ? 0
               : ensemble.stages.front().member.latent_size() * std::ssize(ensemble.stages);
}

/// The latent curves of the rows, Algorithm 5: the members' latent points, one after another.
[[nodiscard]] THREEBODY_HEAVY Rows<> encode(const VaeEnsemble& ensemble, const RowsView<>& rows);

/// The sum of the members' decoded contributions, Eq. (59). Curves that are cut short use only the
/// first members.
[[nodiscard]] THREEBODY_HEAVY Rows<> decode(const VaeEnsemble& ensemble, const RowsView<>& curves);

/// Algorithm 4.
[[nodiscard]] inline Rows<> reconstruct(const VaeEnsemble& ensemble, const RowsView<>& rows) {
    return decode(ensemble, encode(ensemble, rows));
}

}  // namespace threebody::ml

#ifndef THREEBODY_COMPILED
#include <threebody/ml/impl/vae_ensemble.hpp>
#endif
