#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include <boost/math/tools/minima.hpp>

#include <threebody/extrapolate/infrared.hpp>

namespace threebody::extrapolate {

THREEBODY_HEAVY std::optional<Infrared> fit_infrared(std::span<const InfraredPoint> points) {
    constexpr Interval momenta{0.01, 3};  // 1/fm
    constexpr int scanned_momenta = 100;
    constexpr int bits = std::numeric_limits<double>::digits / 2;  // all that a minimum has
    if (points.size() < 3) return std::nullopt;
    const double shortest = std::ranges::min(points, {}, &InfraredPoint::length).length;
    Eigen::ArrayXd lengths(std::ssize(points));
    Eigen::ArrayXd energies = lengths;
    Eigen::ArrayXd weights = lengths;
    for (Eigen::Index i = 0; const InfraredPoint& point : points) {
        lengths[i] = point.length - shortest;
        energies[i] = point.energy;
        weights[i++] = point.weight;
    }
    weights /= weights.sum();
    const double mean = (weights * energies).sum();
    double limit = 0;
    // For a given k the rest is linear regression, which also sets `limit`.
    const auto misfit = [&](double log_k) {
        Eigen::ArrayXd shape = (-2 * std::exp(log_k) * lengths).exp();
        const double mean_shape = (weights * shape).sum();
        shape -= mean_shape;
        const double amplitude =
            (weights * shape * (energies - mean)).sum() / (weights * shape.square()).sum();
        limit = mean - amplitude * mean_shape;
        return (weights * (energies - mean - amplitude * shape).square()).sum();
    };
    const Eigen::ArrayXd grid = Eigen::ArrayXd::LinSpaced(scanned_momenta, std::log(momenta.lower),
                                                          std::log(momenta.upper));
    Eigen::Index best = 0;
    grid.unaryExpr(misfit).eval().minCoeff(&best);
    if (best == 0 || best + 1 == grid.size()) return std::nullopt;
    const double log_k =
        boost::math::tools::brent_find_minima(misfit, grid[best - 1], grid[best + 1], bits).first;
    const double residual = std::sqrt(misfit(log_k));
    if (!(limit < mean)) return std::nullopt;
    return Infrared{{limit}, std::exp(log_k), residual, {points.begin(), points.end()}};
}

namespace detail {

/// A fit to the table, with its change from the Nmax before as its error.
template <class Method>
[[nodiscard]] Infrared fit_with_error(const BasisTable& table, Method method) {
    need(table.observable() == Observable::energy, "it applies to energies");
    Infrared result = method(table);
    const double value = result.estimate.value;
    const Selection smaller{.nmax = table.curves().back().nmax() - 1};
    if (const auto before = attempt([&] { return method(table.select(smaller)); }))
        result.estimate = Estimate::symmetric(value, std::abs(value - before->estimate.value));
    return result;
}

/// The points of the last Nmax, by descending L_eff, that lie on the common envelope: at the same
/// L_eff, and so at a lower cutoff, the Nmax before gives the same energy, within `tolerance` of
/// the height above the variational bound. The weights make the errors of a fit relative.
[[nodiscard]] inline std::vector<InfraredPoint> envelope(const BasisTable& table,
                                                         const Nucleus& nucleus, double tolerance) {
    const std::span<const Curve> curves = table.last_curves(2, 2);
    const BasisScales scales(nucleus, curves[1].nmax());
    // The Nmax before has the same L_eff at this multiple of a frequency.
    const double ratio =
        std::pow(BasisScales(nucleus, curves[0].nmax()).length(1) / scales.length(1), 2);
    const Point lowest = curves[1].lowest();
    std::vector<InfraredPoint> points;
    for (const auto& [nmax, hw, energy] : curves[1].points()) {
        const std::optional<double> before = curves[0].at(hw * ratio);
        const double height = energy - lowest.value;
        if (hw > lowest.hw && before && std::abs(*before - energy) < tolerance * height)
            points.push_back({scales.length(hw), energy, 1 / (height * height)});
    }
    return points;
}

}  // namespace detail

THREEBODY_HEAVY Infrared naive_infrared(const BasisTable& table, const Nucleus& nucleus,
                                        double least_cutoff) {
    return detail::fit_with_error(table, [&](const BasisTable& part) {
        std::vector<InfraredPoint> points;
        for (const Curve& curve : part.curves()) {
            const BasisScales scales(nucleus, curve.nmax());
            for (const Point& point : curve.points()) {
                if (scales.cutoff(point.hw) >= least_cutoff)
                    points.push_back({scales.length(point.hw), point.value});
            }
        }
        const std::optional<Infrared> fit = fit_infrared(points);
        detail::need(fit.has_value(), "the ", points.size(), " points with a cutoff of ",
                     least_cutoff, " MeV or more do not determine a falling exponential");
        return *fit;
    });
}

THREEBODY_HEAVY Infrared envelope_infrared(const BasisTable& table, const Nucleus& nucleus) {
    return detail::fit_with_error(table, [&](const BasisTable& part) {
        constexpr std::size_t least_points = 4;
        constexpr std::size_t most_points = 5;
        for (const double tolerance : {0.02, 0.05, 0.1, 0.2, 0.5, 1.0}) {
            std::vector<InfraredPoint> points = detail::envelope(part, nucleus, tolerance);
            points.resize(std::min(points.size(), most_points));
            const std::optional<Infrared> fit = fit_infrared(points);
            if (points.size() >= least_points && fit && fit->estimate.value <= part.lowest())
                return *fit;
        }
        throw TooLittleData(
            "no four points above the variational minimum form an exponential envelope that "
            "respects the variational bound; it needs higher frequencies or a larger Nmax");
    });
}

}  // namespace threebody::extrapolate
