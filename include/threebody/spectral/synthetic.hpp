#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include <boost/random/chi_squared_distribution.hpp>

#include <threebody/random.hpp>
#include <threebody/spectral/covariance.hpp>

namespace threebody::spectral {

/// Independent standard normal entries.
[[nodiscard]] inline Eigen::MatrixXd white_noise(std::size_t samples, std::size_t variables,
                                                 const Random& random) {
    detail::check_shape(samples, variables);
    Eigen::MatrixXd noise(samples, variables);
    numerics::parallel_for(variables, [&](std::size_t j) {
        Random own = random.stream(j);
        for (double& entry : noise.col(static_cast<Eigen::Index>(j))) entry = own.normal();
    });
    return noise;
}

struct Signal {
    std::size_t rank;
    /// The variance along each direction grows by the factor 1 + strength sqrt(K). Eigenvalues
    /// leave the bulk above a strength of 1, the threshold of Baik, Ben Arous and Péché.
    double strength;
};

/// Stretches white noise along random orthogonal directions. They depend only on `random`, the
/// rank and the number of columns; use another stream than for the noise.
[[nodiscard]] inline Eigen::MatrixXd with_signal(Eigen::MatrixXd noise, const Signal& signal,
                                                 const Random& random) {
    numerics::require(std::cmp_less_equal(signal.rank, noise.cols()),
                      "with_signal: the rank must not exceed the number of variables");
    numerics::require(signal.strength >= 0 && std::isfinite(signal.strength),
                      "with_signal: the strength must be finite and not negative");
    if (signal.rank == 0 || signal.strength == 0) return noise;
    const double ratio = static_cast<double>(noise.cols()) / static_cast<double>(noise.rows());
    const double stretch = std::sqrt(1 + signal.strength * std::sqrt(ratio)) - 1;
    Eigen::MatrixXd directions = white_noise(noise.cols(), signal.rank, random);
    for (Eigen::Index j = 0; j < directions.cols(); ++j) {
        for (Eigen::Index i = 0; i < j; ++i)
            directions.col(j) -= directions.col(i).dot(directions.col(j)) * directions.col(i);
        directions.col(j).normalize();
    }
    numerics::serially([&] {
        const Eigen::MatrixXd along = stretch * noise * directions;
        noise.noalias() += along * directions.transpose();
    });
    return noise;
}

/// The spectrum of white Gaussian noise of unit variance, drawn without its matrix, from the
/// bidiagonal model of Dumitriu and Edelman. The eigenvalues are rounded to 1e-8 of the largest.
[[nodiscard]] inline SampleSpectrum noise_spectrum(std::size_t degrees, std::size_t variables,
                                                   Random random) {
    const auto [shorter, longer] = std::minmax(degrees, variables);
    detail::check_shape(shorter, shorter);
    const auto chi = [&](std::size_t freedom) {
        const boost::random::chi_squared_distribution<double>::param_type shape(
            static_cast<double>(freedom));
        return std::sqrt(boost::random::chi_squared_distribution<double>(shape)(random) /
                         static_cast<double>(degrees));
    };
    detail::Tridiagonal matrix;
    double before = 0;
    for (std::size_t i = 0; i < shorter; ++i) {
        const double beside = i == 0 ? 0 : chi(shorter - i);
        const double diagonal = chi(longer - i);
        matrix.diagonal.push_back(diagonal * diagonal + beside * beside);
        matrix.coupling.push_back(before * beside);
        before = diagonal;
    }
    return {detail::eigenvalues(matrix, 27), degrees, variables};
}

}  // namespace threebody::spectral
