#pragma once

#include <complex>
#include <optional>
#include <vector>

#include <threebody/numerics/compiled.hpp>
#include <threebody/spectral/dimensions.hpp>
#include <threebody/spectral/model.hpp>

namespace threebody::spectral {

struct FixedPoint {
    Couplings couplings;  ///< barred
    double eta;
    double nu;  ///< -1 over the lowest exponent
    /// The eigenvalues of the flow in ln k, linearised there, by ascending real part.
    std::vector<std::complex<double>> exponents;
};

/// The Wilson-Fisher point of the barred flow with the dimensions frozen at one scale. For a power
/// law it is a true fixed point; otherwise it drifts with the scale, and is the pseudo-fixed point
/// of [LOT]. It is followed from the Gaussian point as the dimension of u4 grows from 0. There is
/// none if u4 is irrelevant, or if the truncation loses it on the way.
[[nodiscard]] THREEBODY_HEAVY std::optional<FixedPoint> fixed_point(const Spectrum& spectrum,
                                                                    double scale,
                                                                    const Model& model = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/fixed_point.hpp>
#endif
