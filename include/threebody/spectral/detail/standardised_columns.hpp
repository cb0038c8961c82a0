#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/spectral/limits.hpp>
#include <threebody/spectral/spectrum.hpp>

namespace threebody::spectral::detail {

/// The columns of a data matrix that are not constant, centred and with unit norm. It refers to
/// the data.
class StandardisedColumns {
public:
    explicit StandardisedColumns(const Eigen::Ref<const Eigen::MatrixXd>& data) : data_(data) {
        limits::check_shape(data.rows(), data.cols());
        require(samples() >= 3, "the data need at least three rows of samples");
        for (Eigen::Index j = 0; j < data.cols(); ++j) {
            const Eigen::Map<const Eigen::ArrayXd> column(data.col(j).data(), samples());
            require(all_finite(column.data(), column.size()), "column ", j + 1,
                    " holds a value that is missing or not finite");
            // Differences from one entry are exact even where the mean dwarfs them.
            const double spread = (column - column[0]).abs().maxCoeff();
            if (spread == 0) continue;
            require(spread >= 1e-45 && spread <= 1e45, "column ", j + 1,
                    " varies by more than the limit of 1e45, or by less than 1e-45; rescale it");
            const double mean = (column - column[0]).mean();
            const double squares = (column - column[0] - mean).square().sum();
            columns_.push_back({j, mean, std::sqrt(squares)});
            total_variance_ += squares / static_cast<double>(samples() - 1);
        }
        require(size() >= 2, "the data need at least two columns that are not constant");
    }

    [[nodiscard]] Eigen::Index samples() const { return data_.rows(); }
    [[nodiscard]] Eigen::Index size() const { return std::ssize(columns_); }

    /// These two are of the centred columns, before they are scaled.
    [[nodiscard]] double mean_variance() const {
        return total_variance_ / static_cast<double>(size());
    }
    [[nodiscard]] double norm(std::size_t index) const { return columns_[index].norm; }

    [[nodiscard]] Eigen::VectorXd operator[](std::size_t index) const {
        const auto [j, mean, length] = columns_[index];
        return (data_.col(j).array() - data_(0, j) - mean) * (1 / length);
    }

private:
    struct Column {
        Eigen::Index index;  ///< in the data
        double mean;         ///< less the first entry
        double norm;
    };

    const Eigen::Ref<const Eigen::MatrixXd>& data_;
    std::vector<Column> columns_;
    double total_variance_ = 0;
};

}  // namespace threebody::spectral::detail
