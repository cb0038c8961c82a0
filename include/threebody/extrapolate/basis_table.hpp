#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/spline.hpp>

namespace threebody::extrapolate {

enum class Observable : unsigned char { energy, radius };

[[nodiscard]] constexpr const char* name_of(Observable observable) {
    return observable == Observable::energy ? "energy" : "radius";
}

/// One result of a calculation in a truncated oscillator basis.
struct Point {
    int nmax;
    double hw;     ///< hbar Omega, in MeV
    double value;  ///< in MeV or fm
};

/// The results at one Nmax, by ascending frequency.
class Curve {
public:
    explicit Curve(std::span<const Point> points) : points_(points.begin(), points.end()) {
        if (points.size() < numerics::CubicSpline::least_points) return;
        std::vector<double> x;
        std::vector<double> y;
        for (const Point& point : points) {
            x.push_back(std::log(point.hw));
            y.push_back(point.value);
        }
        spline_.emplace(x, y);
    }

    [[nodiscard]] int nmax() const { return points_.front().nmax; }
    [[nodiscard]] const std::vector<Point>& points() const { return points_; }
    [[nodiscard]] Point lowest() const { return std::ranges::min(points_, {}, &Point::value); }

    /// The tabulated value, or else that of a cubic spline in ln hw. There is nothing outside the
    /// data, nor between only two points.
    [[nodiscard]] std::optional<double> at(double hw) const {
        const auto above = std::ranges::lower_bound(points_, hw, {}, &Point::hw);
        if (above != points_.end() && above->hw == hw) return above->value;
        if (!spline_ || above == points_.begin() || above == points_.end()) return std::nullopt;
        return (*spline_)(std::log(hw));
    }

private:
    std::vector<Point> points_;
    std::optional<numerics::CubicSpline> spline_;
};

/// A window of a table, from `least_nmax` to `nmax` and from `least_hw` to `hw`, ends included.
struct Selection {
    int least_nmax = 0;
    int nmax = std::numeric_limits<int>::max();
    double least_hw = 0;
    double hw = std::numeric_limits<double>::infinity();
};

/// One observable at any set of (Nmax, hbar Omega): each Nmax may have a mesh of its own.
class BasisTable {
public:
    static constexpr std::size_t max_points = 100'000;
    static constexpr int max_nmax = 2000;
    static constexpr double max_size = 1e12;  ///< of values, frequencies and their inverses

    /// The points may come in any order, but none twice.
    BasisTable(std::vector<Point> points, Observable observable)
        : points_(std::move(points)), observable_(observable) {
        using numerics::require;
        require(!points_.empty() && points_.size() <= max_points,
                "BasisTable: it takes from 1 to the limit of ", max_points, " points");
        for (const Point& point : points_) {
            const char* const rule = broken_rule(point.nmax, point.hw, point.value, observable);
            require(rule == nullptr, "BasisTable: ", rule);
        }
        const auto basis = [](const Point& point) { return std::pair(point.nmax, point.hw); };
        std::ranges::sort(points_, {}, basis);
        require(std::ranges::adjacent_find(points_, {}, basis) == points_.end(),
                "BasisTable: a pair of Nmax and hw is repeated");
        for (auto first = points_.begin(); first != points_.end();) {
            const auto end = std::ranges::upper_bound(points_, first->nmax, {}, &Point::nmax);
            curves_.emplace_back(std::span(std::exchange(first, end), end));
        }
    }

    /// What is wrong with a point, or null.
    [[nodiscard]] static const char* broken_rule(double nmax, double hw, double value,
                                                 Observable observable) {
        if (!(nmax >= 0 && nmax <= max_nmax && nmax == std::floor(nmax)))
            return "Nmax must be a whole number from 0 to the limit of 2000";
        if (!(hw >= 1 / max_size && hw <= max_size))
            return "hw must be positive, from 1e-12 to the limit of 1e12";
        if (!(std::abs(value) <= max_size)) return "a value must lie within the limit of 1e12";
        if (observable == Observable::radius && value <= 0) return "a radius must be positive";
        return nullptr;
    }

    [[nodiscard]] Observable observable() const { return observable_; }

    /// Both by ascending Nmax.
    [[nodiscard]] const std::vector<Point>& points() const { return points_; }
    [[nodiscard]] const std::vector<Curve>& curves() const { return curves_; }

    /// The least value. For energies it is the variational bound.
    [[nodiscard]] double lowest() const {
        return std::ranges::min(points_, {}, &Point::value).value;
    }

    /// Throws TooLittleData if nothing is left.
    [[nodiscard]] BasisTable select(const Selection& window) const {
        std::vector<Point> kept = points_;
        std::erase_if(kept, [&](const Point& point) {
            return point.nmax < window.least_nmax || point.nmax > window.nmax ||
                   point.hw < window.least_hw || point.hw > window.hw;
        });
        detail::need(!kept.empty(), "no point lies inside the window of Nmax and hw");
        return {std::move(kept), observable_};
    }

    /// Up to `most` curves in steps of 2 that end at the largest Nmax. Throws TooLittleData if
    /// there are fewer than `least`.
    [[nodiscard]] std::span<const Curve> last_curves(std::size_t least, std::size_t most) const {
        std::size_t first = curves_.size() - 1;
        while (first > 0 && curves_.size() - first < most &&
               curves_[first - 1].nmax() + 2 == curves_[first].nmax())
            --first;
        detail::need(curves_.size() - first >= least, "it needs ", least,
                     " values of Nmax in steps of 2, and the table ends with ",
                     curves_.size() - first);
        return std::span(curves_).subspan(first);
    }

private:
    std::vector<Point> points_;
    Observable observable_;
    std::vector<Curve> curves_;
};

/// The values of these curves at one frequency, if all of them reach it.
[[nodiscard]] inline std::optional<std::vector<double>> sequence_at(std::span<const Curve> curves,
                                                                    double hw) {
    std::vector<double> values;
    for (const Curve& curve : curves) {
        const std::optional<double> value = curve.at(hw);
        if (!value) return std::nullopt;
        values.push_back(*value);
    }
    return values;
}

/// A table whose converged value is known: an example to train on.
struct SolvedTable {
    BasisTable table;
    double limit;
};

}  // namespace threebody::extrapolate
