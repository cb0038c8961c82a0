#pragma once

#include <optional>

#include <threebody/numerics/compiled.hpp>
#include <threebody/spectral/flow_options.hpp>
#include <threebody/spectral/trajectory.hpp>

namespace threebody::spectral {

/// Follows barred couplings from `scales.start` towards the infrared.
[[nodiscard]] THREEBODY_HEAVY Trajectory flow(const Spectrum& spectrum, const Couplings& start,
                                              const Scales& scales,
                                              const FlowOptions& options = {});

/// The barred couplings of a point, in the spectrum's own units. Nothing where it has no modes.
[[nodiscard]] THREEBODY_HEAVY std::optional<Couplings> barred(const Spectrum& spectrum,
                                                              Scheme scheme, const Point& point);

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/flow.hpp>
#endif
