#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <exception>
#include <iomanip>
#include <ostream>
#include <string>
#include <vector>

#include <threebody/faddeev/trimer.hpp>

#include "cases.hpp"
#include "variational.hpp"

// One case, solved by the library and by the variational method.

namespace study {

using threebody::faddeev::Level;
using threebody::faddeev::Method;

/// A level agrees if it differs by at most this many times its error plus the reference's.
inline constexpr double allowed_deviation = 3;

struct Comparison {
    Case given;
    std::vector<Level> levels{};  ///< the library's, in the units of the case's forces
    bool more_levels = false;
    std::string failure{};
    Method method = Method::automatic;  ///< stays so if the library threw
    double seconds = 0;                 ///< of the library
    VariationalLevels reference{};

    /// How far level k lies above the reference, in units of the errors. The reference is an upper
    /// bound, so its uncertainty excuses only a level below it.
    [[nodiscard]] double deviation(std::size_t k) const {
        const VariationalLevel& bound = reference.levels[k];
        const double excess = levels[k].energy - bound.energy;
        return excess / (levels[k].error + (excess > 0 ? bound.rounding : bound.uncertainty));
    }

    [[nodiscard]] double worst_deviation() const {
        double worst = 0;
        for (std::size_t k = 0; k < levels.size(); ++k)
            worst = std::max(worst, std::abs(deviation(k)));
        return worst;
    }

    /// Whether the reference proves that there is a level k.
    [[nodiscard]] bool is_proven(std::size_t k) const {
        constexpr double threshold_error = 1e-7;  // relative; the threshold is an upper bound too
        const VariationalLevel& bound = reference.levels[k];
        return bound.energy + bound.rounding < reference.threshold * (1 + threshold_error);
    }

    /// Whether a level is too high and nearer to the reference's next, or the list ends too soon.
    [[nodiscard]] bool misses_level() const {
        for (std::size_t k = 0; k < levels.size(); ++k) {
            if (deviation(k) > allowed_deviation && is_nearer_to(k, k + 1)) return true;
        }
        return is_proven(levels.size()) && (levels.size() < given.states || !more_levels);
    }

    /// Whether a level is too low, and either is nearer to the reference's last or has no partner.
    [[nodiscard]] bool has_extra_level() const {
        for (std::size_t k = 0; k < levels.size(); ++k) {
            if (deviation(k) < -allowed_deviation &&
                (!is_proven(k) || (k > 0 && is_nearer_to(k, k - 1))))
                return true;
        }
        return false;
    }

    [[nodiscard]] bool is_good() const {
        return failure.empty() && !misses_level() && worst_deviation() <= allowed_deviation;
    }

private:
    [[nodiscard]] bool is_nearer_to(std::size_t k, std::size_t other) const {
        return std::abs(levels[k].energy - reference.levels[other].energy) <
               std::abs(levels[k].energy - reference.levels[k].energy);
    }
};

[[nodiscard]] inline Comparison compare(const Case& given, Method method = Method::automatic) {
    using namespace threebody::faddeev;
    const double energy_unit = given.hbar2_over_m / (given.length_unit * given.length_unit);
    const PairPotential potential{[&](double r) {
                                      double sum = 0;
                                      for (const Gaussian& term : given.forces.pair)
                                          sum += term(r / given.length_unit);
                                      return energy_unit * sum;
                                  },
                                  given.hbar2_over_m};
    TrimerOptions options{.tolerance = given.tolerance, .states = given.states};
    options.method = method;
    if (const auto& force = given.forces.three_body)
        options.three_body =
            gaussian_force(force->strength * energy_unit, force->width * given.length_unit);

    Comparison result{given};
    const auto start = std::chrono::steady_clock::now();
    try {
        const Trimers found = trimers(potential, options);
        for (const Level& level : found.levels)
            result.levels.push_back({level.energy / energy_unit, level.error / energy_unit,
                                     level.rms_radius / given.length_unit});
        result.more_levels = found.more_levels;
        result.failure = found.failure;
        result.method = found.method();
    } catch (const std::exception& thrown) {
        result.failure = thrown.what();
    }
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    result.reference = variational_levels(given.forces, given.states);
    return result;
}

[[nodiscard]] inline const char* name(Method method) {
    if (method == Method::automatic) return "automatic";
    return method == Method::faddeev ? "faddeev" : "perimetric";
}

/// The case, and its levels side by side.
inline std::ostream& operator<<(std::ostream& out, const Comparison& compared) {
    const auto precision = out.precision(11);
    const auto print = [&](double energy, double error) {
        out << std::setprecision(11) << energy << " +- " << std::setprecision(2) << error;
    };
    out << compared.given << "\n  threshold " << compared.reference.threshold << ", method "
        << name(compared.method) << (compared.more_levels ? ", more levels" : "") << '\n';
    if (!compared.failure.empty()) out << "  failure: " << compared.failure << '\n';
    for (std::size_t k = 0;
         k < compared.levels.size() || (k <= compared.given.states && compared.is_proven(k)); ++k) {
        out << "  " << k << ": reference ";
        print(compared.reference.levels[k].energy, compared.reference.levels[k].uncertainty);
        if (k < compared.levels.size()) {
            out << ", library ";
            print(compared.levels[k].energy, compared.levels[k].error);
            out << ", deviation " << compared.deviation(k);
        }
        out << '\n';
    }
    out.precision(precision);
    return out;
}

}  // namespace study
