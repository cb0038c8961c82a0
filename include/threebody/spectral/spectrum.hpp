#pragma once

#include <cmath>
#include <vector>

#include <threebody/numerics/scalar.hpp>

// An eigenvalue lambda of a covariance matrix has the squared momentum 1/lambda - 1/lambda_top. The
// scale x = k^2 is such a squared momentum, and flows run from large x down to small x.
// [LOT] is Lahoche, Ousmane Samary and Tamaazousti; docs/spectral.md lists its misprints.

namespace threebody::spectral {

namespace detail {
using namespace numerics;
}

/// The distribution of squared momenta at one scale.
struct Modes {
    double density;  ///< rho(x)
    double share;    ///< F(x), the integral of rho from 0 to x
    double slope;    ///< d ln rho / d ln x
};

/// A distribution of squared momenta. Its functions are called from several threads at once.
class Spectrum {
public:
    virtual ~Spectrum() = default;

    /// The smooth distribution at a positive scale.
    [[nodiscard]] virtual Modes modes(double scale) const = 0;

    /// The F(x) that drives a flow.
    [[nodiscard]] virtual double share(double scale) const { return modes(scale).share; }

    /// If `share` is a staircase, the scales of its steps in ascending order.
    [[nodiscard]] virtual std::vector<double> jumps() const { return {}; }
};

/// rho = x^(d/2 - 1), which gives ordinary field theory in d dimensions.
class PowerLaw final : public Spectrum {
public:
    explicit PowerLaw(double dimension) : half_(dimension / 2) {
        numerics::require(dimension > 0 && std::isfinite(dimension),
                          "PowerLaw: the dimension must be positive");
    }

    [[nodiscard]] Modes modes(double scale) const override {
        const double density = std::pow(scale, half_ - 1);
        return {density, density * scale / half_, half_ - 1};
    }

private:
    double half_;
};

}  // namespace threebody::spectral
