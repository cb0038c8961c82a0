#include "support/interactions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>

#include <threebody/faddeev/oscillator.hpp>
#include <threebody/random.hpp>

#include "support/number_lists.hpp"

namespace support {

using namespace threebody;
using extrapolate::Observable;
using faddeev::OscillatorLevel;

namespace {

using Levels = std::vector<OscillatorLevel>;

constexpr double nucleon = 41.47;  // hbar^2 / m

auto member_for(Observable observable) {
    return observable == Observable::energy ? &OscillatorLevel::energy
                                            : &OscillatorLevel::rms_radius;
}

/// The frequency with the lowest energy at one Nmax, on a coarse mesh.
template <class Solver>
double best_frequency(const Solver& solver, int nmax, double low, double high) {
    const auto mesh =
        each(spaced(0, 1, 9), [&](double x) { return low * std::pow(high / low, x); });
    return std::ranges::min(solver.levels(mesh, nmax, nmax), {}, &OscillatorLevel::energy)
        .hbar_omega;
}

double log_uniform(Random& random, double low, double high) {
    return low * std::pow(high / low, random.uniform());
}

/// A Gaussian or flatter well, with or without a Gaussian or Yukawa core and a Yukawa tail, of unit
/// depth. In fm.
std::function<double(double)> random_shape(Random& random, double hardest_core) {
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
faddeev::NonlocalPotential softened(const std::function<double(double)>& shape, Random& random) {
    constexpr double step = 0.04;
    constexpr double dr = 0.1;
    const Eigen::ArrayXd p = step * Eigen::ArrayXd::LinSpaced(120, 0.5, 119.5);
    const Eigen::ArrayXd r = dr * Eigen::ArrayXd::LinSpaced(250, 0.5, 249.5);
    const double cutoff = random.uniform(1.8, 3);
    const double power = random.uniform(4, 8);
    const double flow = random.uniform() < 0.5 ? INFINITY : random.uniform(1.4, 2.6);
    const Eigen::MatrixXd waves =
        (-(p / cutoff).pow(power)).exp().max(1e-30).matrix().asDiagonal() *
        (p.matrix() * r.matrix().transpose()).array().sin().matrix();
    Eigen::MatrixXd kernel = 2 * dr / std::numbers::pi * waves *
                             r.unaryExpr(shape).matrix().asDiagonal() * waves.transpose();
    const Eigen::ArrayXXd energies = (p / flow).square().replicate(1, p.size());
    kernel.array() *= (-(energies - energies.transpose()).square()).max(-70).exp();
    return {step, kernel};
}

/// Two or three nucleon-like bosons with a random force, in MeV and fm.
class Cluster {
public:
    Cluster(int bodies, bool local, Random& random)
        : bodies_(bodies), shape_(random_shape(random, local ? 2.5 : 10)) {
        if (!local) nonlocal_ = softened(shape_, random);
    }

    [[nodiscard]] Levels levels(const std::vector<double>& frequencies, int least_nmax,
                                int nmax) const {
        const auto solve = [&](const auto& potential) {
            return faddeev::oscillator_levels(potential, nucleon, frequencies,
                                              {bodies_, nmax, least_nmax});
        };
        if (!nonlocal_) return solve([&](double r) { return depth_ * shape_(r); });
        return solve(faddeev::NonlocalPotential{nonlocal_->step, depth_ * nonlocal_->kernel});
    }

    /// Sets the depth for about this energy. A core that is too wide may not allow it.
    [[nodiscard]] bool bind(double energy) {
        constexpr double deepest = 1500;
        double low = 1;
        double high = deepest;
        while (high > 1.02 * low) {
            depth_ = std::sqrt(low * high);
            (levels({20}, 16, 16)[0].energy < energy ? high : low) = depth_;
        }
        return high < deepest;
    }

    /// The level at a share of an Nmax that is large enough to stand for the limit.
    [[nodiscard]] Levels far_level(double share) const {
        const int far = bodies_ == 3 ? 80 : 300;
        const int nmax = static_cast<int>(std::lround(share * far));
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
struct System {
    std::vector<Cluster> clusters;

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
};

/// Evenly spaced frequencies, the same for each Nmax.
Levels common_mesh(const System& system, double optimum, int nmax, Random& random) {
    const double low = optimum * random.uniform(0.35, 0.85);
    const double high = optimum * log_uniform(random, 1.25, 3);
    return system.levels(spaced(low, high, 6 + random.index(10)), 2, nmax);
}

/// Evenly spaced ultraviolet cutoffs, as for an infrared study: hw falls with Nmax, and may lie
/// above the variational minimum at first.
Levels moving_mesh(const System& system, double optimum, int nmax, Random& random) {
    const double offset = random.uniform(3, 9);
    const double least = optimum * log_uniform(random, 0.5, 1.2) * (12 + offset);
    const std::vector<double> cutoffs = spaced(1, random.uniform(1.5, 2), 9 + random.index(5));
    Levels table;
    for (int n = 4; n <= nmax; n += 2) {
        const auto mesh =
            each(cutoffs, [&](double x) { return x * x * std::max(2.0, least / (n + offset)); });
        std::ranges::copy(system.levels(mesh, n, n), std::back_inserter(table));
    }
    return table;
}

/// One observable of the levels, rounded as a published table is, while the limit is sharp enough.
std::optional<extrapolate::SolvedTable> solved(const Levels& levels, Observable observable,
                                               const OscillatorLevel& rough,
                                               const OscillatorLevel& limit, Random& random) {
    const auto value = member_for(observable);
    const double scale = std::pow(10.0, static_cast<double>(3 + random.index(4)));
    const double doubt = 30 * std::abs(rough.*value - limit.*value);
    std::vector<extrapolate::Point> points;
    for (auto first = levels.begin(); first != levels.end();) {
        const auto end = std::ranges::upper_bound(levels, first->nmax, {}, &OscillatorLevel::nmax);
        const auto best = std::ranges::min_element(first, end, {}, &OscillatorLevel::energy);
        if (std::abs(*best.*value - limit.*value) + 3 / scale < doubt) break;
        for (; first != end; ++first)
            points.push_back(
                {first->nmax, first->hbar_omega, std::round(*first.*value * scale) / scale});
        // Beyond this, the table would only repeat its last digit.
        if (best->energy - limit.energy < 0.3 / scale) break;
    }
    if (points.empty() || points.back().nmax < points.front().nmax + 4) return std::nullopt;
    return extrapolate::SolvedTable{{points, observable}, limit.*value};
}

Interaction interaction(Random random) {
    System system;
    const bool local = random.uniform() < 0.2;
    const auto add = [&](int bodies, double least, double most) {
        return system.clusters.emplace_back(bodies, local, random)
            .bind(-log_uniform(random, least, most));
    };
    const double kind = random.uniform();
    const bool dimer = kind < 0.25;
    const bool bound = dimer ? add(2, 0.15, 10)
                       : kind < 0.75
                           ? add(3, 3, 50)
                           : add(3, 10, 50) && add(2 + static_cast<int>(random.index(2)), 0.5, 3);
    if (!bound) return {};
    const double optimum = best_frequency(system, 12, 8, 60);
    const auto far = [&](double share) {
        return system.combined([&](const Cluster& one) { return one.far_level(share); })[0];
    };
    const OscillatorLevel rough = far(0.8);
    const OscillatorLevel limit = far(1);
    // Only two bodies are ever computed to a large Nmax.
    const int nmax = !dimer ? 22 : random.uniform() < 0.5 ? 30 : 64;
    Interaction result{{}, {}, system.clusters.size() > 1};
    for (const auto mesh : {common_mesh, moving_mesh}) {
        const Levels levels = mesh(system, optimum, nmax, random);
        if (const auto table = solved(levels, Observable::energy, rough, limit, random))
            result.energies.push_back(*table);
        if (const auto table = solved(levels, Observable::radius, rough, limit, random))
            result.radii.push_back(*table);
    }
    return result;
}

}  // namespace

std::vector<Interaction> interactions(std::size_t first, std::size_t count) {
    std::vector<Interaction> family(count);
    threebody::numerics::parallel_for(
        count, [&](std::size_t i) { family[i] = interaction(Random(0).stream(first + i)); });
    return family;
}

extrapolate::SolvedTable baker_table(Observable observable) {
    const auto force = [](double r) { return -51.5 * std::exp(-r * r / (1.6 * 1.6)); };
    const auto value = member_for(observable);
    std::vector<extrapolate::Point> points;
    for (const OscillatorLevel& level :
         faddeev::oscillator_levels(force, nucleon, spaced(10, 30, 9), {3, 18, 2}))
        points.push_back({level.nmax, level.hbar_omega, level.*value});
    return {{points, observable},
            faddeev::oscillator_levels(force, nucleon, {20}, {3, 80, 80})[0].*value};
}

}  // namespace support
