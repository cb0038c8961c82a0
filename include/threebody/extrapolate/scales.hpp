#pragma once

#include <algorithm>
#include <cmath>

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/tools/roots.hpp>

#include <threebody/extrapolate/estimate.hpp>

// The infrared length and the ultraviolet cutoff of a no-core basis, after Wendt, Forssén,
// Papenbrock and Sääf (2015).

namespace threebody::extrapolate {

inline constexpr double hbar_c = 197.3269804;    ///< MeV fm
inline constexpr double nucleon_mass = 938.919;  ///< MeV

struct Nucleus {
    static constexpr int max_nucleons = 40;

    int protons;
    int neutrons;

    /// The oscillator quanta of the lowest configuration.
    [[nodiscard]] int quanta() const {
        int sum = 0;
        for (int left : {protons, neutrons}) {
            for (int shell = 1; left > 0; ++shell)
                sum += left = std::max(0, left - shell * (shell + 1));
        }
        return sum;
    }
};

/// The scales of one Nmax.
class BasisScales {
public:
    /// An odd Nmax is that of unnatural parity, whose lowest configuration has one more quantum.
    BasisScales(const Nucleus& nucleus, int nmax) {
        const auto [protons, neutrons] = nucleus;
        numerics::require(std::min(protons, neutrons) >= 0 &&
                              std::max(protons, neutrons) <= Nucleus::max_nucleons &&
                              protons + neutrons >= 2 && nmax >= 0,
                          "BasisScales: it takes two nucleons or more, up to the limit of ",
                          Nucleus::max_nucleons, " of each kind, and an Nmax from 0");
        const double order = nucleus.quanta() + nmax % 2 + 1.5 * (protons + neutrons - 1) - 1;
        factor_ = boost::math::cyl_bessel_j_zero(order, 1) /
                  std::sqrt(least_square_momentum(order, nmax / 2 + 1));
    }

    /// L_eff in fm and Lambda_eff in MeV, for hw in MeV.
    [[nodiscard]] double length(double hw) const { return factor_ * hbar_c / momentum(hw); }
    [[nodiscard]] double cutoff(double hw) const { return factor_ * momentum(hw); }

private:
    [[nodiscard]] static double momentum(double hw) { return std::sqrt(nucleon_mass * hw); }

    /// The lowest eigenvalue of the tridiagonal p^2: below it, all pivots of p^2 - t are positive.
    [[nodiscard]] static double least_square_momentum(double order, int states) {
        const auto side = [&](double t) {
            double pivot = order + 1 - t;
            for (int n = 1; n < states && pivot > 0; ++n)
                pivot = 2 * n + order + 1 - t - n * (n + order) / pivot;
            return pivot > 0 ? 1.0 : -1.0;
        };
        namespace tools = boost::math::tools;
        return tools::bisect(side, 0.0, order + 2, tools::eps_tolerance<double>()).first;
    }

    double factor_;
};

}  // namespace threebody::extrapolate
