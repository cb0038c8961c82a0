#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

#include <threebody/numerics/ieee.hpp>

namespace threebody::numerics {

/// A function near a point x0: y(x) (x / x0)^power is the sum of taylor[k] (x - x0)^k.
struct LocalSeries {
    static constexpr std::size_t terms = 5;
    std::array<double, terms> taylor;
    double power;
};

/// Where the neighbours of a sample are taken from.
enum class Side : unsigned char { both, below, above };

/// What its neighbours say about a function at one sample.
struct Expansion {
    LocalSeries series;
    LocalSeries further;  ///< with two more neighbours: its difference estimates the error
    double last_terms;    ///< their size, by which expansions of one sample are compared
    /// Close to `last_terms` where the series hardly converges, as near a weak kink: there its rest
    /// is far more than the next two terms. Otherwise it is close to 0.
    double unresolved;
    std::size_t low;   ///< the first of the samples that it passes through
    std::size_t high;  ///< and the last
};

/// Newton's interpolation series at one sample, through ever more of its neighbours.
class NewtonSeries {
public:
    static constexpr std::size_t max_degree = 8;

    NewtonSeries(std::span<const double> x, std::span<const double> y, std::size_t centre,
                 double power, Side side)
        : x_(x),
          y_(y),
          centre_(centre),
          power_(power),
          side_(side),
          step_(std::max(x[std::min(centre + 1, x.size() - 1)] - x[centre],
                         x[centre] - x[centre - (centre > 0 ? 1 : 0)])),
          low_(centre),
          high_(centre),
          differences_{y[centre]},
          sum_{y[centre]} {}

    /// Like an asymptotic series it stops at its smallest terms, so a kink lowers its order. It
    /// stops early once they are `negligible`.
    [[nodiscard]] Expansion truncated(double negligible) {
        Expansion best{series(), series(), std::numeric_limits<double>::infinity(), 0, low_, high_};
        bool previous_is_best = false;
        while (degree_ < max_degree + 2) {
            const LocalSeries previous = series();
            const std::size_t reached = degree_;
            const double size = add_neighbour() + add_neighbour();
            if (degree_ == reached) break;
            if (previous_is_best && size < divergence * best.last_terms) {
                best.further = series();
                best.unresolved =
                    best.last_terms * std::pow(std::min(1.0, size / best.last_terms), 2);
            }
            previous_is_best = degree_ <= max_degree && size <= best.last_terms;
            if (!previous_is_best) continue;
            best = {series(), previous, size, size, low_, high_};
            if (size > negligible) continue;
            best.further = best.series;
            break;
        }
        return best;
    }

private:
    /// Terms that grow by more than this have met a kink or a jump, and say nothing of the error.
    static constexpr double divergence = 30;
    /// Samples closer than this many steps would only magnify their rounding, and are passed over.
    static constexpr double least_distance = 0.05;

    /// Returns the size of the new term, in the slope and the curvature over one step, or 0 if
    /// there are no more samples.
    double add_neighbour() {
        const double distance = least_distance * step_;
        std::size_t below = low_;
        while (below > 0 && x_[low_] - x_[below] < distance) --below;
        std::size_t above = high_;
        while (above + 1 < x_.size() && x_[above] - x_[high_] < distance) ++above;
        const bool has_below = x_[low_] - x_[below] >= distance;
        const bool has_above = x_[above] - x_[high_] >= distance;
        if (!has_below && !has_above) return 0;
        const bool wants_below = side_ == Side::both ? degree_ % 2 == 1 : side_ == Side::below;
        const std::size_t next =
            !has_above || (has_below && wants_below) ? low_ = below : high_ = above;

        const std::size_t k = ++degree_;
        offsets_[k] = (x_[next] - x_[centre_]) / step_;
        differences_[k] = y_[next] * (power_ == 0 ? 1 : std::pow(x_[next] / x_[centre_], power_));
        for (std::size_t j = k; j-- > 0;)
            differences_[j] = (differences_[j + 1] - differences_[j]) / (offsets_[k] - offsets_[j]);
        for (std::size_t j = LocalSeries::terms - 1; j > 0; --j) {
            product_[j] = product_[j - 1] - offsets_[k - 1] * product_[j];
            sum_[j] += differences_[0] * product_[j];
        }
        product_[0] = 0;
        return std::abs(differences_[0]) * (std::abs(product_[1]) + std::abs(product_[2]));
    }

    [[nodiscard]] LocalSeries series() const {
        LocalSeries result{sum_, power_};
        const double per_step = 1 / step_;
        for (double unit = 1; double& coefficient : result.taylor) {
            coefficient *= unit;
            unit *= per_step;
        }
        return result;
    }

    std::span<const double> x_;
    std::span<const double> y_;
    std::size_t centre_;
    double power_;
    Side side_;
    double step_;
    std::size_t low_;
    std::size_t high_;
    std::size_t degree_ = 0;
    std::array<double, max_degree + 3> offsets_{};  ///< of the samples so far, in steps
    std::array<double, max_degree + 3> differences_;
    std::array<double, LocalSeries::terms> product_{1};  ///< of (t - offset), with t in steps
    std::array<double, LocalSeries::terms> sum_;
};

}  // namespace threebody::numerics
