#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/wave/density.hpp>
#include <threebody/faddeev/wavefunction.hpp>

namespace threebody::faddeev::detail {

/// A wave function as the sum of three Faddeev components.
class ComponentWave : public Wave {
public:
    ComponentWave(std::shared_ptr<const JacobiGrid> grid, TiledComponent<float> component,
                  HyperradialDensity density)
        : grid_(std::move(grid)),
          component_(std::move(component)),
          density_(std::move(density)),
          factor_(1 / std::sqrt(18 * std::numbers::sqrt3 * density_.norm()) / std::numbers::pi) {}

    [[nodiscard]] double value(double r12, double r13, double r23) const override {
        return component(r12, r13, r23) + component(r13, r23, r12) + component(r23, r12, r13);
    }

    [[nodiscard]] double mean(const std::function<double(double)>& of_radius) const override {
        return density_.integral(of_radius) / density_.norm();
    }

    [[nodiscard]] RadialDensity radial_density() const override {
        RadialDensity result;
        const double norm = density_.norm();
        for (Index i = 0; const QuadraturePoint& point : density_.rule) {
            result.radii.push_back(point.at);
            result.density.push_back(density_.values[i++] / norm);
        }
        return result;
    }

private:
    /// The component of the pair at the distance r.
    [[nodiscard]] double component(double r, double second, double third) const {
        // The component is finite on the axes, where its numerator and denominator both vanish.
        const double least = 1e-3 * grid_->x.edge(1);
        const double x = std::max(r, least);
        const double y =
            std::sqrt(std::max((2 * (second * second + third * third) - r * r) / 3, least * least));
        const double cosine = std::clamp(
            (second - third) * (second + third) / (std::numbers::sqrt3 * x * y), -1.0, 1.0);
        const Vector waves = component_.at(x, y);
        double sum = 0;
        for_even_legendre(cosine, waves.size(), [&](Index w, double p) { sum += p * waves[w]; });
        return factor_ * sum / (x * y);
    }

    std::shared_ptr<const JacobiGrid> grid_;  ///< the component points to it
    TiledComponent<float> component_;
    HyperradialDensity density_;
    double factor_;  ///< it normalises Psi
};

/// The wave functions of components with these nodal coefficients.
[[nodiscard]] inline std::vector<std::shared_ptr<const Wave>> component_waves(
    const JacobiGrid& source, const std::vector<const Matrix*>& states) {
    const auto grid = std::make_shared<const JacobiGrid>(source);
    std::vector<TiledComponent<float>> components;
    for (const Matrix* state : states) {
        FloatMatrix coefficients = state->cast<float>();
        if (Matrix(grid->wave(*state, 0)).sum() < 0) coefficients *= -1;
        components.emplace_back(*grid, coefficients);
    }
    std::vector<std::shared_ptr<const Wave>> waves;
    for (HyperradialDensity& density : hyperradial_densities(*grid, components)) {
        waves.push_back(std::make_shared<const ComponentWave>(
            grid, std::move(components[waves.size()]), std::move(density)));
    }
    return waves;
}

}  // namespace threebody::faddeev::detail
