#include "support/spectra.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <threebody/io/data_matrix.hpp>

namespace support {

using namespace threebody;
using threebody::numerics::require;

Observations read_observations(const SpectrumFile& file) {
    io::DataMatrix matrix =
        io::read_matrix(file.name, {file.dialect, file.columns, spectral::limits::entries});
    Observations result{file.kind, {}, {}, {}, std::move(matrix.reading)};
    for (const io::Field& column : result.reading.columns) result.columns.push_back(column.index);
    Eigen::MatrixXd& values = matrix.values;
    const bool is_list = values.rows() == 1 || values.cols() == 1;
    if (result.kind == "auto")
        result.kind = is_list                          ? "eigenvalues"
                      : spectral::is_symmetric(values) ? "covariance"
                                                       : "data";

    if (result.kind == "data") {
        require(file.samples == 0 && file.variables == 0 && !file.zero_mean, file.name,
                " is read as a data matrix, which takes no --samples, --variables or --zero-mean",
                values.rows() == values.cols() ? "; a covariance matrix must be symmetric" : "");
        if (file.transpose) {
            values = values.transpose().eval();
            result.columns.resize(values.cols());
            std::iota(result.columns.begin(), result.columns.end(), 0);
        }
        result.data = std::move(values);
    } else if (result.kind == "covariance") {
        result.eigenvalues = spectral::covariance_eigenvalues(values);
        if (const auto constant = values.cols() - std::ssize(result.eigenvalues); constant > 0)
            result.notes.push_back(fmt::format("constant variables left out: {}", constant));
    } else {
        require(is_list, file.name, ": eigenvalues must be one row or one column; see --columns");
        result.eigenvalues.assign(values.data(), values.data() + values.size());
    }
    return result;
}

spectral::SampleSpectrum sample_spectrum(Observations& observations, const SpectrumFile& file) {
    if (observations.kind == "data") {
        const auto spectrum = spectral::data_spectrum(observations.data);
        if (const auto constant = observations.columns.size() - spectrum.variables(); constant > 0)
            observations.notes.push_back(fmt::format("constant columns left out: {}", constant));
        return spectrum;
    }
    const std::vector<double>& values = observations.eigenvalues;
    if (file.samples > 0) return {values, file.samples - (file.zero_mean ? 0 : 1), file.variables};

    // The squared relative spread of the positive eigenvalues is the shorter side over the longer.
    const spectral::SampleSpectrum all(values, std::max<std::size_t>(values.size(), 2));
    const Eigen::Map<const Eigen::ArrayXd> sorted(all.eigenvalues().data(), std::ssize(values));
    const Eigen::ArrayXd positive = sorted.head((sorted > 0).count());
    const double spread = (positive / positive.mean() - 1).square().mean();
    const auto rank = static_cast<std::size_t>(positive.size());
    const std::size_t variables = std::max(file.variables, values.size());
    const std::size_t degrees =
        rank < variables ? rank
                         : std::llround(static_cast<double>(rank) / std::clamp(spread, 1e-9, 1.0));
    observations.notes.push_back(
        fmt::format("the spectrum suggests {} samples; give --samples if you know", degrees + 1));
    return {values, degrees, file.variables};
}

Eigen::MatrixXd planted_data(std::size_t samples, std::size_t variables,
                             const spectral::Signal& signal, const Random& random) {
    return spectral::with_signal(spectral::white_noise(samples, variables, random.stream(0)),
                                 signal, random.stream(1));
}

}  // namespace support
