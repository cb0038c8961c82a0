#pragma once

#include <algorithm>

#include <threebody/ml/rows.hpp>

namespace threebody::search {

/// The cubic Savitzky-Golay filter. Within half a window of each end it takes the values of the
/// cubic that fits the end window, as SciPy's default does. Its cost does not grow with the window.
class SavitzkyGolay {
public:
    /// The window is odd and at least 5.
    explicit SavitzkyGolay(ml::Index window) : half_(window / 2) {
        numerics::require(window >= 5 && window % 2 == 1,
                          "SavitzkyGolay: the window must be odd and at least 5");
        offsets_ = Eigen::ArrayXd::LinSpaced(window, -static_cast<double>(half_),
                                             static_cast<double>(half_));
        // Gram's polynomials, which are orthogonal on the window.
        const auto n2 = static_cast<double>(window * window);
        gram_.resize(window, 4);
        gram_ << Eigen::ArrayXd::Ones(window), offsets_, offsets_.square() - (n2 - 1) / 12,
            offsets_ * (offsets_.square() - (3 * n2 - 7) / 20);
        const double curvature = gram_(half_, 2) / gram_.col(2).squaredNorm();
        square_weight_ = curvature;
        constant_weight_ = 1 / static_cast<double>(window) + curvature * gram_(half_, 2);
        gram_.colwise().normalize();
    }

    [[nodiscard]] Eigen::VectorXd operator()(
        const Eigen::Ref<const Eigen::VectorXd>& values) const {
        const ml::Index window = gram_.rows();
        const ml::Index size = values.size();
        numerics::require(size >= window, "SavitzkyGolay: the window is longer than the data");
        Eigen::VectorXd smooth(size);
        const Eigen::Vector4d head = gram_.transpose().lazyProduct(values.head(window));
        const Eigen::Vector4d tail = gram_.transpose().lazyProduct(values.tail(window));
        smooth.head(half_) = gram_.topRows(half_).lazyProduct(head);
        smooth.tail(half_) = gram_.bottomRows(half_).lazyProduct(tail);
        // Start afresh after each window, before the running moments gather rounding errors.
        for (ml::Index first = half_; first < size - half_; first += window) {
            slide(values.data(), first, std::min(first + window, size - half_), smooth.data());
        }
        return smooth;
    }

private:
    /// The weights are a parabola, so an output needs only the moments 0 and 2 of its window.
    void slide(const double* values, ml::Index first, ml::Index end, double* smooth) const {
        const Eigen::Map<const Eigen::ArrayXd> start(values + first - half_, offsets_.size());
        double m0 = start.sum();
        double m1 = (start * offsets_).sum();
        double m2 = (start * offsets_.square()).sum();
        const auto h = static_cast<double>(half_);
        for (ml::Index i = first;; ++i) {
            smooth[i] = constant_weight_ * m0 + square_weight_ * m2;
            if (i + 1 == end) return;
            const double entering = values[i + half_ + 1];
            const double leaving = values[i - half_];
            m2 += m0 - 2 * m1 + (h * h * entering - (h + 1) * (h + 1) * leaving);
            m1 += (h * entering + (h + 1) * leaving) - m0;
            m0 += entering - leaving;
        }
    }

    ml::Index half_;
    Eigen::ArrayXd offsets_;
    Eigen::Matrix<double, Eigen::Dynamic, 4> gram_;
    double constant_weight_;
    double square_weight_;
};

}  // namespace threebody::search
