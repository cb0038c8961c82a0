#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/faddeev/pair_potential.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::faddeev {

struct DimerOptions {
    double tolerance = 1e-9;    ///< relative; it applies to the solver, not to a table
    std::size_t states = 1000;  ///< at most this many, from the lowest
    bool waves = false;         ///< whether to keep their wave functions
};

/// The radial function u(r) = r psi(r) of a dimer, at the pair distance r. The integral of u^2 over
/// r is 1, and its outermost lobe is positive.
class DimerWave {
public:
    /// `u` is a polynomial between the ascending `edges`, and has died out at `end`.
    DimerWave(std::function<double(double)> u, std::shared_ptr<const std::vector<double>> edges,
              double end)
        : u_(std::move(u)), edges_(std::move(edges)), end_(end) {}

    [[nodiscard]] double operator()(double r) const {
        return r > 0 && r < edges_->back() ? u_(r) : 0;
    }

    /// Radii from 0 to where u has died out, close enough for the trapezoid rule to give its norm
    /// to about 1e-4. Those of the highest level serve for the lower ones too.
    [[nodiscard]] std::vector<double> radii() const {
        constexpr int per_element = 16;
        const std::vector<double>& edges = *edges_;
        std::vector<double> result{0};
        for (std::size_t e = 1; e < edges.size() && result.back() < end_; ++e) {
            for (int k = 1; k <= per_element; ++k)
                result.push_back(std::lerp(edges[e - 1], edges[e], 1.0 * k / per_element));
        }
        return result;
    }

private:
    std::function<double(double)> u_;
    std::shared_ptr<const std::vector<double>> edges_;
    double end_;
};

/// The S-wave of two particles. It has a failure if the solver's errors of the levels are above the
/// tolerance, or the scattering has not settled.
struct Dimers : Outcome {
    std::vector<Level> levels;
    /// Whether there are others above these, or may be, for all that a table says.
    bool more_levels = false;
    /// Infinite beyond 1e11 ranges of the potential; none unless the threshold is known and the
    /// tail falls faster than 1/r^3.
    std::optional<double> scattering_length;
    /// None unless the tail falls faster than 1/r^5 and the scattering length differs from 0.
    std::optional<double> effective_range;
    /// That of the solver and of a table. It is infinite if 1/a may be 0.
    double scattering_length_error = 0;
    std::vector<DimerWave> waves;  ///< one for each level, if they were asked for
};

}  // namespace threebody::faddeev
