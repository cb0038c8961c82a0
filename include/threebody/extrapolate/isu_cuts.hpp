#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/extrapolate/gaussian_fit.hpp>
#include <threebody/numerics/statistics.hpp>

// Which networks of the ISU ensemble count, and what they say together.

namespace threebody::extrapolate {
struct IsuCuts {
    double test_rms;             ///< the largest error on the test points
    int target_nmax;             ///< where a network predicts
    double variation;            ///< the largest relative range over hw there
    std::optional<double> rise;  ///< the largest increase from one Nmax to the next

    /// Beyond the data the steps in Nmax must shrink, and end below this: those of the minimum
    /// over hw for energies, the largest at any hw for radii. The paper has no such cut, and so
    /// keeps networks that fall without limit.
    std::optional<double> settling;

    /// The paper's cuts, in MeV and fm, and `settling`.
    [[nodiscard]] static IsuCuts of(Observable observable) {
        return observable == Observable::energy ? IsuCuts{0.014, 70, 0.005, 0.025, 0.002}
                                                : IsuCuts{0.0007, 90, 0.04, std::nullopt, 0.001};
    }
};

/// The cuts, in the order in which they are applied.
inline constexpr std::array isu_cut_names{"rms", "flatness", "monotonicity", "settling"};

/// The result of one network.
struct IsuVerdict {
    std::size_t cuts_passed;  ///< before the first that it failed
    double test_rms;
    double value;  ///< its mean over hw at the target Nmax; NaN if it failed the first cut
};

/// Applies the cuts to a network, which is given as value(Nmax, hw). A table that reaches
/// beyond half the target Nmax moves the target to twice its own.
template <class Network>
[[nodiscard]] IsuVerdict apply_cuts(const BasisTable& table, const IsuCuts& cuts, double test_rms,
                                    Network network) {
    if (!(test_rms <= cuts.test_rms)) return {0, test_rms, NAN};
    using Line = Eigen::Array<double, 9, 1>;  // the network at one Nmax and nine frequencies
    const auto [low, high] = std::ranges::minmax(table.points(), {}, &Point::hw);
    const Line frequencies = Line::LinSpaced(low.hw, high.hw);
    const auto line = [&](int nmax) -> Line {
        return frequencies.unaryExpr([&](double hw) { return network(nmax, hw); });
    };
    const int last = table.curves().back().nmax();
    int nmax = table.curves().front().nmax();
    Line values = line(nmax);
    bool monotonic = true;
    bool shrinks = true;
    double rate = INFINITY;  // the latest change, per step of 2 in Nmax
    while (nmax < std::max(cuts.target_nmax, 2 * last)) {
        const int stride = nmax < 20 ? 2 : 5;
        const Line step = line(nmax += stride) - values;
        const double change = table.observable() == Observable::energy
                                  ? values.minCoeff() - (values + step).minCoeff()
                                  : step.abs().maxCoeff();
        values += step;
        monotonic = monotonic && (!cuts.rise || step.maxCoeff() <= *cuts.rise);
        const double before = std::exchange(rate, std::abs(change) * 2 / stride);
        shrinks = shrinks && (nmax <= last || rate <= std::max(before, cuts.settling.value_or(0)));
    }
    const std::array passes{
        true, values.maxCoeff() - values.minCoeff() <= cuts.variation * std::abs(values.mean()),
        monotonic, !cuts.settling || (shrinks && rate <= *cuts.settling)};
    return {static_cast<std::size_t>(std::ranges::find(passes, false) - passes.begin()), test_rms,
            values.mean()};
}

/// Collects verdicts in any order, in memory that does not grow with their number.
class IsuTally {
public:
    /// Among ten or fewer, the three-sigma rule can reject nothing.
    static constexpr std::size_t least_for_interval = 11;

    /// It keeps the `top` networks of least test error among those that pass all cuts.
    explicit IsuTally(std::size_t top = 50) : top_(top) {}

    void add(const IsuVerdict& verdict) {
        ++trained_;
        for (std::size_t i = 0; i < verdict.cuts_passed; ++i) ++passed_[i];
        if (verdict.cuts_passed < passed_.size()) return;
        const std::pair entry(verdict.test_rms, verdict.value);
        best_.insert(std::ranges::upper_bound(best_, entry), entry);
        if (best_.size() > top_) best_.pop_back();
    }

    [[nodiscard]] std::size_t trained() const { return trained_; }

    /// How many are left after each of `isu_cut_names`, and after the choice of the best.
    [[nodiscard]] const auto& passed() const { return passed_; }
    [[nodiscard]] std::size_t best() const { return best_.size(); }

    /// The predictions of the best networks that pass the three-sigma rule.
    [[nodiscard]] std::vector<double> predictions() const {
        std::vector<double> values;
        for (const auto& entry : best_) values.push_back(entry.second);
        return numerics::within_three_sigma(values);
    }

    /// The Gaussian fit to the predictions. Too few give their median and no interval.
    [[nodiscard]] std::optional<Estimate> estimate() const {
        const std::vector<double> values = predictions();
        if (values.empty()) return std::nullopt;
        if (values.size() < least_for_interval) return Estimate{numerics::median(values)};
        return fit_gaussian(values);
    }

private:
    std::size_t top_;
    std::size_t trained_ = 0;
    std::array<std::size_t, isu_cut_names.size()> passed_{};
    std::vector<std::pair<double, double>> best_;  ///< test rms and value, ascending
};

}  // namespace threebody::extrapolate
