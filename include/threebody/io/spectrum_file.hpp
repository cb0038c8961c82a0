#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <threebody/io/dialect.hpp>
#include <threebody/spectral/detect.hpp>

// A table or .npy array that holds a data matrix, a covariance matrix or its eigenvalues.

namespace threebody::io {

enum class SpectrumKind : std::uint8_t { data, covariance, eigenvalues };

[[nodiscard]] constexpr std::string_view name(SpectrumKind kind) {
    if (kind == SpectrumKind::data) return "data";
    return kind == SpectrumKind::covariance ? "covariance" : "eigenvalues";
}

struct SpectrumFileOptions {
    /// By default one row or column is eigenvalues, a symmetric matrix is a covariance, and
    /// anything else is data.
    std::optional<SpectrumKind> kind{};
    Dialect dialect{};
    std::vector<std::string> columns{};  ///< as for `read_matrix`
    bool transpose = false;              ///< whether the samples of a data matrix are its columns

    // The sample behind a covariance or its eigenvalues. A data matrix takes none of these.
    std::size_t samples = 0;    ///< 0 if not known
    std::size_t variables = 0;  ///< needed only if a list of eigenvalues omits its zeros
    bool zero_mean = false;     ///< whether no mean was subtracted
};

/// The sample was described for a data matrix, or its size is missing for another kind of file.
struct WrongSampleSize : std::invalid_argument {
    WrongSampleSize(const std::string& message, SpectrumKind read_as)
        : std::invalid_argument(message), kind(read_as) {}
    SpectrumKind kind;
};

struct SpectrumFile {
    std::filesystem::path path{};
    SpectrumKind kind{};
    Reading reading{};

    // Of a data matrix:
    Eigen::MatrixXd data{};                ///< one sample a row
    std::vector<std::size_t> positions{};  ///< where in the file each variable was, from 0

    // Of the other kinds:
    std::vector<double> eigenvalues{};
    std::optional<std::size_t> degrees{};  ///< of freedom, if the number of samples was given
    std::size_t variables = 0;             ///< as given
    std::size_t constant_variables = 0;    ///< of a covariance matrix; they are left out
};

/// Reads the file, or standard input for "-". A covariance matrix is diagonalised, which is the
/// stage that reports progress. Throws as `read_matrix` does, or WrongSampleSize.
[[nodiscard]] THREEBODY_HEAVY SpectrumFile
read_spectrum_file(const std::filesystem::path& path, const SpectrumFileOptions& options = {},
                   const Progress& progress = {});

/// Eigenvalues whose number of samples was not given get that of `spectral::estimate_degrees`.
[[nodiscard]] THREEBODY_HEAVY spectral::SampleSpectrum sample_spectrum(
    const SpectrumFile& file, const Progress& progress = {});

/// `spectral::detect`, by permutations for a data matrix. Its `constant_columns` are positions in
/// the file. The other kinds use only the level, and throw WrongSampleSize if their number of
/// samples was not given: an estimate would take the signal for noise.
[[nodiscard]] THREEBODY_HEAVY spectral::Detection detect_in_file(
    const SpectrumFile& file, const spectral::DetectOptions& options = {},
    const Progress& progress = {});

}  // namespace threebody::io

#ifndef THREEBODY_COMPILED
#include <threebody/io/impl/spectrum_file.hpp>
#endif
