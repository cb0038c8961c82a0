#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <threebody/spectral/detail/equations.hpp>
#include <threebody/spectral/flow_options.hpp>

namespace threebody::spectral::detail {

/// An interval of t = ln(x / start), downwards, on which the coefficients are smooth.
struct Interval {
    double from;
    double to;
    std::optional<double> share;  ///< F, if it is constant, as between the eigenvalues of a sample
};

/// The equations and scales of a flow, without its initial couplings. It refers to the spectrum.
class FlowProblem {
public:
    FlowProblem(const Spectrum& spectrum, const Scales& scales, const FlowOptions& options)
        : spectrum_(&spectrum), options_(options), end_(scales.end) {
        require(scales.end > 0 && scales.end < scales.start && std::isfinite(scales.start),
                "flow: the scales must have 0 < end < start, but run from ", scales.start, " to ",
                scales.end);
        require(scales.end >= 1e-30 * scales.start,
                "flow: the scales span more than the limit of 30 decades");
        require(options.tolerance >= 1e-14 && options.tolerance <= 1e-3,
                "flow: the tolerance must lie between 1e-14 and 1e-3");
        units_ = {scales.start,
                  scales.field_unit ? *scales.field_unit : field_unit(spectrum, scales.start)};
        require(!scales.field_unit || is_defined(), "flow: the field unit must be positive");

        const std::vector<double> jumps = spectrum.jumps();
        double from = scales.start;
        const auto cut = [&](double to) {
            intervals_.push_back({std::log(from / scales.start), std::log(to / scales.start), {}});
            if (!jumps.empty()) intervals_.back().share = spectrum.share(to);
            from = to;
        };
        for (auto jump = jumps.rbegin(); jump != jumps.rend() && *jump > scales.end; ++jump) {
            if (*jump < from) cut(*jump);
        }
        cut(scales.end);
    }

    [[nodiscard]] const FlowOptions& options() const { return options_; }
    [[nodiscard]] const Units& units() const { return units_; }
    [[nodiscard]] double end() const { return end_; }
    [[nodiscard]] std::span<const Interval> intervals() const { return intervals_; }

    /// False if the spectrum has no modes at the start, and so gives no unit to the field.
    [[nodiscard]] bool is_defined() const { return units_.field > 0 && is_finite(units_.field); }

    [[nodiscard]] THREEBODY_INLINE Coefficients at(const Interval& interval, double t) const {
        const double relative = std::exp(t);
        return coefficients_at(
            *spectrum_, options_.model, units_, relative,
            interval.share ? *interval.share : spectrum_->share(relative * units_.scale));
    }

    /// Throws unless a flow can start from these barred couplings.
    void check(const Couplings& start) const {
        require(is_finite(start.leading) && std::abs(start.quartic) < huge_coupling &&
                    std::abs(start.sextic) < huge_coupling,
                "flow: the couplings must be finite, and u4 and u6 below the limit of 1e8");
        require(options_.model.truncation == Truncation::sextic || start.sextic == 0,
                "flow: the quartic truncation needs u6 = 0");
        if (options_.model.scheme == Scheme::symmetric) {
            require(start.leading > -pole_approach, "flow: the barred u2 must be above ",
                    -pole_approach);
        } else {
            require(start.leading > 0 && start.quartic > 0,
                    "flow: kappa and u4 must be positive in LPA and LPA'");
        }
    }

private:
    const Spectrum* spectrum_;
    FlowOptions options_;
    double end_;
    Units units_{};
    std::vector<Interval> intervals_;
};

/// The dimensionful values of barred couplings that are all 1.
[[nodiscard]] inline Couplings coupling_units(Scheme scheme, const Units& units, double z = 1) {
    const double field = units.field / z;
    const double mass = units.scale * z;
    return {scheme == Scheme::symmetric ? mass : field, mass / field, mass / field / field};
}

}  // namespace threebody::spectral::detail
