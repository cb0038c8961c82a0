#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

#include <threebody/faddeev/detail/potential/scan.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::faddeev::detail::analysis {

/// The polynomial through r U at the Chebyshev points of an interval; r U is regular at a 1/r
/// origin too. The ends are among the points, so no jump hides there.
class ChebyshevFit {
public:
    static constexpr int fit_degree = 16;

    ChebyshevFit(const ReducedPotential& u, double low, double high) : low_(low), high_(high) {
        constexpr double origin = 1e-14;  // stands for r = 0, as a share of the interval
        const Table& chebyshev = table();
        for (std::size_t j = 0; j < points_.size(); ++j) {
            points_[j] =
                u.at(std::max(std::lerp(low, high, (1 + chebyshev.nodes[j]) / 2), origin * high));
            const double value = points_[j].r * points_[j].u;
            require(std::isfinite(value), "the potential is not finite between r = ", low, " and ",
                    high);
            coefficients_ += value * chebyshev.transform[j];
            lowest_ = std::min(lowest_, value);
            highest_ = std::max(highest_, value);
            smallest_ = std::min(smallest_, std::abs(value));
        }
    }

    [[nodiscard]] std::span<const Point> points() const { return points_; }

    /// The extremes of |r U| at the points.
    [[nodiscard]] double largest() const { return std::max(highest_, -lowest_); }
    [[nodiscard]] double smallest() const { return smallest_; }
    /// The range of r U at the points.
    [[nodiscard]] double variation() const { return highest_ - lowest_; }

    /// The two highest coefficients, which estimate the error if the points see all of U.
    [[nodiscard]] double truncation() const {
        return std::abs(coefficients_[fit_degree - 1]) + std::abs(coefficients_[fit_degree]);
    }

    /// The largest error in r U at other points of the interval.
    [[nodiscard]] double misfit(std::span<const Point> others) const {
        // Clenshaw's recurrence is one long chain, so several points go through it side by side.
        constexpr std::size_t batch = 16;
        using Batch = Eigen::Array<double, batch, 1>;
        double worst = 0;
        for (std::size_t first = 0; first < others.size(); first += batch) {
            Batch x;
            Batch exact;
            for (std::size_t i = 0; i < batch; ++i) {
                const auto [r, u] = others[std::min(first + i, others.size() - 1)];
                x.data()[i] = r;
                exact.data()[i] = r * u;
            }
            x = (x - low_) * (2 / (high_ - low_)) - 1;
            Batch sum = Batch::Zero();
            Batch previous = Batch::Zero();
            for (int k = fit_degree; k > 0; k -= 2) {
                previous = 2 * x * sum - previous + coefficients_[k];
                sum = 2 * x * previous - sum + coefficients_[k - 1];
            }
            worst =
                std::max(worst, (x * sum - previous + coefficients_[0] - exact).abs().maxCoeff());
        }
        return worst;
    }

private:
    using Values = Eigen::Matrix<double, fit_degree + 1, 1>;

    struct Table {
        std::array<double, fit_degree + 1> nodes;
        std::array<Values, fit_degree + 1> transform;  ///< the coefficients that each value gives
    };

    [[nodiscard]] static const Table& table() {
        static const Table made = [] {
            const auto weight = [](int i) { return i % fit_degree == 0 ? 0.5 : 1.0; };
            Table result;
            for (int j = 0; j <= fit_degree; ++j) {
                const double angle = std::numbers::pi * (fit_degree - j) / fit_degree;
                result.nodes[static_cast<std::size_t>(j)] = std::cos(angle);
                for (int k = 0; k <= fit_degree; ++k)
                    result.transform[static_cast<std::size_t>(j)][k] =
                        2 * weight(j) * weight(k) * std::cos(k * angle) / fit_degree;
            }
            return result;
        }();
        return made;
    }

    double low_;
    double high_;
    std::array<Point, fit_degree + 1> points_;
    double lowest_ = HUGE_VAL;  ///< of r U
    double highest_ = -HUGE_VAL;
    double smallest_ = HUGE_VAL;
    Values coefficients_ = Values::Zero();
};

}  // namespace threebody::faddeev::detail::analysis
