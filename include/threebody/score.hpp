#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include <threebody/detail/zeros.hpp>
#include <threebody/displacement.hpp>
#include <threebody/lc_loss.hpp>
#include <threebody/numerics/decay.hpp>
#include <threebody/propagate.hpp>

namespace threebody {

/// Where and with how many poles a scaled potential is judged.
template <class Real = double>
struct ScoreOptions {
    Channel channel = Channel(1);
    Real alpha = boost::math::constants::half_pi<Real>();
    Real poles = 100;
};

/// How close a scaled potential is to a limit cycle.
template <class Real = double>
struct Score {
    std::optional<Real> lc_loss;  ///< none under three poles
    Real displacement = 0;
    Real coverage = 0;
    std::size_t pole_count = 0;
};

/// Scores one scaled potential (Eq. 53) after another: it displaces each to the wanted pole count
/// and finds its poles. It reuses its buffers, so each thread needs its own copy.
template <class Real = double>
class Scorer {
public:
    /// Throws unless the grid has a window and the channel a positive weight.
    explicit Scorer(const Grid<Real>& grid, const ScoreOptions<Real>& options = {})
        : propagator_(grid, options.channel, options.alpha),
          window_(log_window(grid, propagator_.stretch())),
          phase_(phase_for_poles(grid, options.channel, options.poles)) {
        using std::sqrt;
        numerics::require(grid.size() >= 2, "score: a potential needs at least two steps");
        numerics::require(
            propagator_.weight() > 0,
            "score: this channel has no poles, because its weight is not positive (node 2)");
        phase_ *= propagator_.stretch() / sqrt(propagator_.weight());
    }

    /// `scaled` is a contiguous range of any real type. Without a `displacement`, the closed form
    /// of `threebody::displacement` is used.
    template <class Range>
    Score<Real> operator()(const Range& scaled,
                           const std::optional<Real>& displacement = std::nullopt) {
        using std::exp, std::log;
        const std::size_t steps = grid().size();
        numerics::require(static_cast<std::size_t>(std::size(scaled)) == steps,
                          "score: ", std::size(scaled), " values do not fit ", steps, " steps");
        values_.resize(steps);
        std::transform(std::begin(scaled), std::end(scaled), values_.begin(),
                       [](const auto& value) { return static_cast<Real>(value); });
        detail::require_finite<Real>(values_, "score");

        const Real top = highest_in_window();
        const Real phase = numerics::as_kernel<Real>([&] { return exponentiate(top); });
        const Real root =
            displacement ? Real(exp(4 * (*displacement + top))) : Real(phase_ / phase);
        factor_ = root * root;
        propagator_.template solve<Real>({.values = values_.data(), .factor = factor_}, &trace_);
        zeros_.locate(trace_, propagator_.series(), pole_radii_);
        log_poles_ = pole_radii_;
        detail::to_log_hyperradii(log_poles_, propagator_.stretch());
        return {lc_loss(log_poles_), displacement ? *displacement : Real(log(root) / 4 - top),
                coverage(log_poles_, window_), log_poles_.size()};
    }

    /// The same, with the number of the potential's row in any error.
    template <class Range>
    Score<Real> numbered(std::size_t row, const Range& scaled) {
        try {
            return (*this)(scaled);
        } catch (const std::invalid_argument& error) {
            numerics::refuse("row ", row, ": ", error.what());
        }
    }

    [[nodiscard]] const Grid<Real>& grid() const { return propagator_.grid(); }
    [[nodiscard]] const Window<Real>& window() const { return window_; }

    /// The poles of the potential that was scored last.
    [[nodiscard]] const std::vector<Real>& log_poles() const { return log_poles_; }

private:
    using V = numerics::Lanes<Real, 4>;
    static constexpr std::size_t lanes = numerics::lane_count<V>;

    [[nodiscard]] Real highest_in_window() const {
        using numerics::larger, numerics::largest;
        V top(values_[1]);
        for (std::size_t i = 1; i < values_.size(); i += lanes) {
            top = larger(top, numerics::load_some<V>(&values_[i], values_.size() - i));
        }
        return largest(top);
    }

    /// Turns the scaled values into -exp(8 (value - top)), which cannot overflow in the window, and
    /// returns the sum of sqrt(-u) (r_i - r_(i-1)) there.
    Real exponentiate(const Real& top) {
        using numerics::load, numerics::mad, numerics::total, std::exp;
        const Real* r = grid().radii().data();
        V sum(Real(0));
        std::size_t i = 1;
        for (; i + lanes <= values_.size(); i += lanes) {
            const V root = numerics::decay(V(V(Real(4)) * (load<V>(&values_[i]) - V(top))));
            sum = mad(root, V(load<V>(r + i) - load<V>(r + i - 1)), sum);
            numerics::store(&values_[i], V(-root * root));
        }
        Real phase = total(sum);
        for (; i < values_.size(); ++i) {
            const Real root = exp(4 * (values_[i] - top));
            phase += root * (r[i] - r[i - 1]);
            values_[i] = -root * root;
        }
        values_[0] = -exp(8 * (values_[0] - top));
        return phase;
    }

    detail::Propagator<Real> propagator_;
    Window<Real> window_;
    Real phase_;  ///< the wanted sum of sqrt(-u) (r_i - r_(i-1))
    Real factor_ = 1;
    std::vector<Real> values_;
    detail::Trace<Real> trace_;
    detail::ZeroFinder<Real> zeros_;
    std::vector<Real> pole_radii_;
    std::vector<Real> log_poles_;
};

/// Scores many scaled potentials, given one after another in a contiguous range, on all threads.
/// An error names the row, counting from 1.
template <class Real, class Range>
[[nodiscard]] std::vector<Score<Real>> scores(const Grid<Real>& grid, const Range& scaled,
                                              const ScoreOptions<Real>& options = {},
                                              const Progress& progress = {}) {
    const Scorer<Real> prototype(grid, options);
    const std::span values(std::data(scaled), std::size(scaled));
    std::vector<Score<Real>> result(detail::row_count(values.size(), grid.size()));
    detail::for_rows(
        values.size(), grid.size(),
        [&](std::size_t begin, std::size_t end) {
            Scorer<Real> scorer = prototype;
            for (std::size_t row = begin; row < end; ++row) {
                result[row] =
                    scorer.numbered(row + 1, values.subspan(row * grid.size(), grid.size()));
            }
        },
        progress);
    return result;
}

}  // namespace threebody
