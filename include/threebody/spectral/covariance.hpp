#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>
#include <threebody/spectral/limits.hpp>
#include <threebody/spectral/sample_spectrum.hpp>

namespace threebody::spectral {

enum class Scaling : std::uint8_t {
    none,
    equal_variances,  ///< each column is scaled to the mean variance of all
};

/// The covariance spectrum of data whose rows are samples. The columns are centred, and constant
/// ones are left out.
[[nodiscard]] THREEBODY_HEAVY SampleSpectrum
data_spectrum(const Eigen::Ref<const Eigen::MatrixXd>& data, Scaling scaling = Scaling::none,
              const Progress& progress = {});

/// The columns that `data_spectrum` leaves out, counted from 0.
[[nodiscard]] THREEBODY_HEAVY std::vector<std::size_t> constant_columns(
    const Eigen::Ref<const Eigen::MatrixXd>& data);

/// Whether a matrix is square and symmetric, up to rounding to about five digits.
[[nodiscard]] THREEBODY_HEAVY bool is_symmetric(const Eigen::Ref<const Eigen::MatrixXd>& matrix);

/// The eigenvalues of a covariance matrix in descending order, each to about 1e-15 of the largest.
/// Variables that are constant are left out.
[[nodiscard]] THREEBODY_HEAVY std::vector<double> covariance_eigenvalues(
    const Eigen::Ref<const Eigen::MatrixXd>& covariance, const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/covariance.hpp>
#endif
