#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

namespace threebody::extrapolate::detail {

/// The last decimal place to which most of these values are given, such as 0.001. It lies between
/// their third and their eleventh digit.
[[nodiscard]] inline double last_decimal_place(std::span<const Curve> curves) {
    std::vector<double> sizes;
    for (const Curve& curve : curves) {
        for (const Point& point : curve.points()) sizes.push_back(std::abs(point.value));
    }
    const double largest = std::max(std::ranges::max(sizes), 1e-100);
    double place = std::pow(10.0, std::floor(std::log10(largest)) - 2);
    const auto is_multiple = [&](double x) {
        return std::abs(std::remainder(x / place, 1.0)) < 1e-3;
    };
    while (place > 1e-10 * largest &&
           2 * std::ranges::count_if(sizes, is_multiple) <= std::ssize(sizes))
        place /= 10;
    return place;
}

/// The inputs of the recommender's networks: how a table converges over its last three to five
/// Nmax. All differences are measured from a reference point, the best value of the table, and in a
/// unit that is the size of the recent changes there. So the inputs are free of dimensions. They
/// leave out the total energy, which in a heavier nucleus says nothing about the nearest threshold,
/// and so about the convergence.
class ConvergenceFeatures {
public:
    static constexpr std::size_t least_curves = 3;
    static constexpr std::size_t most_curves = 5;
    /// The sequences in Nmax are read at these multiples of the reference frequency.
    static constexpr std::array frequency_ratios{1 / 1.44, 1 / 1.2, 1.0, 1.2, 1.44, 1.73};
    static constexpr std::ptrdiff_t size =
        3 + 3 * most_curves + 2 * (most_curves - 1) * frequency_ratios.size();

    /// Throws TooLittleData if the table is too short.
    explicit ConvergenceFeatures(const BasisTable& table)
        : is_energy_(table.observable() == Observable::energy) {
        const std::span<const Curve> curves = table.last_curves(least_curves, most_curves);
        rounding_ = last_decimal_place(curves);
        reference_ = is_energy_ ? energy_reference(table, curves) : radius_reference(curves);
        add_scales(curves.back().nmax());
        for (std::size_t back = 0; back < most_curves; ++back) add_minimum(curves, back);
        for (const double ratio : frequency_ratios) add_sequence(curves, ratio * reference_.hw);
    }

    [[nodiscard]] const std::vector<float>& inputs() const { return inputs_; }

    /// The target of the networks for a limit. For energies it is minus the logarithm of the
    /// distance below the variational bound, so that any prediction respects that bound.
    [[nodiscard]] double target_of(double limit) const {
        const auto [hw, value, unit] = reference_;
        return is_energy_ ? -std::log(std::max(value + rounding_ - limit, rounding_ / 2) / unit)
                          : std::asinh((limit - value) / unit);
    }

    /// The inverse of `target_of`.
    [[nodiscard]] double limit_of(double target) const {
        const auto [hw, value, unit] = reference_;
        return is_energy_ ? std::min(value, value + rounding_ - unit * std::exp(-target))
                          : std::max(0.0, value + unit * std::sinh(target));
    }

private:
    struct Reference {
        double hw;
        double value;
        double unit;  ///< at least the rounding, so that a converged table has one too
    };

    /// The variational minimum. The unit is its fall over two steps, which evens out staggering.
    [[nodiscard]] Reference energy_reference(const BasisTable& table,
                                             std::span<const Curve> curves) const {
        const double bound = table.lowest();
        return {curves.back().lowest().hw, bound,
                curves.last(3).front().lowest().value - bound + rounding_};
    }

    /// The point at which the radius depends least on Nmax and hw. The unit is that dependence: the
    /// last two steps in Nmax and the change over a third in ln hw, in quadrature.
    [[nodiscard]] Reference radius_reference(std::span<const Curve> curves) const {
        const std::vector<Point>& points = curves.back().points();
        std::vector<Reference> candidates;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const auto r = sequence_at(curves.last(3), points[i].hw);
            if (!r) continue;
            const Point& left = points[std::max<std::size_t>(i, 1) - 1];
            const Point& right = points[std::min(i + 1, points.size() - 1)];
            const double slope =
                points.size() == 1 ? 0 : (right.value - left.value) / std::log(right.hw / left.hw);
            candidates.push_back(
                {points[i].hw, points[i].value,
                 std::hypot((*r)[2] - (*r)[1], (*r)[1] - (*r)[0], slope / 3) + rounding_});
        }
        need(!candidates.empty(), "the last three Nmax have no frequency in common");
        return std::ranges::min(candidates, {}, &Reference::unit);
    }

    /// A difference as an input of order one: linear below a thirtieth of the unit, logarithmic
    /// above.
    [[nodiscard]] float compressed(double difference) const {
        return static_cast<float>(
            std::asinh(std::clamp(30 * difference / reference_.unit, -1e4, 1e4)) / 3);
    }

    /// The rounding, 1 / Nmax, and the logarithm of the unit against hw or against the radius. The
    /// last two are clamped, and all are scaled to order one.
    void add_scales(int nmax) {
        const auto [hw, value, unit] = reference_;
        inputs_.push_back(compressed(rounding_));
        inputs_.push_back(10.0F / static_cast<float>(std::clamp(nmax, 6, 64)));
        inputs_.push_back(static_cast<float>(
            std::clamp(std::log(unit / (is_energy_ ? hw : value)), -9.0, 0.0) / 3 + 1.5));
    }

    /// For the energy curve that lies `back` before the last: the fall of its minimum to the next
    /// Nmax, and whether the mesh goes on below and above that minimum.
    void add_minimum(std::span<const Curve> curves, std::size_t back) {
        if (!is_energy_ || back >= curves.size()) {
            inputs_.insert(inputs_.end(), 3, 0);
            return;
        }
        const std::span<const Curve> later = curves.last(back + 1);
        const Point lowest = later[0].lowest();
        inputs_.push_back(back > 0 ? compressed(lowest.value - later[1].lowest().value) : 0);
        inputs_.push_back(lowest.hw == later[0].points().front().hw ? 0 : 1);
        inputs_.push_back(lowest.hw == later[0].points().back().hw ? 0 : 1);
    }

    /// At one frequency: the last value against the reference, then the steps in Nmax that lead to
    /// it, latest first. Each comes with a flag that says whether the table has it.
    void add_sequence(std::span<const Curve> curves, double hw) {
        std::optional<double> later = reference_.value;
        for (std::size_t back = 0; back + 1 < most_curves; ++back) {
            const auto value =
                later && back < curves.size() ? curves.last(back + 1)[0].at(hw) : std::nullopt;
            inputs_.push_back(value ? compressed(*value - *later) : 0);
            inputs_.push_back(value ? 1 : 0);
            later = value;
        }
    }

    bool is_energy_;
    double rounding_ = 0;  ///< the table's last decimal place
    Reference reference_{};
    std::vector<float> inputs_;
};

}  // namespace threebody::extrapolate::detail
