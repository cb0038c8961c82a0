#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

#include <threebody/faddeev/detail/survey/scan.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::faddeev::detail::surveying {

/// The polynomial through r U at the Chebyshev points of an interval; r U is regular at a 1/r
/// origin too. The ends are among the points, so no jump hides there.
class ChebyshevFit {
public:
    static constexpr int fit_degree = 16;

    ChebyshevFit(const ReducedPotential& u, double low, double high) : low_(low), high_(high) {
        constexpr double origin = 1e-14;  // stands for r = 0, as a share of the interval
        for (int j = 0; Point & point : points_) {
            point = u.at(std::max(std::lerp(low, high, (1 + table().nodes[j]) / 2), origin * high));
            values_[j++] = point.r * point.u;
        }
        require(values_.allFinite(), "the potential is not finite between r = ", low, " and ",
                high);
        coefficients_ = table().transform.lazyProduct(values_);
    }

    [[nodiscard]] std::span<const Point> points() const { return points_; }

    /// Of |r U| at the points.
    [[nodiscard]] double largest() const { return values_.cwiseAbs().maxCoeff(); }
    [[nodiscard]] double smallest() const { return values_.cwiseAbs().minCoeff(); }
    /// The range of r U at the points.
    [[nodiscard]] double variation() const { return values_.maxCoeff() - values_.minCoeff(); }

    /// The two highest coefficients, which estimate the error if the points see all of U.
    [[nodiscard]] double truncation() const { return coefficients_.tail<2>().cwiseAbs().sum(); }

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
        Values nodes;
        Eigen::Matrix<double, fit_degree + 1, fit_degree + 1>
            transform;  ///< values to coefficients
    };

    [[nodiscard]] static const Table& table() {
        static const Table made = [] {
            const auto weight = [](int i) { return i % fit_degree == 0 ? 0.5 : 1.0; };
            Table result;
            for (int j = 0; j <= fit_degree; ++j) {
                const double angle = std::numbers::pi * (fit_degree - j) / fit_degree;
                result.nodes[j] = std::cos(angle);
                for (int k = 0; k <= fit_degree; ++k)
                    result.transform(k, j) =
                        2 * weight(j) * weight(k) * std::cos(k * angle) / fit_degree;
            }
            return result;
        }();
        return made;
    }

    double low_;
    double high_;
    std::array<Point, fit_degree + 1> points_;
    Values values_;
    Values coefficients_;
};

}  // namespace threebody::faddeev::detail::surveying
