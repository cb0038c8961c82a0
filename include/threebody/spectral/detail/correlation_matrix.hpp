#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <threebody/numerics/gram.hpp>
#include <threebody/numerics/lanczos.hpp>
#include <threebody/random.hpp>
#include <threebody/spectral/spectrum.hpp>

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

/// The correlation matrix of some data, or of their shuffled columns, in float. For more variables
/// than samples it is X X^T, which has the same positive eigenvalues. This is one thread's
/// workspace. It refers to the data, whose columns are centred and have unit norm.
class CorrelationMatrix {
public:
    explicit CorrelationMatrix(const Eigen::MatrixXf& data)
        : data_(data), gram_(data.rows(), data.cols()), column_(data.rows()) {}

    void set_unshuffled(const Progress& progress = {}) {
        for (Eigen::Index j = 0; j < data_.cols(); ++j) gram_.set_column(j, data_.col(j).data());
        gram_.update(progress);
    }

    /// Each column is shuffled on its own.
    void set_shuffled(Random random, const Progress& progress = {}) {
        for (Eigen::Index j = 0; j < data_.cols(); ++j) {
            shuffle_into(data_.col(j).data(), static_cast<std::uint32_t>(data_.rows()),
                         column_.data(), random);
            gram_.set_column(j, column_.data());
        }
        gram_.update(progress);
    }

    /// The root of the sum of (eigenvalue / mean - 1)^2, which grows with John's statistic. It is
    /// the Frobenius distance from a matrix whose eigenvalues are all equal. The plain norm would
    /// order shuffles alike, but its constant part would cost the digits that tell them apart.
    [[nodiscard]] double spread() const {
        const Eigen::Ref<const Eigen::MatrixXf> product = gram_.product();
        const Eigen::Index n = product.rows();
        const auto size = static_cast<double>(n);
        // Centring leaves X X^T with one eigenvalue of 0. X^T X has ones on its diagonal.
        const double mean = gram_.is_wide() ? static_cast<double>(data_.cols()) / (size - 1) : 1;
        const double shift = gram_.is_wide() ? mean / size : 0;
        double squares = 0;
        for (Eigen::Index j = 0; j < n; ++j) {
            squares +=
                2 * (product.col(j).tail(n - j - 1).cast<double>().array() + shift).square().sum();
            if (gram_.is_wide()) squares += std::pow(product(j, j) + shift - mean, 2);
        }
        return std::sqrt(squares) / mean;
    }

    /// To the precision of float.
    [[nodiscard]] double largest_eigenvalue(Random random, const Progress& progress = {}) const {
        // The error is about the square of the residual, over the gap to the next eigenvalue.
        constexpr double residual = 5e-5;
        const Eigen::Ref<const Eigen::MatrixXf> product = gram_.product();
        Eigen::VectorXf start(product.rows());
        for (float& entry : start) entry = static_cast<float>(random.normal());
        const auto apply = [&](const Eigen::VectorXf& x, Eigen::VectorXf& image) {
            report(progress);
            image.noalias() = product.selfadjointView<Eigen::Lower>() * x;
        };
        return numerics::largest_eigenvalue(apply, std::move(start), {.tolerance = residual});
    }

private:
    const Eigen::MatrixXf& data_;
    Gram<float> gram_;
    std::vector<float> column_;
};

}  // namespace threebody::spectral::detail
