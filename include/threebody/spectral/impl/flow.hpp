#pragma once

#include <optional>

#include <threebody/spectral/detail/trajectory_integrator.hpp>
#include <threebody/spectral/flow.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY Trajectory flow(const Spectrum& spectrum, const Couplings& start,
                                const Scales& scales, const FlowOptions& options) {
    return detail::integrate_one({spectrum, scales, options}, start);
}

THREEBODY_HEAVY std::optional<Couplings> barred(const Spectrum& spectrum, Scheme scheme,
                                                const Point& point) {
    const Couplings unit =
        detail::coupling_units(scheme, {point.scale, field_unit(spectrum, point.scale)}, point.z);
    if (!(unit.sextic > 0)) return std::nullopt;
    const auto [leading, u4, u6] = point.couplings;
    return Couplings{leading / unit.leading, u4 / unit.quartic, u6 / unit.sextic};
}

}  // namespace threebody::spectral
