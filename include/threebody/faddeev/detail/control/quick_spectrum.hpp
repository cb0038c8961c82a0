#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/faddeev/detail/control/state.hpp>
#include <threebody/faddeev/detail/deflation.hpp>

namespace threebody::faddeev::detail {

/// The kernel's leading eigenvalues at one energy after another, each time in one Krylov space
/// that starts from the vectors of the last. It may take two close eigenvalues for one.
class QuickSpectrum {
public:
    /// Up to the one after `wanted`, at the energy of these scales.
    [[nodiscard]] LeadingModes<float> modes(const Equation& equation, const RoughMatrix& scales,
                                            std::size_t wanted) {
        Krylov<float> space([&](const Amplitudes& x) { return equation.kernel(x, scales); },
                            start(equation, scales), krylov_limit(equation));
        const std::vector<Ritz> pairs =
            arnoldi(space, wanted + 2,
                    [&](const std::vector<Ritz>& ritz) { return is_clear(ritz, wanted); });
        if (pairs.empty()) throw NotConverged("a level could not be located");
        LeadingModes<float> result;
        Amplitudes sum = Amplitudes::Zero(equation.plane().size());
        for (const Ritz& pair : pairs) {
            result.values.push_back(pair.value);
            sum += result.vectors.emplace_back(space.combine(pair.coefficients));
        }
        hint_ = equation.to_nodes(sum, scales);
        return result;
    }

private:
    [[nodiscard]] Amplitudes start(const Equation& equation, const RoughMatrix& scales) const {
        constexpr float random_share = 0.02F;  // so that it holds every state
        Amplitudes noise = white_noise<float>(equation.plane().size(), Random(1));
        // The lowest levels are mostly in the lowest waves.
        const Index waves = equation.plane().waves;
        for (Index w = 1; w < waves; ++w)
            noise.reshaped(Eigen::AutoSize, waves).col(w) /= static_cast<float>((1 + w) * (1 + w));
        noise = equation.kernel(noise, scales).normalized();
        if (hint_.size() == 0) return noise;
        return equation.to_modes(hint_, scales.cwiseInverse()).normalized() + random_share * noise;
    }

    /// Whether each eigenvalue up to the wanted one is told apart from the next, or from 1. Below 1
    /// lies the crowd that a core makes, and an eigenvalue above may still be hidden behind it.
    [[nodiscard]] static bool is_clear(const std::vector<Ritz>& pairs, std::size_t wanted) {
        // Residuals, as shares of the distance to a neighbour.
        constexpr double seen = 0.1;
        constexpr double resolved = 0.05;
        constexpr double least_distance = 1e-3;
        if (pairs.size() < wanted + 2) return false;
        for (std::size_t i = 0; i <= wanted; ++i) {
            const double gap = pairs[i].value - pairs[i + 1].value;
            const bool apart = pairs[i].value > 1 || pairs[i + 1].residual < seen * gap;
            const double room =
                std::max({apart ? gap : 0, std::abs(pairs[i].value - 1), least_distance});
            if (pairs[i].residual > resolved * room) return false;
        }
        return true;
    }

    Matrix hint_;
};

}  // namespace threebody::faddeev::detail
