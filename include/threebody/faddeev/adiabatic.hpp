#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <threebody/detail/parallel.hpp>
#include <threebody/faddeev/detail/angular_equation.hpp>
#include <threebody/faddeev/dimer.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

struct AdiabaticOptions {
    static constexpr std::size_t max_channels = 40;

    std::size_t channels = 3;
    double tolerance = 1e-7;  ///< of lambda, relative to |lambda| + 4; from 1e-10
};

/// The lowest eigenvalues lambda of [-d_alpha^2 + 2 R^2 (m/hbar^2) V (1 + K)] phi = (lambda + 4)
/// phi, the angular part of [KM] Eq. (10), at one hyperradius. The spurious lambda = 12 is left
/// out.
struct Channels {
    double radius;
    std::vector<double> eigenvalues;
    double hbar2_over_m;
    double error;  ///< the largest of the eigenvalues', measured like the tolerance
    bool converged;

    /// The potentials in which R moves, (hbar^2/m) (lambda + 15/4) / (2 R^2).
    [[nodiscard]] std::vector<double> potentials() const {
        std::vector<double> values = eigenvalues;
        for (double& value : values) value = hbar2_over_m * (value + 3.75) / (2 * radius * radius);
        return values;
    }
};

namespace detail {

[[nodiscard]] inline Channels converge_channels(const Survey& survey, double radius,
                                                const AdiabaticOptions& options) {
    Channels channels{
        radius, {}, survey.hbar2_over_m(), std::numeric_limits<double>::infinity(), false};
    const AngularEquation equation(survey, radius, options.channels);
    for (double density = 1; !channels.converged && equation.size(density) < 1000;) {
        const std::vector<double> coarse = std::exchange(
            channels.eigenvalues, equation.eigenvalues(density, options.tolerance / 10));
        // Whole elements must be added, or the same mesh would confirm itself.
        for (const Index size = equation.size(density); 5 * equation.size(density) < 6 * size;)
            density *= 1.15;
        if (coarse.size() != options.channels || channels.eigenvalues.size() != options.channels)
            continue;
        channels.error = 0;
        for (std::size_t j = 0; const double lambda : channels.eigenvalues)
            channels.error =
                std::max(channels.error, std::abs(lambda - coarse[j++]) / (std::abs(lambda) + 4));
        channels.converged = channels.error <= options.tolerance;
    }
    channels.eigenvalues.resize(options.channels, std::numeric_limits<double>::quiet_NaN());
    return channels;
}

}  // namespace detail

/// The channels at each radius, on all threads.
[[nodiscard]] inline std::vector<Channels> adiabatic(const PairPotential& potential,
                                                     std::span<const double> radii,
                                                     const AdiabaticOptions& options = {},
                                                     const Progress& progress = {}) {
    using namespace detail;
    require(options.channels >= 1 && options.channels <= AdiabaticOptions::max_channels,
            "adiabatic: the number of channels must lie between 1 and the limit of ",
            AdiabaticOptions::max_channels);
    require(options.tolerance >= 1e-10 && options.tolerance <= 0.1,
            "adiabatic: the tolerance must lie in [1e-10, 0.1]");
    const Survey survey(potential, pair_opacity);
    for (const double radius : radii) {
        require(radius > 1e-9 * survey.range() && radius < 1e9 * survey.range(),
                "adiabatic: a radius must lie within a factor of 1e9 of the potential's range, ",
                survey.range());
    }
    // Inside a core, the channels feel all of its height.
    const Survey whole(potential, 1e5);
    std::vector<Channels> result(radii.size());
    const std::size_t batch = 8 * static_cast<std::size_t>(thread_count());
    for (std::size_t first = 0; first < radii.size(); first += batch) {
        if (progress) progress(static_cast<double>(first) / static_cast<double>(radii.size()));
        parallel_for(std::min(batch, radii.size() - first), [&](std::size_t i) {
            result[first + i] = converge_channels(whole, radii[first + i], options);
        });
    }
    return result;
}

}  // namespace threebody::faddeev
