#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/detail/adiabatic/angular_equation.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev {

namespace detail {

/// Inside a core, the channels feel all of its height, so it is capped only deep in a hard wall.
inline constexpr double channel_opacity = 1e10;

/// Whether a pair stays in a hard wall at every angle, or where its formula fails.
[[nodiscard]] inline bool is_walled_in(const AnalyzedPotential& analyzed, double radius) {
    constexpr double hard = 1e-5 * analysis::ReducedPotential::wall_strength;
    const double longest = std::numbers::sqrt2 * radius;
    return longest <= analyzed.core_radius() || longest * longest * analyzed(longest) > hard;
}

/// The largest difference, relative to |lambda| + 4.
[[nodiscard]] inline double channel_change(const std::vector<double>& fine,
                                           const std::vector<double>& coarse) {
    if (fine.empty() || coarse.empty()) return std::numeric_limits<double>::infinity();
    double change = 0;
    for (std::size_t j = 0; j < fine.size(); ++j)
        change = std::max(change, std::abs(fine[j] - coarse[j]) / (std::abs(fine[j]) + 4));
    return change;
}

/// The mesh that checks another has this many times its elements, everywhere. With fewer, the two
/// errors are too often alike, since the exchange is not variational.
inline constexpr double check_density = 1.5;

/// How many elements should replace each, so that the largest error indicator falls by `gain`.
[[nodiscard]] inline std::vector<double> channel_counts(std::vector<double> indicators,
                                                        double gain) {
    constexpr double most = 3;  // the law of convergence does not hold on a mesh that needs more
    const double goal = std::ranges::max(indicators) / gain;
    for (double& value : indicators)
        value = value > 0
                    ? std::clamp(std::pow(value / goal, 0.5 / degree), 1 / check_density, most)
                    : 1;
    return indicators;
}

/// Solves on a mesh and on a denser one. While they disagree, it adds elements where the error
/// indicators are large.
[[nodiscard]] inline Channels converge_channels(const AnalyzedPotential& analyzed, double radius,
                                                const AdiabaticOptions& options) {
    constexpr std::size_t max_elements = 200;  // the matrix is dense
    constexpr int max_rounds = 10;
    // The iteration and each new mesh aim this far below the tolerance.
    constexpr double safety = 10;
    Channels channels{{"the channels did not converge"},
                      radius,
                      std::vector(options.channels, std::numeric_limits<double>::quiet_NaN()),
                      analyzed.hbar2_over_m(),
                      std::numeric_limits<double>::infinity()};
    const double aim = options.tolerance / safety;
    const AngularEquation equation(analyzed, radius, options.channels);
    Edges mesh = equation.first_mesh();
    for (int round = 0; round < max_rounds && mesh.size() <= max_elements; ++round) {
        const Edges denser = equation.divided(mesh, std::vector(mesh.size() - 1, check_density));
        const AngularEquation::Solution fine = equation.solve(denser, aim);
        const double error = channel_change(fine.lambda, equation.solve(mesh, aim).lambda);
        if (error < channels.error) {
            channels.eigenvalues = fine.lambda;
            channels.error = error;
        }
        if (error <= options.tolerance) {
            channels.failure.clear();
            break;
        }
        mesh = equation.divided(denser, channel_counts(fine.indicators, error / aim));
    }
    return channels;
}

}  // namespace detail

THREEBODY_HEAVY std::vector<double> adiabatic_radii(const PairPotential& potential) {
    constexpr double clearance = 1.1;  // just outside a wall, the channels rise without bound
    const detail::AnalyzedPotential analyzed(potential, detail::channel_opacity);
    double first = analyzed.range() / 20;
    while (detail::is_walled_in(analyzed, first / clearance)) first *= clearance;
    return detail::default_radii(first, 500 * analyzed.range());
}

THREEBODY_HEAVY std::vector<Channels> adiabatic(const PairPotential& potential,
                                                std::span<const double> radii,
                                                const AdiabaticOptions& options,
                                                const Progress& progress) {
    using namespace detail;
    require(options.channels >= 1 && options.channels <= AdiabaticOptions::max_channels,
            "adiabatic: the number of channels must lie between 1 and the limit of ",
            AdiabaticOptions::max_channels);
    require(options.tolerance >= 1e-10 && options.tolerance <= 0.1,
            "adiabatic: the tolerance must lie in [1e-10, 0.1]");
    require_threshold(potential);
    const AnalyzedPotential analyzed(potential, channel_opacity);
    for (const double radius : radii) {
        require(radius > 1e-9 * analyzed.range() && radius < 1e9 * analyzed.range(),
                "adiabatic: a radius must lie within a factor of 1e9 of the potential's range, ",
                analyzed.range());
        require(!is_walled_in(analyzed, radius), "adiabatic: at R = ", radius,
                ", every pair is inside the hard core of the potential");
    }
    std::vector<Channels> result(radii.size());
    const auto solve = [&](std::size_t i) {
        result[i] = converge_channels(analyzed, radii[i], options);
        result[i].offset = potential.offset;
    };
    parallel_for(radii.size(), solve, progress);
    return result;
}

}  // namespace threebody::faddeev
