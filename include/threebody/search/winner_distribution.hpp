#pragma once

#include <cmath>

#include <threebody/ml/random.hpp>
#include <threebody/ml/rows.hpp>

namespace threebody::search {

/// The distribution Z of Sec. V.1: the normal distribution with the mean and the covariance of the
/// winners' latent points. The covariance may be singular.
class WinnerDistribution {
public:
    /// Throws under two winners.
    explicit WinnerDistribution(const ml::RowsView<>& winners) {
        numerics::require(winners.rows() >= 2, "WinnerDistribution: it needs two winners");
        mean_ = ml::column_moments(winners).mean;
        root_ = (winners.rowwise() - mean_) / std::sqrt(static_cast<float>(winners.rows() - 1));
    }

    [[nodiscard]] const ml::RowVector& mean() const { return mean_; }
    [[nodiscard]] ml::Rows<> covariance() const { return root_.transpose().lazyProduct(root_); }

    /// New latent points, one a row.
    [[nodiscard]] ml::Rows<> draw(ml::Index count, const ml::Random& random) const {
        return ml::standard_normal(count, root_.rows(), random).lazyProduct(root_).rowwise() +
               mean_;
    }

private:
    ml::RowVector mean_;
    ml::Rows<> root_;
};

}  // namespace threebody::search
