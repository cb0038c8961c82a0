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

/// The last decimal place to which most of these values are given.
[[nodiscard]] inline double last_place(std::span<const Curve> curves) {
    std::vector<double> sizes;
    for (const Curve& curve : curves) {
        for (const Point& point : curve.points()) sizes.push_back(std::abs(point.value));
    }
    const double largest = std::max(std::ranges::max(sizes), 1e-100);
    double place = std::pow(10.0, std::floor(std::log10(largest)) - 2);
    const auto whole = [&](double x) { return std::abs(std::remainder(x / place, 1.0)) < 1e-3; };
    while (place > 1e-10 * largest && 2 * std::ranges::count_if(sizes, whole) <= std::ssize(sizes))
        place /= 10;
    return place;
}

/// How the end of a table converges, free of units. It leaves out the total energy, which in a
/// heavier nucleus says nothing about the nearest threshold, and so about the convergence.
class Pattern {
public:
    static constexpr std::size_t levels = 5;
    static constexpr std::array factors{1 / 1.44, 1 / 1.2, 1.0, 1.2, 1.44, 1.73};
    static constexpr std::ptrdiff_t size = 3 + 3 * levels + 2 * (levels - 1) * factors.size();

    explicit Pattern(const BasisTable& table) : energy_(table.observable() == Observable::energy) {
        const std::span<const Curve> curves = table.last_curves(3, levels);
        place_ = last_place(curves);
        const double hw = energy_ ? anchor_energy(table, curves) : anchor_radius(curves);
        inputs_.push_back(squashed(place_));
        inputs_.push_back(10.0F / static_cast<float>(std::clamp(curves.back().nmax(), 6, 64)));
        inputs_.push_back(static_cast<float>(
            std::clamp(std::log(unit_ / (energy_ ? hw : origin_)), -9.0, 0.0) / 3 + 1.5));
        for (std::size_t back = 0; back < levels; ++back) describe_level(curves, back);
        for (const double factor : factors) describe_sequence(curves, factor * hw);
    }

    [[nodiscard]] const std::vector<float>& inputs() const { return inputs_; }

    /// The limit as the networks see it. For energies it is the logarithm of the way left to go, so
    /// that whatever they say respects the variational bound.
    [[nodiscard]] double encode(double limit) const {
        return energy_ ? -std::log(std::max(origin_ + place_ - limit, place_ / 2) / unit_)
                       : std::asinh((limit - origin_) / unit_);
    }

    [[nodiscard]] double decode(double code) const {
        return energy_ ? std::min(origin_, origin_ + place_ - unit_ * std::exp(-code))
                       : std::max(0.0, origin_ + unit_ * std::sinh(code));
    }

private:
    /// The variational minimum; the unit is its fall over two steps, which evens out staggering.
    double anchor_energy(const BasisTable& table, std::span<const Curve> curves) {
        origin_ = table.lowest();
        unit_ = curves.last(3).front().lowest().value - origin_ + place_;
        return curves.back().lowest().hw;
    }

    /// Where the radius depends least on Nmax and hw; the unit is what dependence is left.
    double anchor_radius(std::span<const Curve> curves) {
        const std::vector<Point>& points = curves.back().points();
        std::optional<double> hw;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const auto r = sequence_at(curves.last(3), points[i].hw);
            if (!r) continue;
            const Point& left = points[std::max<std::size_t>(i, 1) - 1];
            const Point& right = points[std::min(i + 1, points.size() - 1)];
            const double slope =
                points.size() == 1 ? 0 : (right.value - left.value) / std::log(right.hw / left.hw);
            const double unit =
                std::hypot((*r)[2] - (*r)[1], (*r)[1] - (*r)[0], slope / 3) + place_;
            if (hw && unit >= unit_) continue;
            hw = points[i].hw;
            origin_ = points[i].value;
            unit_ = unit;
        }
        need(hw.has_value(), "the last three Nmax have no frequency in common");
        return *hw;
    }

    [[nodiscard]] float squashed(double difference) const {
        return static_cast<float>(std::asinh(std::clamp(30 * difference / unit_, -1e4, 1e4)) / 3);
    }

    /// For energies, the step of the minimum to this level, and whether the mesh cuts it off.
    void describe_level(std::span<const Curve> curves, std::size_t back) {
        if (!energy_ || back >= curves.size()) {
            inputs_.insert(inputs_.end(), 3, 0);
            return;
        }
        const std::span<const Curve> later = curves.last(back + 1);
        const Point lowest = later[0].lowest();
        inputs_.push_back(back > 0 ? squashed(lowest.value - later[1].lowest().value) : 0);
        inputs_.push_back(lowest.hw == later[0].points().front().hw ? 0 : 1);
        inputs_.push_back(lowest.hw == later[0].points().back().hw ? 0 : 1);
    }

    /// The last value at one frequency and the steps to it, each with a flag that it is there.
    void describe_sequence(std::span<const Curve> curves, double hw) {
        std::optional<double> later = origin_;
        for (std::size_t back = 0; back + 1 < levels; ++back) {
            const auto value =
                later && back < curves.size() ? curves.last(back + 1)[0].at(hw) : std::nullopt;
            inputs_.push_back(value ? squashed(*value - *later) : 0);
            inputs_.push_back(value ? 1 : 0);
            later = value;
        }
    }

    bool energy_;
    double place_ = 0;
    double origin_ = 0;
    double unit_ = 0;
    std::vector<float> inputs_;
};

}  // namespace threebody::extrapolate::detail
