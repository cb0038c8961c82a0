#pragma once

#include <cstddef>

#include <threebody/random.hpp>
#include <threebody/spectral/covariance.hpp>

// Random data and spectra, with and without a planted signal.

namespace threebody::spectral {

struct Signal {
    std::size_t rank;
    /// The variance along each direction grows by the factor 1 + strength sqrt(K). Eigenvalues
    /// leave the bulk above a strength of 1, the threshold of Baik, Ben Arous and Péché.
    double strength;
};

/// Independent standard normal entries.
[[nodiscard]] THREEBODY_HEAVY Eigen::MatrixXd white_noise(std::size_t samples,
                                                          std::size_t variables,
                                                          const Random& random,
                                                          const Progress& progress = {});

/// Stretches white noise along random orthogonal directions. They depend only on `random`, the
/// rank and the number of columns; use another stream than for the noise.
[[nodiscard]] THREEBODY_HEAVY Eigen::MatrixXd with_signal(Eigen::MatrixXd noise,
                                                          const Signal& signal,
                                                          const Random& random,
                                                          const Progress& progress = {});

/// Both in one: white noise with a signal. The noise and the signal's directions do not depend on
/// its strength.
[[nodiscard]] inline Eigen::MatrixXd planted_data(std::size_t samples, std::size_t variables,
                                                  const Signal& signal, const Random& random,
                                                  const Progress& progress = {}) {
    const Progress stage = numerics::unknown_stage_of(progress);
    return with_signal(white_noise(samples, variables, random.stream(0), stage), signal,
                       random.stream(1), stage);
}

/// The spectrum of white Gaussian noise of unit variance, drawn without its matrix, from the
/// bidiagonal model of Dumitriu and Edelman. The eigenvalues are rounded to 1e-8 of the largest.
[[nodiscard]] THREEBODY_HEAVY SampleSpectrum noise_spectrum(std::size_t degrees,
                                                            std::size_t variables, Random random,
                                                            const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/synthetic.hpp>
#endif
