#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/profile.hpp>

namespace threebody::faddeev {

/// A function of the hyperradius R, where 3 R^2 is the sum of the squared pair distances.
struct RadialDensity {
    std::vector<double> radii;
    std::vector<double> density;  ///< its integral over R is 1
};

/// The symmetric wave function of a trimer. The integral of its square over d^3r d^3rho is 1, where
/// r joins two particles and rho runs from their centre to the third. Its values have about half
/// the digits of the energy.
class TrimerWave {
public:
    /// The arguments have lengths in this unit.
    TrimerWave(std::shared_ptr<const detail::Plane> plane, detail::Field<float> field,
               detail::Profile profile, double unit)
        : plane_(std::move(plane)),
          field_(std::move(field)),
          profile_(std::move(profile)),
          unit_(unit),
          factor_(1 / std::sqrt(18 * std::numbers::sqrt3 * profile_.norm()) /
                  (std::numbers::pi * unit * unit * unit)) {}

    /// Psi at the three pair distances, which must form a triangle.
    [[nodiscard]] double operator()(double r12, double r13, double r23) const {
        detail::require(2 * std::max({r12, r13, r23}) <= (1 + 1e-12) * (r12 + r13 + r23) &&
                            std::isfinite(r12 + r13 + r23),
                        "TrimerWave: the distances must form a triangle");
        return component(r12, r13, r23) + component(r13, r23, r12) + component(r23, r12, r13);
    }

    /// The Faddeev component of the pair at the distance r. Psi is the sum of the three.
    [[nodiscard]] double component(double r, double second, double third) const {
        r /= unit_;
        second /= unit_;
        third /= unit_;
        // The component is finite on the axes, where its numerator and denominator both vanish.
        const double least = 1e-3 * plane_->x.edge(1);
        const double x = std::max(r, least);
        const double y =
            std::sqrt(std::max((2 * (second * second + third * third) - r * r) / 3, least * least));
        const double cosine = std::clamp(
            (second - third) * (second + third) / (std::numbers::sqrt3 * x * y), -1.0, 1.0);
        detail::Vector waves(plane_->waves);
        field_.get(x, y, waves);
        double sum = 0;
        detail::for_harmonics(cosine, waves.size(),
                              [&](detail::Index w, double p) { sum += p * waves[w]; });
        return factor_ * sum / (x * y);
    }

    /// The probability density of the hyperradius.
    [[nodiscard]] RadialDensity radial_density() const {
        RadialDensity result;
        const double norm = unit_ * profile_.norm();
        for (detail::Index i = 0; const detail::Sample& sample : profile_.rule) {
            result.radii.push_back(unit_ * sample.at);
            result.density.push_back(profile_.density[i++] / norm);
        }
        return result;
    }

    /// The expectation of a smooth function of the hyperradius.
    template <class Function>
    [[nodiscard]] double mean(const Function& function) const {
        return profile_.integral([&](double radius) { return function(unit_ * radius); }) /
               profile_.norm();
    }

    /// Of one particle about the centre of mass.
    [[nodiscard]] double rms_radius() const {
        return std::sqrt(mean([](double radius) { return radius * radius; }) / 3);
    }

private:
    std::shared_ptr<const detail::Plane> plane_;  ///< the field points to it
    detail::Field<float> field_;
    detail::Profile profile_;
    double unit_;
    double factor_;
};

}  // namespace threebody::faddeev
