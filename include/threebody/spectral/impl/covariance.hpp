#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <threebody/numerics/gram.hpp>
#include <threebody/numerics/symmetric_eigenvalues.hpp>
#include <threebody/spectral/covariance.hpp>
#include <threebody/spectral/detail/standardised_columns.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY SampleSpectrum data_spectrum(const Eigen::Ref<const Eigen::MatrixXd>& data,
                                             Scaling scaling, const Progress& progress) {
    const detail::StandardisedColumns columns(data);
    const Eigen::Index degrees = columns.samples() - 1;
    // The product is formed in units of the mean variance, so that its entries are of order 1.
    const double mean_norm = std::sqrt(columns.mean_variance() * static_cast<double>(degrees));
    numerics::Gram<double> gram(columns.samples(), columns.size());
    for (Eigen::Index j = 0; j < columns.size(); ++j) {
        numerics::report(progress, 0);
        Eigen::VectorXd column = columns[j];
        if (scaling == Scaling::none) column *= columns.norm(j) / mean_norm;
        gram.set_column(j, column.data());
    }
    const Eigen::Index side = std::min(columns.samples(), columns.size());
    const double product_work = static_cast<double>(columns.samples() * columns.size() * side) / 2;
    const double multiplied =
        product_work / (product_work + numerics::EigenvalueWork(side).total());
    gram.update(numerics::stage_of(progress, 0, multiplied));
    std::vector<double> values = numerics::symmetric_eigenvalues(
        gram.product(), numerics::stage_of(progress, multiplied, 1));
    for (double& value : values) value *= columns.mean_variance();
    return {std::move(values), static_cast<std::size_t>(degrees),
            static_cast<std::size_t>(columns.size())};
}

THREEBODY_HEAVY std::vector<std::size_t> constant_columns(
    const Eigen::Ref<const Eigen::MatrixXd>& data) {
    std::vector<std::size_t> constant;
    for (Eigen::Index j = 0; j < data.cols(); ++j) {
        if (data.rows() == 0 || (data.col(j).array() == data(0, j)).all())
            constant.push_back(static_cast<std::size_t>(j));
    }
    return constant;
}

THREEBODY_HEAVY bool is_symmetric(const Eigen::Ref<const Eigen::MatrixXd>& matrix) {
    return matrix.size() > 0 && matrix.rows() == matrix.cols() &&
           (matrix - matrix.transpose()).cwiseAbs().maxCoeff() <=
               1e-5 * matrix.diagonal().cwiseAbs().maxCoeff();
}

THREEBODY_HEAVY std::vector<double> covariance_eigenvalues(
    const Eigen::Ref<const Eigen::MatrixXd>& covariance, const Progress& progress) {
    limits::check_shape(covariance.rows(), covariance.cols());
    numerics::require(covariance.allFinite() && is_symmetric(covariance),
                      "a covariance matrix must be finite, square and symmetric");
    std::vector<Eigen::Index> varying;
    for (Eigen::Index j = 0; j < covariance.cols(); ++j) {
        if (!covariance.col(j).isZero(0)) varying.push_back(j);
    }
    numerics::require(!varying.empty(), "the covariance matrix is zero");
    const double unit = covariance.cwiseAbs().maxCoeff();
    Eigen::MatrixXd scaled = covariance(varying, varying) / unit;
    std::vector<double> values = numerics::symmetric_eigenvalues(scaled, progress);
    for (double& value : values) value *= unit;
    return values;
}

}  // namespace threebody::spectral
