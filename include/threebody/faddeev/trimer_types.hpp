#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/faddeev/trimer_grid.hpp>
#include <threebody/faddeev/wavefunction.hpp>
#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/outcome.hpp>

// What the trimer solvers take and give.

namespace threebody::faddeev {

enum class Method : unsigned char {
    automatic,   ///< the one that suits the levels, and the other if that fails
    faddeev,     ///< pair waves in Jacobi coordinates: for halos, jumps and `l_max`
    perimetric,  ///< the Schroedinger equation on a mesh of triangles: for compact levels
};

struct TrimerOptions {
    static constexpr int max_l = FaddeevGrid::max_l;
    static constexpr std::size_t max_states = 40;

    double tolerance = 1e-6;  ///< of each energy, relative; from 1e-10
    std::size_t states = 3;   ///< at most this many, from the lowest
    /// The highest pair wave, which is even; 0 gives [KM] Eq. (10). By default, all waves.
    std::optional<int> l_max{};
    /// A force W(R) between all three, where 3 R^2 is the sum of the squared pair distances. It
    /// must be smooth, and fall off like a pair potential.
    std::function<double(double)> three_body{};
    Method method = Method::automatic;
};

/// After a failure, the levels are the best that were reached, and some may be missing.
struct Trimers : Outcome {
    std::optional<Level> dimer;  ///< the lowest; its energy is the threshold
    std::vector<Level> levels;
    std::vector<TrimerWave> waves;  ///< one for each level
    bool more_levels = false;       ///< whether there are others above these
    TrimerGrid grid;                ///< on which the levels were last solved

    /// The one that gave the levels.
    [[nodiscard]] Method method() const {
        return std::holds_alternative<FaddeevGrid>(grid) ? Method::faddeev : Method::perimetric;
    }
};

/// W(R) = strength exp(-R^2 / width^2).
[[nodiscard]] inline std::function<double(double)> gaussian_force(double strength, double width) {
    numerics::require(std::isfinite(strength) && width > 0 && std::isfinite(width),
                      "gaussian_force: the strength must be finite, and the width positive");
    return [=](double radius) { return strength * std::exp(-(radius / width) * (radius / width)); };
}

}  // namespace threebody::faddeev
