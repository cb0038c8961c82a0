#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <threebody/numerics/root.hpp>
#include <threebody/spectral/marchenko_pastur.hpp>

namespace threebody::spectral {

/// Canonical dimensions at one scale, with respect to tau = ln F. Positive means relevant.
struct Dimensions {
    double mass;     ///< of u2
    double quartic;  ///< of u4

    /// Of the coupling of M^power.
    [[nodiscard]] double coupling(int power) const {
        return mass + (power / 2.0 - 1) * (quartic - mass);
    }
    /// Of chi = M^2 / 2.
    [[nodiscard]] double field() const { return mass - quartic; }
    [[nodiscard]] double potential() const { return coupling(0); }
};

/// Nothing where the spectrum has no modes: beyond its edge, or in a gap.
[[nodiscard]] inline std::optional<Dimensions> dimensions(const Spectrum& spectrum, double scale) {
    numerics::require(scale > 0 && std::isfinite(scale), "dimensions: the scale must be positive");
    const auto [density, share, slope] = spectrum.modes(scale);
    const double mass = share / (scale * density);
    const double quartic = mass * (3 + slope) - 2;
    if (!std::isfinite(quartic)) return std::nullopt;
    return Dimensions{mass, quartic};
}

/// A = rho (dt/dtau)^2, the unit of chi in the barred couplings. Not finite where rho is 0.
[[nodiscard]] inline double field_unit(const Spectrum& spectrum, double scale) {
    const Modes modes = spectrum.modes(scale);
    return std::pow(modes.share / (2 * scale), 2) / modes.density;
}

/// The first scale in a range at which u8 turns relevant, [LOT] Eq. (41). The range is searched at
/// 400 scales, evenly in ln x.
[[nodiscard]] inline std::optional<double> lambda0_squared(const Spectrum& spectrum, double low,
                                                           double high) {
    numerics::require(low > 0 && low < high && std::isfinite(high),
                      "lambda0_squared: the range must have 0 < low < high");
    const auto octic = [&](double scale) -> double {
        const std::optional<Dimensions> here = dimensions(spectrum, scale);
        return here ? here->coupling(8) : NAN;
    };
    constexpr int scales = 400;
    const double factor = std::pow(high / low, 1.0 / (scales - 1));
    double before = octic(low);
    for (int i = 1; i < scales; ++i) {
        const double after = octic(low * factor);
        if (before < 0 && after >= 0) return numerics::root(octic, low, low * factor);
        before = after;
        low *= factor;
    }
    return std::nullopt;
}

/// Nothing if the law is so narrow that u8 is irrelevant at every scale.
[[nodiscard]] inline std::optional<double> lambda0_squared(const MarchenkoPastur& law) {
    // For every ratio, its eigenvalue lies above a quarter of the top.
    const double highest = law.scale(std::max(law.bottom(), law.top() / 4));
    return lambda0_squared(law, highest / 10, highest);
}

}  // namespace threebody::spectral
