#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include <threebody/faddeev/detail/basis/axis.hpp>
#include <threebody/faddeev/detail/potential/analyzed_potential.hpp>
#include <threebody/numerics/bisect.hpp>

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

    /// The potential must outlive it.
    PairEquation(const AnalyzedPotential& analyzed, Edges edges)
        : analyzed_(&analyzed),
          axis_(std::move(edges), Axis::End::free),
          kinetic_(axis_.kinetic()),
          potential_(axis_.multiplication(std::cref(analyzed), analyzed.panels())),
          total_(kinetic_ + potential_) {}

    /// The number of levels below an energy.
    [[nodiscard]] Index count_below(double energy) const {
        return BandFactors(total_, energy).count();
    }

    /// The number of bound levels of `factor` times the potential, in infinite space.
    [[nodiscard]] Index count_bound(double factor) const {
        return BandFactors(kinetic_ + factor * potential_, 0).count();
    }

    /// The factor on the potential at which a level lies at the threshold, from one that is right
    /// to many digits. This Rayleigh quotient has far less rounding than `count_bound`.
    [[nodiscard]] double critical_factor(double near) const {
        const Vector u = BandFactors(kinetic_ + near * potential_, 0).solve(slope_source());
        return -u.dot(axis_.apply_kinetic(u)) / u.dot(band_times(potential_, u));
    }

    /// Level `index`, counted from 0, which must lie below `ceiling` < 0. `guess` is negative too.
    [[nodiscard]] Bound level(Index index, double ceiling, double guess) const {
        constexpr double width = 1e-6;  // relative, of the bracket from which `wave` takes over
        // The guess is usually that close. If not, the steps away from it grow a hundredfold.
        double low = guess * (1 + 0.4 * width);
        double high = std::min(ceiling, guess * (1 - 0.4 * width));
        const auto stride = [](int step) { return 1 + std::pow(100, step - 2); };
        for (int step = 0; count_below(low) > index; ++step) low = (high = low) * stride(step);
        for (int step = 0; count_below(high) <= index; ++step)
            high = std::min(ceiling, (low = high) / stride(step));
        const auto is_below = [&](double log_depth) {
            return count_below(-std::exp(log_depth)) <= index;
        };
        const Bracket found = bisect(is_below, {std::log(-high), std::log(-low)}, width);
        const Vector u = wave(-std::exp(std::midpoint(found.low, found.high)));
        return {u.dot(apply(u)), Vector(u.cwiseProduct(axis_.nodes())).norm()};
    }

    /// The normalised coefficients of the level whose energy this is, to about six digits.
    [[nodiscard]] Vector wave(double energy) const {
        constexpr int inverse_iterations = 3;  // each gains those six digits
        constexpr int most_corrections = 10;
        constexpr double settled = 1e-7;  // the energy's error is of the order of its square
        const BandFactors factors(total_, energy);
        Vector u = axis_.roots();  // 1 / sqrt(r) has as much weight at each scale
        for (Index i = 0; i < u.size(); ++i) u[i] /= std::sqrt(axis_.nodes()[i]);
        for (int step = 0; step < inverse_iterations; ++step)
            u = factors.solve(u).stableNormalized();
        // The factors' rounding changes the size of a large halo. `apply` has far less of it, so
        // Newton's method with its residual restores the wave (Olsen's correction).
        for (int step = 0; step < most_corrections; ++step) {
            Vector residual = apply(u);
            residual -= u.dot(residual) * u;
            const Vector along = factors.solve(u).stableNormalized();
            Vector correction = factors.solve(residual);
            correction -= u.dot(correction) / u.dot(along) * along;
            u -= correction;
            u = u.stableNormalized();
            if (correction.norm() < settled) break;
        }
        return u;
    }

    /// The coefficients of the solution of zero energy that tends to r - a.
    [[nodiscard]] Vector scattering_wave() const { return unit_slope(BandFactors(total_, 0)); }

    [[nodiscard]] const Axis& axis() const { return axis_; }

    /// The solution of zero energy is r - w(r), where w rises from 0 to the scattering length.
    [[nodiscard]] Scattering scattering() const {
        const Vector straight = axis_.nodes().cwiseProduct(axis_.roots());
        const Vector source = band_times(potential_, straight);
        const BandFactors factors(total_, 0);
        const Vector w = solve(factors, source);
        const Index last = w.size() - 1;
        const double a = w[last] / axis_.roots()[last];
        // Bethe's integral. Its terms linear in w - a are integrated by parts, because far out that
        // difference is only rounding.
        double sum = -axis_.half(0) * element().weights[0];
        for (Index i = 0; i <= last; ++i) sum -= std::pow((w[i] - a * axis_.roots()[i]) / a, 2);
        const Vector u = unit_slope(factors);
        // Near unitarity, rounding gives u a scattering length of its own: the integral of r U u.
        const double scale = std::abs(a) > analyzed_->range() ? source.dot(u) : a;
        for (Index e = 0; e < axis_.elements(); ++e) {
            const Nodal values = axis_.values(u, e);
            axis_.for_points(e, analyzed_->panels(),
                             [&](double r, double weight, const Nodal& basis) {
                                 sum += weight * (*analyzed_)(r)*basis.dot(values) / scale * r * r *
                                        (1 - r / (3 * a));
                             });
        }
        return {a, 2 * sum};
    }

private:
    /// The solution at zero energy, by iterative refinement: `apply` has far less rounding than the
    /// factors. At unitarity they are singular to rounding, and the corrections do not shrink.
    [[nodiscard]] Vector solve(const BandFactors& at_zero_energy, const Vector& source) const {
        constexpr double least_gain = 0.7;
        constexpr double settled = 1e-13;
        Vector x = at_zero_energy.solve(source);
        for (double size = x.norm(); size > settled * x.norm();) {
            const Vector correction = at_zero_energy.solve(source - apply(x));
            if (!(correction.norm() < least_gain * size)) break;
            x += correction;
            size = correction.norm();
        }
        return x;
    }

    /// The solution of zero energy with u' = 1 at the end. Solved for directly, and not as r - w,
    /// it keeps its digits inside a core.
    [[nodiscard]] Vector unit_slope(const BandFactors& at_zero_energy) const {
        return solve(at_zero_energy, slope_source());
    }

    /// The right side that imposes u' = 1 at the end.
    [[nodiscard]] Vector slope_source() const {
        const Index last = axis_.size() - 1;
        Vector source = Vector::Zero(axis_.size());
        source[last] = 1 / axis_.roots()[last];
        return source;
    }

    /// -u'' + U u.
    [[nodiscard]] Vector apply(const Vector& u) const {
        return axis_.apply_kinetic(u) + band_times(potential_, u);
    }

    const AnalyzedPotential* analyzed_;
    Axis axis_;
    Band kinetic_;
    Band potential_;
    Band total_;
};

}  // namespace threebody::faddeev::detail
