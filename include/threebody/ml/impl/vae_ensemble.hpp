#pragma once

#include <threebody/ml/vae_ensemble.hpp>

namespace threebody::ml {

THREEBODY_HEAVY Rows<> encode(const VaeEnsemble& ensemble, const RowsView<>& rows) {
    numerics::require(!ensemble.stages.empty() && rows.cols() == ensemble.features(),
                      "encode: the ensemble needs a member, and the rows ", ensemble.features(),
                      " values");
    const Index latent = ensemble.stages.front().member.latent_size();
    Rows<> curves(rows.rows(), latent_size(ensemble));
    Rows<> residual = rows;
    ensemble.moments.standardise(residual);
    float scale = 1;
    Index column = 0;
    for (const auto& stage : ensemble.stages) {
        // A scale of 0 means that the earlier members left nothing.
        if (stage.scale > 0) residual *= scale / stage.scale;
        scale = stage.scale;
        curves.middleCols(column, latent) = stage.member.encode(residual);
        run(stage.member.decoder, curves.middleCols(column, latent),
            [&](Index row, const auto& block) { residual.middleRows(row, block.rows()) -= block; });
        column += latent;
    }
    return curves;
}

THREEBODY_HEAVY Rows<> decode(const VaeEnsemble& ensemble, const RowsView<>& curves) {
    numerics::require(!ensemble.stages.empty(), "decode: the ensemble needs a member");
    const Index latent = ensemble.stages.front().member.latent_size();
    const Index members = curves.cols() / latent;
    numerics::require(curves.cols() % latent == 0 && members <= std::ssize(ensemble.stages),
                      "decode: a latent curve of ", curves.cols(),
                      " numbers does not fit the ensemble");
    return ensemble.sum(curves.rows(), members, [&](const Vae<>& member, Index index, auto add) {
        run(member.decoder, curves.middleCols(index * latent, latent), add);
    });
}

}  // namespace threebody::ml
