#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include <threebody/numerics/ieee.hpp>

namespace threebody::spectral {

enum class Scheme : std::uint8_t {
    symmetric,  ///< U = u2 M^2 / 2 + u4 M^4 / 4! + u6 M^6 / 6!
    lpa,        ///< U = u4 (chi - kappa)^2 / 2 + u6 (chi - kappa)^3 / 6, with chi = M^2 / 2
    lpa_prime,  ///< as `lpa`, with a running Z and the anomalous dimension eta
};

enum class Truncation : std::uint8_t { quartic, sextic };

enum class Kinematics : std::uint8_t {
    scalar,     ///< momenta are signed numbers: [LOT] Eq. (73)
    isotropic,  ///< with the angular average of textbook LPA'
};

/// A choice of flow equations. The last two members matter only for LPA'.
struct Model {
    Scheme scheme = Scheme::symmetric;
    Truncation truncation = Truncation::sextic;
    Kinematics kinematics = Kinematics::scalar;
    bool running_regulator = false;  ///< whether to differentiate the regulator's Z; [LOT] do not
};

struct Couplings {
    double leading;  ///< the mass u2 in the symmetric scheme, the minimum kappa in the others
    double quartic;
    double sextic = 0;
};

/// Barred couplings near the Gaussian point, from which a flow of this model can start.
[[nodiscard]] constexpr Couplings usual_couplings(const Model& model) {
    Couplings couplings =
        model.scheme == Scheme::symmetric ? Couplings{-0.02, 0.01, 1e-3} : Couplings{5, 0.01, 1e-4};
    if (model.truncation == Truncation::quartic) couplings.sextic = 0;
    return couplings;
}

/// How a trajectory ends.
enum class Status : std::uint8_t {
    reached_end,
    restored,     ///< kappa fell to 0
    singular,     ///< the barred u2 fell to -0.95, u4 vanished in LPA, or a coupling blew up
    undefined,    ///< the spectrum has no modes at the start, so barred couplings mean nothing
    unconverged,  ///< the solver ran out of steps
};

[[nodiscard]] constexpr std::string_view name(Status status) {
    switch (status) {
        case Status::reached_end:
            return "reached_end";
        case Status::restored:
            return "restored";
        case Status::singular:
            return "singular";
        case Status::undefined:
            return "undefined";
        default:
            return "unconverged";
    }
}

/// U(M) - U(0), for barred or for dimensionful couplings.
[[nodiscard]] constexpr double effective_potential(Scheme scheme, const Couplings& couplings,
                                                   double field) {
    const auto [leading, u4, u6] = couplings;
    const double chi = field * field / 2;
    if (scheme == Scheme::symmetric) return chi * (leading + chi * (u4 / 6 + chi * u6 / 90));
    const auto at = [&](double distance) {
        return distance * distance * (couplings.quartic / 2 + distance * couplings.sextic / 6);
    };
    return at(chi - leading) - at(-leading);
}

/// The field M > 0 at the minimum of the broken phase, which is the scale on which the potential
/// varies. In the symmetric scheme it takes u2 as negative, and u4 and u6 as positive.
[[nodiscard]] inline double field_scale(Scheme scheme, const Couplings& couplings) {
    const auto [leading, u4, u6] = couplings;
    if (scheme != Scheme::symmetric) return std::sqrt(2 * leading);
    // U'(M) / M is a quadratic in M^2.
    const double root = std::sqrt(u4 * u4 / 36 + std::abs(leading * u6) / 30);
    return std::sqrt(2 * std::abs(leading) / (std::abs(u4) / 6 + root));
}

}  // namespace threebody::spectral
