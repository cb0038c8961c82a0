#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <vector>

#include <threebody/faddeev/oscillator.hpp>
#include <threebody/numerics/spacing.hpp>
#include <threebody/random.hpp>

// The few-body systems of the training family, in MeV and fm. The ranges of the random draws span
// those of light nuclei; with the order of the draws, they define the family.

namespace threebody::extrapolate::detail {

using Levels = std::vector<faddeev::OscillatorLevel>;

inline constexpr double nucleon_hbar2_over_m = 41.47;  ///< MeV fm^2

[[nodiscard]] inline double log_uniform(Random& random, double low, double high) {
    return low * std::pow(high / low, random.uniform());
}

/// The frequency with the lowest energy at one Nmax, on a coarse mesh from `low` to `high`.
template <class System>
[[nodiscard]] double best_frequency(const System& system, int nmax, double low, double high) {
    const Levels levels = system.levels(numerics::log_spaced(low, high, 9), nmax, nmax);
    return std::ranges::min(levels, {}, &faddeev::OscillatorLevel::energy).hbar_omega;
}

/// A Gaussian or flatter well, with or without a Gaussian or Yukawa core and a Yukawa tail, of unit
/// depth. `hardest_core` is in units of that depth.
[[nodiscard]] inline std::function<double(double)> random_shape(Random& random,
                                                                double hardest_core) {
    const double range = random.uniform(1.0, 2.0);
    const double flatness = random.uniform() < 0.5 ? 0 : random.uniform(0, 0.5);
    const double core = random.uniform() < 0.15 ? 0 : log_uniform(random, 0.1, 1) * hardest_core;
    const double core_range = random.uniform(0.35, 0.75);
    const double tail = random.uniform() < 0.3 ? 0 : log_uniform(random, 0.03, 0.6);
    const double tail_range = random.uniform(0.6, 1.4);
    const bool singular = random.uniform() < 0.2;
    return [=](double r) {
        const double x = r / range;
        const double y = x / core_range;
        return core * (singular ? std::exp(-2 * y) / y : std::exp(-y * y)) -
               std::exp(-x * x * (1 + flatness * x * x)) +
               tail * std::expm1(-x * x) * std::exp(-x / tail_range) / x;
    };
}

/// The shape in momentum space, softened as the forces of real calculations are: all by the
/// regulator of a chiral potential, and half of them by the first order of the SRG flow as well.
[[nodiscard]] inline faddeev::NonlocalPotential softened(const std::function<double(double)>& shape,
                                                         Random& random) {
    constexpr double step = 0.04;  // in momentum
    constexpr double dr = 0.1;
    const Eigen::ArrayXd p = step * Eigen::ArrayXd::LinSpaced(120, 0.5, 119.5);
    const Eigen::ArrayXd r = dr * Eigen::ArrayXd::LinSpaced(250, 0.5, 249.5);
    const double cutoff = random.uniform(1.8, 3);
    const double power = random.uniform(4, 8);
    const double srg_scale = random.uniform() < 0.5 ? INFINITY : random.uniform(1.4, 2.6);
    // The floors under both exponentials keep subnormal numbers, which are slow, out of the kernel.
    const Eigen::MatrixXd waves =
        (-(p / cutoff).pow(power)).exp().max(1e-30).matrix().asDiagonal() *
        (p.matrix() * r.matrix().transpose()).array().sin().matrix();
    Eigen::MatrixXd kernel = 2 * dr / std::numbers::pi * waves *
                             r.unaryExpr(shape).matrix().asDiagonal() * waves.transpose();
    const Eigen::ArrayXXd energies = (p / srg_scale).square().replicate(1, p.size());
    kernel.array() *= (-(energies - energies.transpose()).square()).max(-70).exp();
    return {step, kernel};
}

/// Two or three nucleon-like bosons with a random force.
class Cluster {
public:
    /// A local force has a lower core, because nothing softens it.
    Cluster(int bodies, bool local, Random& random)
        : bodies_(bodies), shape_(random_shape(random, local ? 2.5 : 10)) {
        if (!local) nonlocal_ = softened(shape_, random);
    }

    [[nodiscard]] Levels levels(const std::vector<double>& frequencies, int least_nmax,
                                int nmax) const {
        const auto solve = [&](const auto& potential) {
            return faddeev::oscillator_levels(potential, nucleon_hbar2_over_m, frequencies,
                                              {bodies_, nmax, least_nmax});
        };
        if (!nonlocal_) return solve([&](double r) { return depth_ * shape_(r); });
        return solve(faddeev::NonlocalPotential{nonlocal_->step, depth_ * nonlocal_->kernel});
    }

    /// Sets the depth to within 2% of that which gives this energy in a small basis. It returns
    /// false if no depth does, as with a core that is too wide. The depths that this bisection
    /// visits define the family, so a sharper root finder would change all trained networks.
    [[nodiscard]] bool bind(double energy) {
        constexpr double deepest = 1500;
        constexpr double hw = 20;
        constexpr int nmax = 16;
        double low = 1;
        double high = deepest;
        while (high > 1.02 * low) {
            depth_ = std::sqrt(low * high);
            (levels({hw}, nmax, nmax)[0].energy < energy ? high : low) = depth_;
        }
        return high < deepest;
    }

    /// The level in a basis so large that it stands for the limit, or at a fraction of that Nmax.
    [[nodiscard]] Levels converged_level(double fraction) const {
        const int nmax = static_cast<int>(std::lround(fraction * (bodies_ == 3 ? 80 : 300)));
        return levels({best_frequency(*this, bodies_ == 3 ? 30 : 80, 6, 80)}, nmax, nmax);
    }

private:
    int bodies_;
    std::function<double(double)> shape_;
    std::optional<faddeev::NonlocalPotential> nonlocal_;
    double depth_ = 0;
};

/// One cluster, like an s-shell nucleus. Or, like a p-shell one, a tight core and a loose halo in
/// the same basis: the core sets the best frequency, and the halo a slow tail in Nmax.
struct RandomSystem {
    std::vector<Cluster> clusters;
    bool is_dimer = false;

    /// A quarter are dimers, half are trimers, and the rest have a halo. One in five has a local
    /// force. There is nothing if a force cannot bind.
    [[nodiscard]] static std::optional<RandomSystem> draw(Random& random) {
        RandomSystem system;
        const bool local = random.uniform() < 0.2;
        const auto add = [&](int bodies, double least_binding, double most_binding) {
            Cluster& cluster = system.clusters.emplace_back(bodies, local, random);
            return cluster.bind(-log_uniform(random, least_binding, most_binding));
        };
        const double kind = random.uniform();
        system.is_dimer = kind < 0.25;
        bool bound = false;
        if (system.is_dimer) {
            bound = add(2, 0.15, 10);
        } else if (kind < 0.75) {
            bound = add(3, 3, 50);
        } else {
            bound = add(3, 10, 50) && add(2 + static_cast<int>(random.index(2)), 0.5, 3);
        }
        if (!bound) return std::nullopt;
        return system;
    }

    /// The energies of the clusters add, and their square radii are averaged.
    template <class Solve>
    [[nodiscard]] Levels combined(Solve solve) const {
        Levels sum = solve(clusters.front());
        if (clusters.size() == 1) return sum;
        const Levels halo = solve(clusters.back());
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i].energy += halo[i].energy;
            sum[i].rms_radius =
                std::hypot(sum[i].rms_radius, halo[i].rms_radius) / std::numbers::sqrt2;
        }
        return sum;
    }

    [[nodiscard]] Levels levels(const std::vector<double>& frequencies, int least_nmax,
                                int nmax) const {
        return combined(
            [&](const Cluster& one) { return one.levels(frequencies, least_nmax, nmax); });
    }

    [[nodiscard]] faddeev::OscillatorLevel converged_level(double fraction = 1) const {
        return combined([&](const Cluster& one) { return one.converged_level(fraction); }).front();
    }
};

}  // namespace threebody::extrapolate::detail
