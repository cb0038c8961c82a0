#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <threebody/grid.hpp>
#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/scalar.hpp>

namespace threebody {

namespace detail {

/// Throws unless all values are finite, and names the first that is not.
template <class Real>
void require_finite(std::span<const Real> values, const char* function) {
    if (numerics::all_finite(values.data(), values.size())) return;
    for (std::size_t i = 0; i < values.size(); ++i) {
        numerics::require(numerics::is_finite(values[i]), function, ": the value of step ", i + 1,
                          " is ", values[i], ", but must be finite");
    }
}

}  // namespace detail

/// A piecewise constant U = 2mV, Eq. (31). Value i holds on the step that ends at radius i, and U
/// vanishes beyond the last radius. Steps may attract, repel or vanish.
template <class Real>
class Potential {
public:
    /// Throws unless there is one finite value for each radius.
    Potential(Grid<Real> grid, std::vector<Real> values)
        : grid_(std::move(grid)), values_(std::move(values)) {
        numerics::require(values_.size() == grid_.size(), "Potential: ", values_.size(),
                          " values do not fit ", grid_.size(), " radii");
        detail::require_finite<Real>(values_, "Potential");
    }

    Potential(std::vector<Real> radii, std::vector<Real> values)
        : Potential(Grid<Real>(std::move(radii)), std::move(values)) {}

    [[nodiscard]] const Grid<Real>& grid() const { return grid_; }
    [[nodiscard]] std::span<const Real> values() const { return values_; }
    [[nodiscard]] std::size_t size() const { return values_.size(); }

private:
    Grid<Real> grid_;
    std::vector<Real> values_;
};

/// The step potential that takes the value of `function` at the end of each step.
template <class Real, class Function>
[[nodiscard]] Potential<Real> sample(const Grid<Real>& grid, Function function) {
    std::vector<Real> values(grid.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<Real>(function(grid[i]));
    return {grid, std::move(values)};
}

/// U = -exp(8 displacement) / r^exponent, Eqs. (62) and (68).
template <class Real>
[[nodiscard]] Potential<Real> power_law(const Grid<Real>& grid,
                                        const numerics::Plain<Real>& exponent,
                                        const numerics::Plain<Real>& displacement) {
    using std::exp, std::pow;
    const Real strength = exp(8 * displacement);
    return sample(grid, [&](const Real& r) { return Real(-strength / pow(r, exponent)); });
}

/// The scaled potential ln(-U) / 8, Eq. (53). Throws unless every step attracts.
template <class Real>
[[nodiscard]] std::vector<Real> to_scaled(const Potential<Real>& potential) {
    using std::log;
    std::vector<Real> scaled(potential.size());
    for (std::size_t i = 0; i < scaled.size(); ++i) {
        numerics::require(potential.values()[i] < 0, "to_scaled: step ", i + 1,
                          " does not attract");
        scaled[i] = log(-potential.values()[i]) / 8;
    }
    return scaled;
}

/// U = -exp(8 (scaled + displacement)), Eq. (62).
template <class Real, class Range>
[[nodiscard]] Potential<Real> from_scaled(const Grid<Real>& grid, const Range& scaled,
                                          const numerics::Plain<Real>& displacement = 0) {
    using std::exp;
    std::vector<Real> values;
    values.reserve(grid.size());
    for (const auto& value : scaled) values.push_back(-exp(8 * (Real(value) + displacement)));
    return {grid, std::move(values)};
}

}  // namespace threebody
