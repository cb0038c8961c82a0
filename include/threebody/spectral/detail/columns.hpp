#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/numerics/lanes.hpp>
#include <threebody/spectral/limits.hpp>
#include <threebody/spectral/spectrum.hpp>

namespace threebody::spectral::detail {

inline void check_shape(std::size_t samples, std::size_t variables) {
    require(samples > 0 && variables > 0, "the matrix is empty");
    require(samples <= limits::entries / variables, "the matrix has more than the limit of ",
            limits::entries, " entries");
    require(std::min(samples, variables) <= limits::side, "the matrix has more than the limit of ",
            limits::side, " in both directions");
}

/// The columns of a data matrix that vary, centred and with unit norm. It refers to the data.
class Columns {
public:
    explicit Columns(const Eigen::Ref<const Eigen::MatrixXd>& data) : data_(data) {
        check_shape(samples(), static_cast<std::size_t>(data.cols()));
        require(samples() >= 3, "the data need at least three rows of samples");
        for (Eigen::Index j = 0; j < data.cols(); ++j) {
            const Eigen::Map<const Eigen::ArrayXd> column(data.col(j).data(), data.rows());
            require(all_finite(column.data(), samples()), "column ", j + 1,
                    " holds a value that is missing or not finite");
            // Differences from one entry are exact even where the mean dwarfs them.
            const double spread = (column - column[0]).abs().maxCoeff();
            if (spread == 0) {
                constant_.push_back(static_cast<std::size_t>(j));
                continue;
            }
            require(spread >= 1e-45 && spread <= 1e45, "column ", j + 1,
                    " varies by more than the limit of 1e45, or by less than 1e-45; rescale it");
            const double mean = (column - column[0]).mean();
            const double squares = (column - column[0] - mean).square().sum();
            varying_.push_back({j, mean, std::sqrt(squares)});
            total_ += squares / static_cast<double>(samples() - 1);
        }
        require(varying_.size() >= 2, "the data need at least two columns that are not constant");
    }

    [[nodiscard]] std::size_t samples() const { return static_cast<std::size_t>(data_.rows()); }
    [[nodiscard]] std::size_t size() const { return varying_.size(); }
    [[nodiscard]] const std::vector<std::size_t>& constant() const { return constant_; }
    [[nodiscard]] double mean_variance() const { return total_ / static_cast<double>(size()); }
    [[nodiscard]] double norm(std::size_t index) const { return varying_[index].norm; }

    [[nodiscard]] Eigen::VectorXd operator[](std::size_t index) const {
        const auto [j, mean, length] = varying_[index];
        return (data_.col(j).array() - data_(0, j) - mean) * (1 / length);
    }

private:
    struct Column {
        Eigen::Index index;
        double mean;  ///< over the first entry
        double norm;
    };

    const Eigen::Ref<const Eigen::MatrixXd>& data_;
    std::vector<Column> varying_;
    std::vector<std::size_t> constant_;
    double total_ = 0;
};

}  // namespace threebody::spectral::detail
