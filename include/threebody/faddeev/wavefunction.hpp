#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/numerics/checks.hpp>

namespace threebody::faddeev {

/// A function of the hyperradius R, where 3 R^2 is the sum of the squared pair distances.
struct RadialDensity {
    std::vector<double> radii;
    std::vector<double> density;  ///< its integral over R is 1
};

namespace detail {

/// A normalised wave function as one of the solvers holds it, in the solver's unit of length.
class Wave {
public:
    virtual ~Wave() = default;
    [[nodiscard]] virtual double value(double r12, double r13, double r23) const = 0;
    [[nodiscard]] virtual double mean(const std::function<double(double)>& of_radius) const = 0;
    [[nodiscard]] virtual RadialDensity radial_density() const = 0;
};

}  // namespace detail

/// The symmetric wave function of a trimer. The integral of its square over d^3r d^3rho is 1, where
/// r joins two particles and rho runs from their centre to the third. Its values have about half
/// the digits of the energy.
class TrimerWave {
public:
    /// `unit` is the solver's unit of length.
    TrimerWave(std::shared_ptr<const detail::Wave> wave, double unit)
        : wave_(std::move(wave)), unit_(unit) {}

    /// Psi at the three pair distances, which must form a triangle.
    [[nodiscard]] double operator()(double r12, double r13, double r23) const {
        numerics::require(2 * std::max({r12, r13, r23}) <= (1 + 1e-12) * (r12 + r13 + r23) &&
                              std::isfinite(r12 + r13 + r23),
                          "TrimerWave: the distances must form a triangle");
        return wave_->value(r12 / unit_, r13 / unit_, r23 / unit_) / (unit_ * unit_ * unit_);
    }

    /// The probability density of the hyperradius.
    [[nodiscard]] RadialDensity radial_density() const {
        RadialDensity result = wave_->radial_density();
        for (double& radius : result.radii) radius *= unit_;
        for (double& density : result.density) density /= unit_;
        return result;
    }

    /// The expectation of a smooth function of the hyperradius.
    template <class Function>
    [[nodiscard]] double mean(const Function& function) const {
        return wave_->mean([&](double radius) { return function(unit_ * radius); });
    }

    /// Of one particle about the centre of mass.
    [[nodiscard]] double rms_radius() const {
        return std::sqrt(mean([](double radius) { return radius * radius; }) / 3);
    }

private:
    std::shared_ptr<const detail::Wave> wave_;
    double unit_;
};

}  // namespace threebody::faddeev
