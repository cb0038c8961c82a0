#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <threebody/faddeev/detail/axis.hpp>
#include <threebody/faddeev/detail/survey.hpp>

namespace threebody::faddeev::detail {

/// -u'' + U u = e u for the S-wave on one mesh, with u' = 0 at its end. Energies are in units of
/// hbar^2/m.
class PairEquation {
public:
    struct Bound {
        double energy;
        double rms_distance;
    };

    struct Scattering {
        double length;
        double effective_range;
    };

    PairEquation(const Survey& survey, Edges edges)
        : survey_(&survey),
          axis_(std::move(edges), Axis::End::free),
          kinetic_(axis_.kinetic()),
          potential_(axis_.multiplication(survey, survey.panels())),
          total_(kinetic_ + potential_) {}

    /// The number of levels below an energy.
    [[nodiscard]] Index count_below(double energy) const {
        return BandFactors(total_, energy).count();
    }

    /// The number of bound levels of `factor` times the potential, in infinite space.
    [[nodiscard]] Index count_bound(double factor) const {
        return BandFactors(kinetic_ + factor * potential_, 0).count();
    }

    /// Level `index`, counted from 0, which must lie below `ceiling` < 0. `guess` is negative too.
    [[nodiscard]] Bound level(Index index, double ceiling, double guess) const {
        double low = guess * (1 + 4e-7);
        double high = std::min(ceiling, guess * (1 - 4e-7));
        const auto stride = [](int step) { return 1 + std::pow(100, step - 2); };
        for (int step = 0; count_below(low) > index; ++step) low = (high = low) * stride(step);
        for (int step = 0; count_below(high) <= index; ++step)
            high = std::min(ceiling, (low = high) / stride(step));
        while (low < (1 + 1e-6) * high) {
            const double middle = -std::sqrt(-low) * std::sqrt(-high);
            (count_below(middle) > index ? high : low) = middle;
        }
        const BandFactors factors(total_, std::midpoint(low, high));
        Vector u = axis_.nodes().cwiseSqrt().cwiseInverse().cwiseProduct(axis_.roots());
        for (int step = 0; step < 5; ++step) u = factors.solve(u).stableNormalized();
        return {u.dot(apply(u)), u.cwiseProduct(axis_.nodes()).norm()};
    }

    /// The solution of zero energy is r - w(r), where w rises from 0 to the scattering length.
    [[nodiscard]] Scattering scattering() const {
        const Vector straight = axis_.nodes().cwiseProduct(axis_.roots());
        const Vector source = times(potential_, straight);
        const BandFactors factors(total_, 0);
        Vector w = factors.solve(source);
        // At unitarity the matrix is singular to rounding, and a correction would be no better.
        const Vector correction = factors.solve(source - apply(w));
        if (correction.norm() < 0.1 * w.norm()) w += correction;
        const Index last = w.size() - 1;
        const double a = w[last] / axis_.roots()[last];
        // Bethe's integral. Its terms linear in w - a are integrated by parts, because far out that
        // difference is only rounding.
        double sum =
            -((w - a * axis_.roots()) / a).squaredNorm() - axis_.half(0) * element().weights[0];
        // Solved for itself, u keeps its digits inside a core.
        const Vector u = factors.solve(Vector::Unit(w.size(), last) / axis_.roots()[last]);
        for (Index e = 0; e < axis_.elements(); ++e) {
            const Nodal values = axis_.values(u, e);
            axis_.for_points(
                e, survey_->panels(), [&](double r, double weight, const Nodal& basis) {
                    sum += weight * (*survey_)(r)*basis.dot(values) / a * r * r * (1 - r / (3 * a));
                });
        }
        return {a, 2 * sum};
    }

private:
    [[nodiscard]] Vector apply(const Vector& u) const {
        return axis_.apply_kinetic(u) + times(potential_, u);
    }

    const Survey* survey_;
    Axis axis_;
    Band kinetic_;
    Band potential_;
    Band total_;
};

}  // namespace threebody::faddeev::detail
