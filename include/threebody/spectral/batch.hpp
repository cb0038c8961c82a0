#pragma once

#include <span>
#include <vector>

#include <threebody/progress.hpp>
#include <threebody/spectral/flow.hpp>

namespace threebody::spectral {

/// The endings of many trajectories, on SIMD lanes and threads. The lanes work to about five
/// digits; where that leaves a status or a phase in doubt, the trajectory is repeated by `flow`.
[[nodiscard]] THREEBODY_HEAVY std::vector<Ending> flow_batch(const Spectrum& spectrum,
                                                             std::span<const Couplings> starts,
                                                             const Scales& scales,
                                                             const FlowOptions& options = {},
                                                             const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/batch.hpp>
#endif
