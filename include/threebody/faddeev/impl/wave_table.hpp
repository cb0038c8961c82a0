#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/basis/axis.hpp>
#include <threebody/faddeev/wave_table.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev {

namespace detail {

/// r12, r13 and r23.
[[nodiscard]] inline std::array<double, 3> sides(double r, double rho, double cosine) {
    const double height = rho * std::sqrt(1 - cosine * cosine);
    return {r, std::hypot(rho * cosine + r / 2, height), std::hypot(rho * cosine - r / 2, height)};
}

/// A range of lengths, which starts empty.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = 0;

    void include(double length) {
        low = std::min(low, length);
        high = std::max(high, length);
    }

    /// The step in the logarithm that covers it with so many points.
    [[nodiscard]] double step(std::size_t points) const {
        return std::log(high / low) / static_cast<double>(points - 1);
    }

    [[nodiscard]] double point(std::size_t i, std::size_t points) const {
        return low * std::exp(step(points) * static_cast<double>(i));
    }
};

/// The hyperradii between which the levels lie.
[[nodiscard]] inline Extent hyperradial_extent(std::span<const TrimerWave> waves) {
    constexpr double negligible = 1e-5;  // of the largest probability per unit of ln R
    Extent extent;
    for (const TrimerWave& wave : waves) {
        auto [radii, density] = wave.radial_density();
        std::ranges::transform(radii, density, density.begin(), std::multiplies{});
        const double floor = negligible * std::ranges::max(density);
        for (std::size_t i = 0; i < radii.size(); ++i) {
            if (density[i] > floor) extent.include(radii[i]);
        }
    }
    return extent;
}

/// The part of an extent in which a column of a table has any probability, and a step more.
[[nodiscard]] inline Extent occupied(const WaveTable& table, const std::vector<double>& column,
                                     const Extent& extent, std::size_t points) {
    constexpr double negligible = 1e-9;  // for one row
    Extent found;
    for (const std::vector<double>& psi : table.psi) {
        for (std::size_t i = 0; i < psi.size(); ++i) {
            if (table.weight[i] * psi[i] * psi[i] > negligible) found.include(column[i]);
        }
    }
    const double margin = std::exp(extent.step(points));
    return found.high > 0 ? Extent{std::max(extent.low, found.low / margin),
                                   std::min(extent.high, found.high * margin)}
                          : extent;
}

/// The product of an even grid in ln r, the same in ln rho, and elements in the cosine.
[[nodiscard]] inline WaveTable product_table(std::span<const TrimerWave> waves, const Extent& pair,
                                             const Extent& spectator, std::size_t steps,
                                             const Edges& angles, const Progress& progress) {
    // The axis runs from a cosine of 1, and leaves out that end, which a Lobatto rule needs.
    const Axis axis(angles, Axis::End::free);
    std::vector<QuadraturePoint> cosines{{1, axis.half(0) * element().weights[0]}};
    for (Index i = 0; i < axis.size(); ++i)
        cosines.insert(cosines.begin(),
                       {std::max(0.0, 1 - axis.nodes()[i]), std::pow(axis.roots()[i], 2)});
    const double cell =
        std::pow(4 * std::numbers::pi, 2) * pair.step(steps) * spectator.step(steps);
    WaveTable table;
    for (const auto& [cosine, weight] : cosines) {
        for (std::size_t i = 0; i < steps * steps; ++i) {
            const double r = table.r.emplace_back(pair.point(i / steps, steps));
            const double rho = table.rho.emplace_back(spectator.point(i % steps, steps));
            table.cosine.push_back(cosine);
            table.weight.push_back(cell * std::pow(r * rho, 3) * weight);
        }
    }
    for (const TrimerWave& wave : waves) {
        std::vector<double>& psi = table.psi.emplace_back(table.r.size());
        const auto sample = [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const auto [r12, r13, r23] = sides(table.r[i], table.rho[i], table.cosine[i]);
                psi[i] = wave(r12, r13, r23);
            }
        };
        parallel_blocks(psi.size(), steps, sample, progress);
    }
    return table;
}

/// In a halo, no product grid resolves the two places where another pair is close. So each triangle
/// is weighted by how clearly r is its shortest side, and is listed again with each other side as
/// r.
[[nodiscard]] inline WaveTable from_closest_pair(WaveTable table) {
    constexpr double sharpness = 4;
    const std::size_t rows = table.r.size();
    for (std::size_t i = 0; i < rows; ++i) {
        const auto [r12, r13, r23] = sides(table.r[i], table.rho[i], table.cosine[i]);
        table.weight[i] /= 1 + std::pow(r12 / r13, sharpness) + std::pow(r12 / r23, sharpness);
        if (table.weight[i] == 0) continue;
        for (const auto& [r, other] : {std::pair(r13, r23), std::pair(r23, r13)}) {
            const double rho =
                std::sqrt(std::max(0.0, (r12 * r12 + other * other) / 2 - r * r / 4));
            table.r.push_back(r);
            table.rho.push_back(rho);
            table.cosine.push_back(
                std::fmin(std::abs(r12 * r12 - other * other) / (2 * r * rho), 1));
            table.weight.push_back(table.weight[i]);
            for (std::vector<double>& psi : table.psi) psi.push_back(psi[i]);
        }
    }
    return table;
}

/// Tries ever finer product grids, each also weighted by its closest pair, until one gives the
/// norms.
[[nodiscard]] inline WaveTable refine_table(std::span<const TrimerWave> waves,
                                            const Progress& progress) {
    constexpr double accuracy = 1e-3;
    constexpr double hopeless = 0.03;  // for a product grid, once the other rule is accurate
    // With this step in the logarithm, the trapezoidal rule in r and rho is good to a percent.
    constexpr double trapezoid_step = 0.15;
    constexpr std::size_t enough_steps = 108;
    constexpr double shortest = 0.05;  // of the least hyperradius, unless that is itself small
    const auto [low, high] = hyperradial_extent(waves);
    Extent pair{shortest * std::max(low, waves.front().rms_radius() / 2),
                std::numbers::sqrt2 * high};
    Extent spectator = pair;
    // In 1 - cosine. They crowd where the third particle may be next to one of the pair,
    // and each finer grid adds one towards the equilateral triangle of a stiff molecule.
    Edges angles{0, 0.02, 0.3, 0.7, 1};
    WaveTable best;
    for (const std::size_t steps : {48U, 72U, 108U, 162U}) {
        WaveTable product = product_table(waves, pair, spectator, steps, angles, progress);
        const double error = product.norm_error();
        const bool dense = std::max(pair.step(steps), spectator.step(steps)) < trapezoid_step;
        if (error < accuracy && (dense || steps >= enough_steps)) return product;
        pair = occupied(product, product.r, pair, steps);
        spectator = occupied(product, product.rho, spectator, steps);
        best = from_closest_pair(std::move(product));
        if (best.norm_error() < accuracy && error > hopeless) break;
        angles.insert(angles.end() - 1, (angles[angles.size() - 2] + 1) / 2);
    }
    return best;
}

}  // namespace detail

THREEBODY_HEAVY WaveTable wave_table(std::span<const TrimerWave> waves, const Progress& progress) {
    constexpr double worst_norm = 0.01;
    if (waves.empty()) return {};
    WaveTable table = detail::refine_table(waves, numerics::unknown_stage_of(progress));
    if (table.norm_error() > worst_norm)
        table.failure = "the rows do not resolve the wave functions";
    numerics::report(progress, 1);
    return table;
}

}  // namespace threebody::faddeev
