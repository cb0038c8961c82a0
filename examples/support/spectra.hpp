#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <threebody/io/dialect.hpp>
#include <threebody/spectral/synthetic.hpp>

// Where the command and the figures get their spectra from.

namespace support {

/// A file with a data matrix, a covariance matrix or eigenvalues, and how to read it.
struct SpectrumFile {
    std::string name;
    std::string kind = "auto";
    threebody::io::Dialect dialect;
    std::vector<std::string> columns;
    bool transpose = false;
    std::size_t samples = 0;    ///< 0 if not given
    std::size_t variables = 0;  ///< likewise
    bool zero_mean = false;
};

struct Observations {
    std::string kind;                  ///< "data", "covariance" or "eigenvalues"
    Eigen::MatrixXd data;              ///< only for the first
    std::vector<double> eigenvalues;   ///< only for the other two
    std::vector<std::size_t> columns;  ///< where in the file each variable was, from 0
    threebody::io::Reading reading;
    std::vector<std::string> notes{};
};

[[nodiscard]] Observations read_observations(const SpectrumFile& file);

/// Without a number of samples, eigenvalues get the one at which noise has their spread.
[[nodiscard]] threebody::spectral::SampleSpectrum sample_spectrum(Observations& observations,
                                                                  const SpectrumFile& file);

/// Gaussian noise of unit variance with a signal. The noise and the signal's directions do not
/// depend on its strength.
[[nodiscard]] Eigen::MatrixXd planted_data(std::size_t samples, std::size_t variables,
                                           const threebody::spectral::Signal& signal,
                                           const threebody::Random& random);

}  // namespace support
