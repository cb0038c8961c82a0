#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/quadrature/gauss.hpp>

#include <threebody/spectral/spectrum.hpp>

namespace threebody::spectral {

/// The spectrum of X^T X / N for white noise of N samples and P = ratio N variables, as both grow.
/// With more variables than samples it is the law of the eigenvalues that are not zero.
class MarchenkoPastur final : public Spectrum {
public:
    explicit MarchenkoPastur(double ratio, double variance = 1)
        : q_(std::sqrt(std::min(ratio, 1 / ratio))), mean_(variance * std::max(ratio, 1.0)) {
        numerics::require(ratio >= 1e-12 && ratio <= 1e12,
                          "MarchenkoPastur: the ratio must lie between 1e-12 and 1e12");
        numerics::require(variance >= 1e-100 && variance <= 1e100,
                          "MarchenkoPastur: the variance must lie between 1e-100 and 1e100");
    }

    /// The mean and the edges of the eigenvalues.
    [[nodiscard]] double mean() const { return mean_; }
    [[nodiscard]] double top() const { return mean_ * (1 + q_) * (1 + q_); }
    [[nodiscard]] double bottom() const { return mean_ * (1 - q_) * (1 - q_); }

    [[nodiscard]] double eigenvalue(double scale) const { return top() / (1 + scale * top()); }
    [[nodiscard]] double scale(double eigenvalue) const { return 1 / eigenvalue - 1 / top(); }

    /// [LOT] Eq. (40).
    [[nodiscard]] double eigenvalue_density(double eigenvalue) const {
        if (eigenvalue <= bottom() || eigenvalue >= top()) return 0;
        return density_between(top() - eigenvalue, eigenvalue - bottom()) / eigenvalue;
    }

    [[nodiscard]] Modes modes(double scale) const override {
        const double lambda = eigenvalue(scale);
        const auto [above, below] = gaps(scale);
        return {density_between(above, below) * lambda, share(scale),
                0.5 - scale * lambda * (1.5 + lambda / (2 * below))};
    }

    [[nodiscard]] double share(double scale) const override {
        using std::numbers::pi;
        const auto [above, below] = gaps(scale);
        if (below == 0) return 1;
        // lambda = mean (1 + q^2 + 2 q cos a), and t = tan(a / 2).
        const double t = std::sqrt(above / below);
        const double a = 2 * std::atan(t);
        const double k = q_ * q_;
        if (q_ * a * a < 1e-3) {
            // The closed form would lose four digits or more.
            const auto integrand = [&](double angle) {
                return std::pow(std::sin(angle), 2) / (1 + k + 2 * q_ * std::cos(angle));
            };
            return 2 / pi * boost::math::quadrature::gauss<double, 15>::integrate(integrand, 0., a);
        }
        const double turn = std::atan(2 * q_ * t / (1 + q_ + (1 - q_) * t * t));
        return (k * a - 2 * q_ * t / (1 + t * t) + (1 - k) * turn) / (pi * k);
    }

private:
    /// From an eigenvalue to the two edges.
    struct Gaps {
        double above;
        double below;
    };

    [[nodiscard]] Gaps gaps(double scale) const {
        const double lambda = eigenvalue(scale);
        return {top() * lambda * scale, std::max(lambda - bottom(), 0.0)};
    }

    [[nodiscard]] double density_between(double above, double below) const {
        return std::sqrt(above * below) / (2 * std::numbers::pi * mean_ * q_ * q_);
    }

    double q_;  ///< the root of the shorter side over the longer
    double mean_;
};

}  // namespace threebody::spectral
