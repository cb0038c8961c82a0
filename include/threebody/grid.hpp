#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <threebody/limits.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody {

/// The transition radii of a step potential. Step i ends at radius i, and step 0 starts at the
/// origin. A grid is immutable, and copies share their radii.
template <class Real>
class Grid {
public:
    /// Throws unless the radii are positive, finite and strictly increasing.
    explicit Grid(std::vector<Real> radii) {
        numerics::require(!radii.empty() && radii.size() <= limits::steps, "Grid: it needs 1 to ",
                          limits::steps, " radii, not ", radii.size());
        for (std::size_t i = 0; i < radii.size(); ++i) {
            numerics::require(
                radii[i] >= std::numeric_limits<Real>::min() && numerics::is_finite(radii[i]),
                "Grid: radius ", i + 1, " is ", radii[i], ", but must be positive and finite");
            if (i == 0) continue;
            numerics::require(radii[i] != radii[i - 1], "Grid: the radius ", radii[i],
                              " is repeated");
            numerics::require(radii[i] > radii[i - 1], "Grid: the radii must increase, but ",
                              radii[i], " follows ", radii[i - 1]);
        }
        common_width_ = find_common_width(radii);
        radii_ = std::make_shared<const std::vector<Real>>(std::move(radii));
    }

    [[nodiscard]] std::span<const Real> radii() const { return *radii_; }
    [[nodiscard]] std::size_t size() const { return radii_->size(); }
    [[nodiscard]] const Real& operator[](std::size_t i) const { return (*radii_)[i]; }
    [[nodiscard]] const Real& front() const { return radii_->front(); }
    [[nodiscard]] const Real& back() const { return radii_->back(); }

    /// ln(last radius / first radius).
    [[nodiscard]] Real log_range() const { return Real(log_ratio(back(), front())); }

    /// r_(i+1) / r_i - 1, if it is the same for all steps up to the rounding of the radii.
    [[nodiscard]] const std::optional<Real>& common_width() const { return common_width_; }

private:
    using Wide = numerics::Wide<Real>;

    static Wide log_ratio(const Wide& top, const Wide& bottom) {
        using std::log;
        const Wide ratio = top / bottom;
        return numerics::is_finite(ratio) ? Wide(log(ratio)) : Wide(log(top) - log(bottom));
    }

    static std::optional<Real> find_common_width(const std::vector<Real>& r) {
        using std::abs, std::exp, std::expm1, std::log, std::sqrt;
        if (r.size() < 2) return std::nullopt;
        const Wide h = log_ratio(r.back(), r.front()) / Wide(r.size() - 1);
        const Wide width = expm1(h);
        // A radius computed as exp(t) inherits the rounding of t.
        const Wide eps = std::numeric_limits<Real>::epsilon();
        const Wide tolerance = std::min<Wide>(
            2 * eps * (8 + abs(log(r.front())) + abs(log(r.back()))), 16 * sqrt(eps) * width);
        constexpr std::size_t run = 32;
        std::array<Wide, run> growth{};
        for (std::size_t i = 0; i < std::min(run, r.size()); ++i) growth[i] = exp(h * Wide(i));
        for (std::size_t first = 0; first < r.size(); first += run) {
            const Wide anchor = r.front() * exp(h * Wide(first));
            for (std::size_t i = first; i < std::min(first + run, r.size()); ++i) {
                if (!(abs(anchor * growth[i - first] - r[i]) <= tolerance * r[i]))
                    return std::nullopt;
            }
        }
        return Real(width);
    }

    std::shared_ptr<const std::vector<Real>> radii_;
    std::optional<Real> common_width_;
};

/// Radii evenly spaced in ln r, from `last` exp(-log_range) to `last`. The defaults give Eq. (52).
template <class Real = double>
[[nodiscard]] Grid<Real> log_grid(std::size_t steps = 1000,
                                  const numerics::Plain<Real>& log_range = 12,
                                  const numerics::Plain<Real>& last = 1) {
    using std::exp;
    numerics::require(steps >= 2 && steps <= limits::steps, "log_grid: it needs 2 to ",
                      limits::steps, " steps, not ", steps);
    numerics::require(log_range > 0, "log_grid: the range of ln r must be positive, not ",
                      log_range);
    std::vector<Real> radii(steps);
    for (std::size_t i = 0; i < steps; ++i) {
        using Wide = numerics::Wide<Real>;
        radii[i] = Real(last * exp(-log_range * Wide(steps - 1 - i) / Wide(steps - 1)));
    }
    return Grid<Real>(std::move(radii));
}

}  // namespace threebody
