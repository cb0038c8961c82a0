#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/faddeev/detail/control/deflation.hpp>
#include <threebody/faddeev/detail/control/state.hpp>

namespace threebody::faddeev::detail {

/// The kernel's leading eigenvalues at one energy after another, each time in one Krylov space
/// that starts from the vectors of the last. It may take two close eigenvalues for one.
class WarmArnoldi {
public:
    /// Up to the one after `wanted`, at the energy of these scales.
    [[nodiscard]] LeadingModes<float> modes(const FaddeevEquation& equation,
                                            const Amplitudes& scales, std::size_t wanted) {
        ArnoldiSpace<float> space([&](const Amplitudes& x) { return equation.kernel(x, scales); },
                                  start(equation, scales), krylov_limit(equation));
        const std::vector<Ritz> pairs =
            arnoldi(space, wanted + 2,
                    [&](const std::vector<Ritz>& ritz) { return is_clear(ritz, wanted); });
        if (pairs.empty()) throw NotConverged("a level could not be located");
        LeadingModes<float> result;
        Amplitudes sum = Amplitudes::Zero(equation.grid().size());
        for (const Ritz& pair : pairs) {
            result.values.push_back(pair.value);
            sum += result.vectors.emplace_back(space.combine(pair.coefficients));
        }
        previous_ = equation.to_nodes(sum, scales);
        return result;
    }

private:
    [[nodiscard]] Amplitudes start(const FaddeevEquation& equation,
                                   const Amplitudes& scales) const {
        constexpr float random_share = 0.02F;  // so that the start overlaps every eigenvector
        Amplitudes noise = white_noise<float>(equation.grid().size(), Random(1));
        // The lowest levels are mostly in the lowest waves.
        const Index waves = equation.grid().waves;
        const Index size = noise.size() / waves;
        for (Index w = 1; w < waves; ++w)
            noise.segment(w * size, size) /= static_cast<float>((1 + w) * (1 + w));
        noise = equation.kernel(noise, scales).normalized();
        if (previous_.size() == 0) return noise;
        Amplitudes guess = equation.to_modes(previous_, scales.cwiseInverse()).normalized();
        guess += random_share * noise;
        return guess;
    }

    /// Whether each eigenvalue up to the wanted one is told apart from the next, or from 1. A Ritz
    /// value below 1 may belong to the core modes, with a larger eigenvalue yet to emerge, so there
    /// the next one must have converged too.
    [[nodiscard]] static bool is_clear(const std::vector<Ritz>& pairs, std::size_t wanted) {
        // Residuals, as shares of the distance to a neighbour.
        constexpr double next_resolved = 0.1;
        constexpr double resolved = 0.05;
        constexpr double least_distance = 1e-3;
        if (pairs.size() < wanted + 2) return false;
        for (std::size_t i = 0; i <= wanted; ++i) {
            const double gap = pairs[i].value - pairs[i + 1].value;
            const bool apart = pairs[i].value > 1 || pairs[i + 1].residual < next_resolved * gap;
            const double distance =
                std::max({apart ? gap : 0, std::abs(pairs[i].value - 1), least_distance});
            if (pairs[i].residual > resolved * distance) return false;
        }
        return true;
    }

    Matrix previous_;  ///< the sum of the last vectors, on the nodes
};

}  // namespace threebody::faddeev::detail
