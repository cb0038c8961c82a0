#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/faddeev/wavefunction.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/progress.hpp>

namespace threebody::faddeev {

/// Wave functions at the points of a quadrature rule: the sum of weight f Psi^2 over the rows is
/// the expectation of any smooth f that is even in the cosine.
struct WaveTable : Outcome {
    std::vector<double> r;                 ///< the distance of a pair
    std::vector<double> rho;               ///< from its centre to the third particle
    std::vector<double> cosine;            ///< between them, from 0 to 1
    std::vector<double> weight;            ///< the share of d^3r d^3rho
    std::vector<std::vector<double>> psi;  ///< for each level

    /// The largest distance of a level's sum of weight Psi^2 from 1.
    [[nodiscard]] double norm_error() const {
        double error = 0;
        for (const std::vector<double>& level : psi) {
            double sum = 0;
            for (std::size_t i = 0; i < weight.size(); ++i) sum += weight[i] * level[i] * level[i];
            error = std::max(error, std::abs(sum - 1));
        }
        return error;
    }
};

/// Samples the levels finely enough for their norms to come out as 1, to about 1e-3; an error above
/// 1e-2 is a failure. The rows start with a product grid, in which rho runs fastest and the cosine
/// slowest. Only for a wide halo, more rows follow it.
[[nodiscard]] THREEBODY_HEAVY WaveTable wave_table(std::span<const TrimerWave> waves,
                                                   const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/wave_table.hpp>
#endif
