#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <boost/math/interpolators/quintic_hermite.hpp>

namespace threebody::faddeev::detail {

/// Quintic pieces through samples. A halo state magnifies an error of the potential a thousandfold,
/// which a cubic spline could not bear.
class SmoothCurve {
public:
    /// It needs at least five ascending samples.
    SmoothCurve(std::vector<double> x, std::vector<double> y)
        : first_(x.front()),
          start_(expand(x, y, 0)),
          reach_(4.5 * (x[1] - x[0])),
          pieces_(fit(std::move(x), std::move(y))) {}

    /// It may be called below the samples, down to 0, but not above them. Across a gap of many
    /// spacings it goes on in a straight line, or exponentially where it grows.
    [[nodiscard]] double operator()(double x) const {
        if (x >= first_) return pieces_(x);
        if (first_ > reach_) {
            const double change = start_[1] * (x - first_);
            return change * start_[0] > 0
                       ? start_[0] * std::exp(std::min(change / start_[0], 300.0))
                       : start_[0] + change;
        }
        double sum = 0;
        for (std::size_t k = points; k-- > 0;) sum = sum * (x - first_) + start_[k];
        return sum;
    }

private:
    static constexpr std::size_t points = 9;
    using Taylor = std::array<double, points>;
    using Pieces = boost::math::interpolators::quintic_hermite<std::vector<double>>;

    enum class Side : unsigned char { both, below, above };

    struct Expansion {
        Taylor series;
        double doubt;  ///< the size of its last terms
    };

    /// The Taylor coefficients at sample i. Next to a jump they come from its own side alone, or
    /// the curve would overshoot and make a well where there is none.
    [[nodiscard]] static Taylor expand(const std::vector<double>& x, const std::vector<double>& y,
                                       std::size_t i) {
        Expansion best = expand(x, y, i, Side::both);
        best.doubt /= 1000;
        for (const Side side : {Side::below, Side::above}) {
            const Expansion other = expand(x, y, i, side);
            if (other.doubt < best.doubt) best = other;
        }
        return best.series;
    }

    /// Newton's series through ever more neighbours. Like an asymptotic series it stops at its
    /// smallest terms, so noise or a kink lowers its order.
    [[nodiscard]] static Expansion expand(const std::vector<double>& x,
                                          const std::vector<double>& y, std::size_t i, Side side) {
        const std::size_t count = std::min(points, x.size());
        const double step = (x[std::min(i + 1, x.size() - 1)] - x[i - (i > 0 ? 1 : 0)]) / 2;
        Taylor offsets{};
        Taylor differences{y[i]};
        Taylor product{1};  // of (t - offset) over the samples so far, with t in steps
        Taylor sum{y[i]};
        Taylor best = sum;
        double least = std::numeric_limits<double>::infinity();
        double last_size = 0;
        for (std::size_t k = 1, low = i, high = i; k < count; ++k) {
            const bool down = side == Side::both ? k % 2 == 0 : side == Side::below;
            const std::size_t next = high + 1 == x.size() || (low > 0 && down) ? --low : ++high;
            offsets[k] = (x[next] - x[i]) / step;
            differences[k] = y[next];
            for (std::size_t j = k; j-- > 0;)
                differences[j] = (differences[j + 1] - differences[j]) / (offsets[k] - offsets[j]);
            for (std::size_t j = k; j > 0; --j)
                product[j] = product[j - 1] - offsets[k - 1] * product[j];
            product[0] = 0;
            for (std::size_t j = 1; j <= k; ++j) sum[j] += differences[0] * product[j];
            const double size =
                std::abs(differences[0]) * (std::abs(product[1]) + std::abs(product[2]));
            if (k >= 2 && k % 2 == 0 && size + last_size <= least) {
                least = size + last_size;
                best = sum;
            }
            last_size = size;
        }
        for (std::size_t k = 1; k < points; ++k) {
            for (std::size_t j = k; j < points; ++j) best[j] /= step;
        }
        return {best, least};
    }

    [[nodiscard]] static Pieces fit(std::vector<double> x, std::vector<double> y) {
        std::vector<double> slopes(x.size());
        std::vector<double> curvatures(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            const Taylor series = expand(x, y, i);
            slopes[i] = series[1];
            curvatures[i] = 2 * series[2];
        }
        return {std::move(x), std::move(y), std::move(slopes), std::move(curvatures)};
    }

    double first_;
    Taylor start_;
    double reach_;
    Pieces pieces_;
};

}  // namespace threebody::faddeev::detail
