#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include <threebody/ml/random.hpp>
#include <threebody/ml/rows.hpp>
#include <threebody/numerics/eigen.hpp>

namespace threebody::ml {

/// The leading principal components of a data set.
struct Pca {
    RowVector mean;
    Rows<> axes;  ///< orthonormal rows, by falling variance
    /// What a code of 1 means along each axis: half the data's deviation. The codes then spread
    /// as those of the VAEs do, and a standard normal draw stays well inside the data.
    RowVector units;

    [[nodiscard]] Index features() const { return mean.size(); }
};

[[nodiscard]] inline Index latent_size(const Pca& pca) {
    return pca.axes.rows();
}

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

/// Subspace iteration, whose cost is linear in the size of the data. It stops when the variance
/// that the axes capture has settled, and throws std::runtime_error if it does not.
[[nodiscard]] inline Pca fit_pca(const RowsView<>& rows, Index components, Random random) {
    numerics::require(components >= 1 && components <= rows.cols() && components < rows.rows(),
                      "fit_pca: ", components, " components need as many columns and more rows");
    numerics::require(rows.allFinite(), "fit_pca: the data must be finite");
    Pca pca{column_moments(rows).mean, {}, {}};
    const Index width = std::min(rows.cols(), 2 * components);
    Eigen::MatrixXd image = standard_normal(rows.cols(), width, random).cast<double>();
    Eigen::ArrayXd previous = Eigen::ArrayXd::Zero(components);
    for (int iteration = 0; iteration < 500; ++iteration) {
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
        if (((variances - previous).abs() <= 1e-4 * variances + 1e-14 * variances.maxCoeff()).all())
            return pca;
        previous = variances;
    }
    throw std::runtime_error("fit_pca: the principal components did not converge");
}

/// The coordinates of the rows along the axes, in their `units`.
[[nodiscard]] inline Rows<> encode(const Pca& pca, const RowsView<>& rows) {
    numerics::require(rows.cols() == pca.mean.size(), "encode: the rows need ", pca.mean.size(),
                      " values");
    Rows<> codes(rows.rows(), pca.axes.rows());
    detail::for_row_blocks(rows.rows(), 256, [&](Index first, Index count) {
        codes.middleRows(first, count).noalias() =
            (rows.middleRows(first, count).rowwise() - pca.mean) * pca.axes.transpose();
    });
    return codes.array().rowwise() / pca.units.array();
}

/// Each row is decoded on its own, so its bits do not depend on the rest of the batch.
[[nodiscard]] inline Rows<> decode(const Pca& pca, const RowsView<>& codes) {
    numerics::require(codes.cols() == pca.axes.rows(), "decode: a code needs ", pca.axes.rows(),
                      " numbers");
    Rows<> rows(codes.rows(), pca.mean.size());
    detail::for_row_blocks(codes.rows(), 64, [&](Index first, Index count) {
        RowVector row(pca.mean.size());
        for (Index i = first; i < first + count; ++i) {
            row.noalias() = RowVector(codes.row(i).cwiseProduct(pca.units)) * pca.axes;
            rows.row(i) = row + pca.mean;
        }
    });
    return rows;
}

}  // namespace threebody::ml
