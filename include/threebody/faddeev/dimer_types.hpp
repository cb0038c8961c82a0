#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/axis.hpp>
#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev {

struct DimerOptions {
    double tolerance = 1e-9;    ///< relative; it applies to the solver, not to a table
    std::size_t levels = 1000;  ///< at most this many, from the lowest
    bool waves = false;         ///< whether to keep their wave functions
};

/// The radial function u(r) = r psi(r) of a dimer, at the pair distance r. The integral of u^2 over
/// r is 1, and its outermost lobe is positive.
class DimerWave {
public:
    DimerWave(std::shared_ptr<const detail::Axis> axis, detail::Vector coefficients)
        : axis_(std::move(axis)), coefficients_(std::move(coefficients)) {
        constexpr double lobe = 1e-3;  // of the peak: far above rounding, and below any lobe
        if (coefficients_[outermost(lobe)] < 0) coefficients_ = -coefficients_;
    }

    [[nodiscard]] double operator()(double r) const {
        const detail::Edges& edges = axis_->edges();
        if (!(r > 0 && r < edges.back())) return 0;
        const auto [element, at] =
            axis_->place(r, std::ranges::upper_bound(edges, r) - edges.begin() - 1);
        return detail::element().values(at).dot(axis_->values(coefficients_, element));
    }

    /// Radii from 0 to where u has died out, close enough for the trapezoid rule to give its norm
    /// to about 1e-4. Those of the highest level serve for the lower ones too.
    [[nodiscard]] std::vector<double> radii() const {
        constexpr int per_element = 16;
        constexpr double died_out = 1e-8;
        const double end = axis_->nodes()[outermost(died_out)];
        std::vector<double> result{0};
        for (detail::Index e = 0; e < axis_->elements() && result.back() < end; ++e) {
            for (int k = 1; k <= per_element; ++k)
                result.push_back(
                    std::lerp(axis_->edge(e), axis_->edge(e + 1), 1.0 * k / per_element));
        }
        return result;
    }

private:
    /// The last node whose coefficient has this share of the largest.
    [[nodiscard]] detail::Index outermost(double share) const {
        const double least = share * coefficients_.cwiseAbs().maxCoeff();
        detail::Index node = coefficients_.size() - 1;
        while (std::abs(coefficients_[node]) < least) --node;
        return node;
    }

    std::shared_ptr<const detail::Axis> axis_;
    detail::Vector coefficients_;
};

/// The S-wave of two particles.
struct Dimers {
    std::vector<Level> levels;
    /// Whether there are others above these, or may be, for all that a table says.
    bool more_levels = false;
    /// Infinite beyond 1e11 ranges of the potential; none unless the threshold is known and the
    /// tail falls faster than 1/r^3.
    std::optional<double> scattering_length;
    /// None unless the tail falls faster than 1/r^5 and the scattering length differs from 0.
    std::optional<double> effective_range;
    /// If false, the solver's errors of the levels are above the tolerance, or the scattering has
    /// not settled.
    bool converged = false;
    /// That of the solver and of a table. It is infinite if 1/a may be 0.
    double scattering_length_error = 0;
    std::vector<DimerWave> waves{};  ///< one for each level, if they were asked for
};

}  // namespace threebody::faddeev
