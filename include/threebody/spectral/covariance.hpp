#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <threebody/spectral/detail/columns.hpp>
#include <threebody/spectral/detail/gram.hpp>
#include <threebody/spectral/detail/tridiagonal.hpp>
#include <threebody/spectral/marchenko_pastur.hpp>

namespace threebody::spectral {

/// The eigenvalues of a sample covariance matrix, with the size of the sample.
class SampleSpectrum {
public:
    /// `degrees` of freedom are the samples less one if their mean was subtracted. Zeros may be
    /// left out if the number of `variables` is given. Negative values no larger than rounding to a
    /// few digits would explain count as 0.
    SampleSpectrum(std::vector<double> eigenvalues, std::size_t degrees, std::size_t variables = 0)
        : values_(std::move(eigenvalues)),
          degrees_(degrees),
          variables_(variables > 0 ? variables : values_.size()) {
        using numerics::require;
        require(degrees >= 2 && values_.size() >= 2,
                "a spectrum needs at least two eigenvalues and two degrees of freedom");
        require(values_.size() <= variables_, "there are more eigenvalues than variables");
        require(numerics::all_finite(values_.data(), values_.size()),
                "an eigenvalue is not finite");
        std::ranges::sort(values_, std::greater{});
        const std::size_t rank = std::min(degrees_, variables_);
        require(values_.size() >= rank, "the spectrum is incomplete: it has ", values_.size(),
                " of ", rank, " eigenvalues");
        const double rounding = 1e-3 * values_.front();
        require(rounding > 0 && values_.back() >= -rounding, "the eigenvalue ", values_.back(),
                " is not positive, so this is not the spectrum of a covariance matrix");
        // One more is what a sample has whose mean was known, and not subtracted.
        require(values_.size() <= rank + 1 || values_[rank + 1] <= rounding,
                "there are more positive eigenvalues than samples; check their number");
        if (values_.size() > rank && values_[rank] > rounding) ++degrees_;
        values_.resize(std::min(degrees_, variables_));
        const double floor = 1e-15 * static_cast<double>(rank) * values_.front();
        std::ranges::replace_if(values_, [&](double value) { return value < floor; }, 0.0);
    }

    /// Descending, and without the zeros that come from having more variables than degrees.
    [[nodiscard]] const std::vector<double>& eigenvalues() const { return values_; }
    [[nodiscard]] std::size_t degrees() const { return degrees_; }
    [[nodiscard]] std::size_t variables() const { return variables_; }
    [[nodiscard]] std::size_t longer_side() const { return std::max(degrees_, variables_); }

    /// K = variables / degrees.
    [[nodiscard]] double ratio() const {
        return static_cast<double>(variables_) / static_cast<double>(degrees_);
    }
    [[nodiscard]] double mean_variance() const {
        return std::reduce(values_.begin(), values_.end()) / static_cast<double>(variables_);
    }
    /// White noise of the same shape and mean variance.
    [[nodiscard]] MarchenkoPastur law() const { return MarchenkoPastur(ratio(), mean_variance()); }

private:
    std::vector<double> values_;
    std::size_t degrees_;
    std::size_t variables_;
};

enum class Scaling : std::uint8_t {
    none,
    equal_variances,  ///< each column is scaled to the mean variance of all
};

namespace detail {

/// Of `unit` times a matrix, whose lower triangle is overwritten.
[[nodiscard]] inline std::vector<double> eigenvalues(Eigen::MatrixXd& matrix, double unit) {
    std::vector<double> values = eigenvalues(tridiagonalise(matrix));
    for (double& value : values) value *= unit;
    return values;
}

[[nodiscard]] inline SampleSpectrum spectrum_of(const Columns& columns, Scaling scaling) {
    const std::size_t degrees = columns.samples() - 1;
    const double usual = std::sqrt(columns.mean_variance() * static_cast<double>(degrees));
    Gram<double> gram(columns.samples(), columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
        Eigen::VectorXd column = columns[j];
        if (scaling == Scaling::none) column *= columns.norm(j) / usual;
        gram.set_column(j, column.data());
    }
    return {eigenvalues(gram.multiply(Sharing::balanced), columns.mean_variance()), degrees,
            columns.size()};
}

}  // namespace detail

/// The covariance spectrum of data whose rows are samples. The columns are centred, and constant
/// ones are left out.
[[nodiscard]] inline SampleSpectrum data_spectrum(const Eigen::Ref<const Eigen::MatrixXd>& data,
                                                  Scaling scaling = Scaling::none) {
    return detail::spectrum_of(detail::Columns(data), scaling);
}

/// Whether a matrix is square and symmetric, up to rounding to about five digits.
[[nodiscard]] inline bool is_symmetric(const Eigen::Ref<const Eigen::MatrixXd>& matrix) {
    return matrix.size() > 0 && matrix.rows() == matrix.cols() &&
           (matrix - matrix.transpose()).cwiseAbs().maxCoeff() <=
               1e-5 * matrix.diagonal().cwiseAbs().maxCoeff();
}

/// The eigenvalues of a covariance matrix in descending order, each to about 1e-15 of the largest.
/// Variables that are constant are left out.
[[nodiscard]] inline std::vector<double> covariance_eigenvalues(
    const Eigen::Ref<const Eigen::MatrixXd>& covariance) {
    detail::check_shape(covariance.rows(), covariance.cols());
    numerics::require(covariance.allFinite() && is_symmetric(covariance),
                      "a covariance matrix must be finite, square and symmetric");
    std::vector<Eigen::Index> varying;
    for (Eigen::Index j = 0; j < covariance.cols(); ++j) {
        if (!covariance.col(j).isZero(0)) varying.push_back(j);
    }
    numerics::require(!varying.empty(), "the covariance matrix is zero");
    const double unit = covariance.cwiseAbs().maxCoeff();
    Eigen::MatrixXd scaled = covariance(varying, varying) / unit;
    return detail::eigenvalues(scaled, unit);
}

}  // namespace threebody::spectral
