#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <threebody/ml/pca.hpp>
// These must follow numerics/eigen.hpp.
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace threebody::ml {

namespace detail {

/// The covariance of the rows times `basis`, up to a factor, without forming the covariance.
[[nodiscard]] inline Eigen::MatrixXd covariance_times(const RowsView<>& rows, const RowVector& mean,
                                                      const Eigen::MatrixXd& basis) {
    constexpr Index parts = 32;
    constexpr Index block = 128;
    std::vector<Eigen::MatrixXd> sums(parts, Eigen::MatrixXd::Zero(basis.rows(), basis.cols()));
    for_row_blocks(parts, 1, [&](Index part, Index) {
        const Index end = rows.rows() * (part + 1) / parts;
        for (Index first = rows.rows() * part / parts; first < end; first += block) {
            const Rows<double> centred =
                (rows.middleRows(first, std::min(block, end - first)).rowwise() - mean)
                    .cast<double>();
            sums[static_cast<std::size_t>(part)].noalias() +=
                centred.transpose() * (centred * basis);
        }
    });
    for (std::size_t part = 1; part < sums.size(); ++part) sums.front() += sums[part];
    return sums.front();
}

}  // namespace detail

THREEBODY_HEAVY Pca fit_pca(const RowsView<>& rows, Index components, Random random,
                            const Progress& progress) {
    numerics::require(components >= 1 && components <= rows.cols() && components < rows.rows(),
                      "fit_pca: ", components, " components need as many columns and more rows");
    numerics::require(rows.allFinite(), "fit_pca: the data must be finite");
    constexpr int max_iterations = 500;
    constexpr double tolerance = 1e-4;  // of the change of a variance
    constexpr double rounding = 1e-14;  // of a variance, relative to the largest
    Pca pca{column_moments(rows).mean, {}, {}};
    const Index width = std::min(rows.cols(), 2 * components);
    Eigen::MatrixXd image = standard_normal(rows.cols(), width, random).cast<double>();
    Eigen::ArrayXd previous = Eigen::ArrayXd::Zero(components);
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        numerics::report(progress);
        Eigen::MatrixXd basis;
        numerics::serially([&] {
            basis = image.householderQr().householderQ() *
                    Eigen::MatrixXd::Identity(rows.cols(), width);
        });
        image = detail::covariance_times(rows, pca.mean, basis);
        Eigen::ArrayXd variances;
        numerics::serially([&] {
            const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> ritz(basis.transpose() * image);
            variances = ritz.eigenvalues().tail(components);
            pca.axes = (basis * ritz.eigenvectors().rightCols(components))
                           .rowwise()
                           .reverse()
                           .transpose()
                           .cast<float>();
        });
        // An axis without variance gets a small unit, so that its code stays finite.
        const double least = 1e-16 * variances.maxCoeff() + 1e-30;
        pca.units =
            ((variances.reverse().max(least) / static_cast<double>(rows.rows() - 1)).sqrt() / 2)
                .cast<float>();
        if (((variances - previous).abs() <=
             tolerance * variances + rounding * variances.maxCoeff())
                .all())
            return pca;
        previous = variances;
    }
    throw NotConverged("fit_pca: the principal components did not converge");
}

THREEBODY_HEAVY Rows<> encode(const Pca& pca, const RowsView<>& rows) {
    numerics::require(rows.cols() == pca.mean.size(), "encode: the rows need ", pca.mean.size(),
                      " values");
    Rows<> codes(rows.rows(), pca.axes.rows());
    for_row_blocks(rows.rows(), 256, [&](Index first, Index count) {
        codes.middleRows(first, count).noalias() =
            (rows.middleRows(first, count).rowwise() - pca.mean) * pca.axes.transpose();
    });
    return codes.array().rowwise() / pca.units.array();
}

THREEBODY_HEAVY Rows<> decode(const Pca& pca, const RowsView<>& codes) {
    numerics::require(codes.cols() == pca.axes.rows(), "decode: a code needs ", pca.axes.rows(),
                      " numbers");
    Rows<> rows(codes.rows(), pca.mean.size());
    for_row_blocks(codes.rows(), 64, [&](Index first, Index count) {
        RowVector row(pca.mean.size());
        for (Index i = first; i < first + count; ++i) {
            row.noalias() = RowVector(codes.row(i).cwiseProduct(pca.units)) * pca.axes;
            rows.row(i) = row + pca.mean;
        }
    });
    return rows;
}

}  // namespace threebody::ml
