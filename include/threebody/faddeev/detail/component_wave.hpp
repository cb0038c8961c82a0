#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/profile.hpp>
#include <threebody/faddeev/wavefunction.hpp>

namespace threebody::faddeev::detail {

/// A wave function as the sum of three Faddeev components.
class ComponentWave : public Wave {
public:
    ComponentWave(std::shared_ptr<const Plane> plane, Field<float> field, Profile profile)
        : plane_(std::move(plane)),
          field_(std::move(field)),
          profile_(std::move(profile)),
          factor_(1 / std::sqrt(18 * std::numbers::sqrt3 * profile_.norm()) / std::numbers::pi) {}

    [[nodiscard]] double value(double r12, double r13, double r23) const override {
        return component(r12, r13, r23) + component(r13, r23, r12) + component(r23, r12, r13);
    }

    [[nodiscard]] double mean(const std::function<double(double)>& of_radius) const override {
        return profile_.integral(of_radius) / profile_.norm();
    }

    [[nodiscard]] RadialDensity radial_density() const override {
        RadialDensity result;
        const double norm = profile_.norm();
        for (Index i = 0; const Sample& sample : profile_.rule) {
            result.radii.push_back(sample.at);
            result.density.push_back(profile_.density[i++] / norm);
        }
        return result;
    }

private:
    /// That of the pair at the distance r.
    [[nodiscard]] double component(double r, double second, double third) const {
        // The component is finite on the axes, where its numerator and denominator both vanish.
        const double least = 1e-3 * plane_->x.edge(1);
        const double x = std::max(r, least);
        const double y =
            std::sqrt(std::max((2 * (second * second + third * third) - r * r) / 3, least * least));
        const double cosine = std::clamp(
            (second - third) * (second + third) / (std::numbers::sqrt3 * x * y), -1.0, 1.0);
        Vector waves(plane_->waves);
        field_.get(x, y, waves);
        double sum = 0;
        for_harmonics(cosine, waves.size(), [&](Index w, double p) { sum += p * waves[w]; });
        return factor_ * sum / (x * y);
    }

    std::shared_ptr<const Plane> plane_;  ///< the field points to it
    Field<float> field_;
    Profile profile_;
    double factor_;
};

/// The wave functions of components with these nodal coefficients.
[[nodiscard]] inline std::vector<std::shared_ptr<const Wave>> component_waves(
    const Plane& grid, const std::vector<const Matrix*>& components) {
    const auto plane = std::make_shared<const Plane>(grid);
    std::vector<Field<float>> fields;
    for (const Matrix* component : components) {
        const double sign = plane->wave(*component, 0).sum() < 0 ? -1 : 1;
        fields.emplace_back(*plane, (sign * *component).cast<float>());
    }
    std::vector<std::shared_ptr<const Wave>> waves;
    for (Profile& profile : profiles(*plane, fields, 1)) {
        waves.push_back(std::make_shared<const ComponentWave>(
            plane, std::move(fields[waves.size()]), std::move(profile)));
    }
    return waves;
}

}  // namespace threebody::faddeev::detail
