#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "correlated_gaussians.hpp"

// The stochastic variational method: each new basis function is the best of some random ones. It
// shares no numerics with the library, and its levels are upper bounds, each to the true level of
// the same index. So it can prove that a level was skipped.

namespace study {

struct VariationalLevel {
    double energy;
    double uncertainty;  ///< how far it may lie above the true level
    double rounding;     ///< by which it may lie below the true level
};

struct VariationalLevels {
    double threshold;  ///< the lowest dimer, or 0
    /// One more than were asked for. Those above the threshold stand for the continuum.
    std::vector<VariationalLevel> levels;
};

/// How large a basis is.
struct BasisPlan {
    Index size;     ///< the number of random functions that are tried
    double ratio;   ///< of the widths in a halo's grid
    double extent;  ///< in sizes of the pair
};

/// The levels come from this one. Its ratio follows a halo's energy to about a millionth, and it
/// holds a level that lies 1e-4 of the dimer's binding below the threshold.
inline constexpr BasisPlan large_basis{450, 1.55, 600};
/// Their uncertainty comes from this one, which is poorer in every respect.
inline constexpr BasisPlan small_basis{280, 1.7, 200};

/// The lengths that a basis must span.
struct Lengths {
    double shortest;
    double range;
    double pair;  ///< the size of the dimer, or else about the scattering length
    double longest;
};

[[nodiscard]] inline Lengths find_lengths(const Forces& forces, double threshold, double extent) {
    constexpr double largest_pair = 1e3;  // ranges
    const double range = std::ranges::max(forces.pair, {}, &Gaussian::width).width;
    const double size = threshold < 0 ? 1 / std::sqrt(-threshold)
                                      : range / (GaussianPair(forces.pair).critical_factor() - 1);
    const double pair = std::clamp(size, range, largest_pair * range);
    return {shortest_length(forces) / 3, range, pair, extent * pair};
}

/// Draws the exponents of basis functions.
class Proposals {
public:
    // NOLINTNEXTLINE(cert-msc51-cpp): a test repeats its draws
    explicit Proposals(const Lengths& lengths) : lengths_(lengths) {}

    /// Mostly a variation of a function in the basis, and otherwise a new one.
    [[nodiscard]] Exponent next(const Exponents& basis) {
        constexpr double new_share = 0.2;
        for (;;) {
            const Exponent a = basis.rows() == 0 || uniform(0, 1) < new_share
                                   ? fresh()
                                   : varied(basis.row(static_cast<Index>(
                                         uniform(0, static_cast<double>(basis.rows())))));
            if (is_usable(a)) return a;
        }
    }

private:
    /// The distributions of the standard library differ between its implementations.
    [[nodiscard]] double uniform(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
    }

    [[nodiscard]] double log_uniform(double low, double high) {
        return low * std::pow(high / low, uniform(0, 1));
    }

    [[nodiscard]] Exponent fresh() {
        constexpr double compact = 4;  // ranges
        const double size = uniform(0, 1) < 0.5 ? compact * lengths_.range
                                                : log_uniform(lengths_.range, lengths_.longest);
        const auto exponent = [&](double least) { return std::pow(log_uniform(least, size), -2); };
        Exponent a{exponent(lengths_.shortest), exponent(std::max(lengths_.shortest, size / 30)),
                   exponent(std::max(lengths_.shortest, size / 30))};
        // A negative exponent favours three in a line.
        if (uniform(0, 1) < 0.3) a[2] = -uniform(0, 1) * a[0] * a[1] / (a[0] + a[1]);
        return a;
    }

    [[nodiscard]] Exponent varied(Exponent a) {
        const double spread = log_uniform(0.3, 3);
        for (double& exponent : a) exponent *= std::exp(uniform(-spread, spread));
        return a;
    }

    /// Its size must be within bounds, and its determinant must not be a small difference.
    [[nodiscard]] bool is_usable(const Exponent& a) const {
        constexpr double most_cancellation = 30;
        constexpr double overshoot = 15;  // variations may go this far beyond the lengths
        return most_cancellation * determinant(a) > determinant(a.abs()) &&
               a.sum() < std::pow(overshoot / lengths_.shortest, 2) &&
               determinant(a) > a.sum() * std::pow(overshoot * lengths_.longest, -2);
    }

    std::mt19937_64 engine_;
    Lengths lengths_;
};

/// Products of a pair and a spectator, each with a geometric series of widths. A level near the
/// threshold needs many of these at once, so a search that adds them one by one would not find it.
[[nodiscard]] inline std::vector<Exponent> halo_grid(const Lengths& lengths, double ratio) {
    constexpr double dimer_sizes = 6;
    const auto series = [&](double first, double last) {
        std::vector<double> widths{first};
        while (ratio * widths.back() < last) widths.push_back(ratio * widths.back());
        return widths;
    };
    std::vector<Exponent> grid;
    for (const double far : series(lengths.range, lengths.longest / 2)) {
        for (const double near :
             series(lengths.shortest, std::min(far, dimer_sizes * lengths.pair)))
            grid.emplace_back(std::pow(near, -2), std::pow(far, -2), std::pow(far, -2));
    }
    return grid;
}

/// Adds up to `count` functions. Most serve the `bound` lowest levels together; some serve the next
/// one, which may yet sink below the threshold.
inline void enlarge(GaussianBasis& basis, Proposals& proposals, Index count, Index bound) {
    constexpr Index trials = 30;
    constexpr Index turn_of_next = 4;
    Exponents candidates(count * trials, 3);
    for (auto candidate : candidates.rowwise()) candidate = proposals.next(basis.exponents());
    const MatrixXd gains = basis.gains(candidates, bound + 1);
    VectorXd weights(bound);
    for (Index k = 0; k < bound; ++k) weights[k] = -1 / basis.level(k).energy;
    const VectorXd together = gains.leftCols(bound) * weights;
    const VectorXd next = gains.col(bound);
    for (Index i = 0; i < count; ++i) {
        Index best = 0;
        (bound == 0 || i % turn_of_next == 0 ? next : together)
            .segment(i * trials, trials)
            .maxCoeff(&best);
        basis.add(candidates.row(i * trials + best));
    }
    basis.diagonalise();
}

/// The `wanted` lowest levels and the next, in a basis grown for them. Their uncertainty is their
/// fall in the last part of the growth.
[[nodiscard]] inline std::vector<VariationalLevel> upper_bounds(const Forces& forces,
                                                                double threshold, Index wanted,
                                                                const BasisPlan& plan) {
    constexpr Index first_size = 12;
    constexpr Index growth = 8;  // a round adds one function for this many
    // Nearly dependent functions gain most at first, but then bar all others. So they are let in
    // gradually, up to where rounding would begin to show.
    constexpr double first_magnification = 1e4;
    constexpr double last_magnification = 1e13;
    constexpr double grid_magnification = 1e10;
    const Index compact_size = plan.size / 5;  // levels that it lacks are halos, or do not exist
    const Index earlier_size = plan.size * 7 / 10;

    const Lengths lengths = find_lengths(forces, threshold, plan.extent);
    const std::vector<Exponent> grid = halo_grid(lengths, plan.ratio);
    Proposals proposals(lengths);
    GaussianBasis basis(forces, plan.size + std::ssize(grid));
    while (basis.size() < first_size + wanted) basis.add(proposals.next({}));
    basis.diagonalise();

    const auto bound = [&] {
        Index count = 0;
        while (count <= wanted && basis.level(count).energy < threshold) ++count;
        return count;
    };
    Index tried = basis.size();
    const auto grow_to = [&](Index goal) {
        while (tried < goal) {
            const Index count = std::min(basis.size() / growth, goal - tried);
            tried += count;
            const double share = static_cast<double>(tried) / static_cast<double>(plan.size);
            basis.allow(first_magnification *
                        std::pow(last_magnification / first_magnification, share));
            enlarge(basis, proposals, count, std::min(bound(), wanted));
        }
    };

    grow_to(compact_size);
    if (bound() <= wanted) {
        basis.allow(grid_magnification);
        for (const Exponent& function : grid) basis.add(function);
        basis.diagonalise();
    }
    grow_to(earlier_size);
    std::vector<double> earlier;
    for (Index k = 0; k <= wanted; ++k) earlier.push_back(basis.level(k).energy);
    grow_to(plan.size);
    std::vector<VariationalLevel> levels;
    for (Index k = 0; const double before : earlier) {
        const auto [energy, rounding] = basis.level(k++);
        levels.push_back({energy, std::abs(before - energy) + rounding, rounding});
    }
    return levels;
}

/// The lowest levels of three bosons. A basis can stall, as on a halo's grid, so the uncertainty
/// also has the distance from the levels of a smaller one.
[[nodiscard]] inline VariationalLevels variational_levels(const Forces& forces,
                                                          std::size_t states) {
    const auto wanted = static_cast<Index>(states);
    const double threshold = GaussianPair(forces.pair).threshold();
    std::vector<VariationalLevel> levels = upper_bounds(forces, threshold, wanted, large_basis);
    for (std::size_t k = 0;
         const VariationalLevel& rough : upper_bounds(forces, threshold, wanted, small_basis)) {
        VariationalLevel& level = levels[k++];
        level.uncertainty += std::abs(rough.energy - level.energy);
    }
    return {threshold, levels};
}

}  // namespace study
