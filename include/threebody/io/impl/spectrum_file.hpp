#pragma once

#include <cstddef>
#include <filesystem>
#include <numeric>
#include <string>
#include <utility>

#include <threebody/io/data_matrix.hpp>
#include <threebody/io/spectrum_file.hpp>

namespace threebody::io {

namespace detail {

[[nodiscard]] inline bool is_list(const Eigen::MatrixXd& values) {
    return values.rows() == 1 || values.cols() == 1;
}

[[nodiscard]] inline SpectrumKind likely_kind(const Eigen::MatrixXd& values) {
    if (is_list(values)) return SpectrumKind::eigenvalues;
    return spectral::is_symmetric(values) ? SpectrumKind::covariance : SpectrumKind::data;
}

inline void take_as_data(SpectrumFile& file, Eigen::MatrixXd values,
                         const SpectrumFileOptions& options) {
    if (options.samples > 0 || options.variables > 0 || options.zero_mean) {
        const bool square = values.rows() == values.cols();
        throw WrongSampleSize(file.path.string() + " is read as a data matrix" +
                                  (square ? " (a covariance matrix must be symmetric)" : "") +
                                  ", which gives its own size and mean",
                              file.kind);
    }
    if (options.transpose) {
        file.data = values.transpose();
        file.positions.resize(static_cast<std::size_t>(file.data.cols()));
        std::iota(file.positions.begin(), file.positions.end(), 0);
    } else {
        file.data = std::move(values);
        for (const Field& column : file.reading.columns) file.positions.push_back(column.index);
    }
}

}  // namespace detail

THREEBODY_HEAVY SpectrumFile read_spectrum_file(const std::filesystem::path& path,
                                                const SpectrumFileOptions& options,
                                                const Progress& progress) {
    auto [values, reading] =
        read_matrix(path, {options.dialect, options.columns, spectral::limits::entries});
    SpectrumFile file{.path = path,
                      .kind = options.kind ? *options.kind : detail::likely_kind(values),
                      .reading = std::move(reading)};
    if (file.kind == SpectrumKind::data) {
        detail::take_as_data(file, std::move(values), options);
        return file;
    }
    if (file.kind == SpectrumKind::covariance) {
        file.eigenvalues = spectral::covariance_eigenvalues(values, progress);
        file.constant_variables = static_cast<std::size_t>(values.cols()) - file.eigenvalues.size();
    } else if (detail::is_list(values)) {
        file.eigenvalues.assign(values.data(), values.data() + values.size());
    } else {
        throw UnclearTable(path.string() + ": eigenvalues must be one row or one column",
                           Setting::columns);
    }
    if (options.samples > 0) file.degrees = options.samples - (options.zero_mean ? 0 : 1);
    file.variables = options.variables;
    return file;
}

THREEBODY_HEAVY spectral::SampleSpectrum sample_spectrum(const SpectrumFile& file,
                                                         const Progress& progress) {
    if (file.kind == SpectrumKind::data)
        return spectral::data_spectrum(file.data, spectral::Scaling::none, progress);
    const std::size_t degrees =
        file.degrees ? *file.degrees : spectral::estimate_degrees(file.eigenvalues, file.variables);
    return {file.eigenvalues, degrees, file.variables};
}

THREEBODY_HEAVY spectral::Detection detect_in_file(const SpectrumFile& file,
                                                   const spectral::DetectOptions& options,
                                                   const Progress& progress) {
    if (file.kind == SpectrumKind::data) {
        spectral::Detection found = spectral::detect(file.data, options, progress);
        for (std::size_t& column : found.constant_columns) column = file.positions[column];
        return found;
    }
    if (!file.degrees) {
        const bool matrix = file.kind == SpectrumKind::covariance;
        throw WrongSampleSize(file.path.string() + " is read as " +
                                  (matrix ? "a covariance matrix" : "eigenvalues") +
                                  ", so the test needs the number of samples",
                              file.kind);
    }
    return spectral::detect(sample_spectrum(file), options.level);
}

}  // namespace threebody::io
