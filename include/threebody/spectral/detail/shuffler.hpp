#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/spectral/detail/gram.hpp>
#include <threebody/spectral/detail/lanczos.hpp>

namespace threebody::spectral::detail {

/// Writes the values in a uniformly random order. Lemire's bounded integers need no division and
/// half a draw, which makes this several times as fast as `Random::choose`.
inline void shuffle_into(const float* values, std::uint32_t count, float* target, Random& random) {
    Random own = random;  // stays in a register
    const auto place = [&](std::uint32_t i, std::uint32_t bits) {
        const std::uint32_t bound = i + 1;
        std::uint64_t product = std::uint64_t{bits} * bound;
        while (static_cast<std::uint32_t>(product) < bound &&
               static_cast<std::uint32_t>(product) < (0U - bound) % bound) {
            product = (own() >> 32U) * bound;
        }
        target[i] = target[product >> 32U];
        target[product >> 32U] = values[i];
    };
    for (std::uint32_t i = 0; i < count; i += 2) {
        const std::uint64_t bits = own();
        place(i, static_cast<std::uint32_t>(bits));
        if (i + 1 < count) place(i + 1, static_cast<std::uint32_t>(bits >> 32U));
    }
    random = own;
}

/// The two statistics of a correlation matrix whose columns are shuffled, in float. One thread's
/// workspace; it refers to the data, whose columns are centred and have unit norm.
class Shuffler {
public:
    explicit Shuffler(const Eigen::MatrixXf& data)
        : data_(data), gram_(data.rows(), data.cols()), column_(data.rows()) {}

    /// Takes the columns as they are.
    void keep() {
        for (Eigen::Index j = 0; j < data_.cols(); ++j) gram_.set_column(j, data_.col(j).data());
        product_ = &gram_.multiply(Sharing::balanced);
    }

    void shuffle(Random random) {
        for (Eigen::Index j = 0; j < data_.cols(); ++j) {
            shuffle_into(data_.col(j).data(), static_cast<std::uint32_t>(data_.rows()),
                         column_.data(), random);
            gram_.set_column(j, column_.data());
        }
        product_ = &gram_.multiply(Sharing::serial);
    }

    /// The distance from a matrix whose eigenvalues are all equal, over their mean. It grows with
    /// John's statistic, and unlike the plain norm does not bury it under a constant.
    [[nodiscard]] double spread() const {
        const Eigen::Index n = product_->rows();
        const auto size = static_cast<double>(n);
        // Centring leaves X X^T with one eigenvalue of 0. X^T X has ones on its diagonal.
        const double mean = gram_.is_wide() ? static_cast<double>(data_.cols()) / (size - 1) : 1;
        const double shift = gram_.is_wide() ? mean / size : 0;
        double squares = 0;
        for (Eigen::Index j = 0; j < n; ++j) {
            squares +=
                2 *
                (product_->col(j).tail(n - j - 1).cast<double>().array() + shift).square().sum();
            if (gram_.is_wide()) squares += std::pow((*product_)(j, j) + shift - mean, 2);
        }
        return std::sqrt(squares) / mean;
    }

    [[nodiscard]] double largest(const Random& random) const {
        return largest_eigenvalue(*product_, random);
    }

private:
    const Eigen::MatrixXf& data_;
    Gram<float> gram_;
    std::vector<float> column_;
    const Eigen::MatrixXf* product_ = nullptr;
};

}  // namespace threebody::spectral::detail
