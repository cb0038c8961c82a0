#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include <threebody/spectral/dimensions.hpp>
#include <threebody/spectral/model.hpp>

namespace threebody::spectral {

/// The stretch of scales x = k^2 that a flow covers.
struct Scales {
    double start;
    double end;
    /// The unit that turns the initial barred couplings into dimensionful ones. If empty, it is the
    /// spectrum's own; if given, all spectra start from the same dimensionful couplings.
    std::optional<double> field_unit{};
};

struct FlowOptions {
    Model model{};
    double tolerance = 1e-10;  ///< relative, for each step of a single trajectory
};

/// From Lambda_0^2 of the law down to 1 / (size * mean eigenvalue), with the law's own unit. `size`
/// is the longer side of the data matrix. A law without a Lambda_0 starts at its median.
[[nodiscard]] inline Scales noise_scales(const MarchenkoPastur& law, std::size_t size) {
    std::optional<double> start = lambda0_squared(law);
    if (!start) {
        start = numerics::root([&](double x) { return law.share(x) - 0.5; }, 0,
                               law.scale(std::max(law.bottom(), law.top() / 10)));
    }
    return {*start, 1 / (static_cast<double>(size) * law.mean()), field_unit(law, *start)};
}

}  // namespace threebody::spectral
