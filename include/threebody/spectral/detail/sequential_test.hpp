#pragma once

#include <cstddef>

#include <threebody/numerics/ieee.hpp>

namespace threebody::spectral::detail {

/// A test rejects if fewer than this many of its draws reach the observed statistic.
[[nodiscard]] inline std::size_t critical_count(std::size_t draws, double level) {
    std::size_t count = 1;
    while (static_cast<double>(count + 1) / static_cast<double>(draws + 1) <= level) ++count;
    return count;
}

/// Besag and Clifford's sequential Monte Carlo test. It counts the draws that reach the observed
/// statistic, and stops at the `enough`-th. Its p-value is valid in spite of the stop.
class SequentialTest {
public:
    SequentialTest(double observed, std::size_t enough) : observed_(observed), enough_(enough) {}

    [[nodiscard]] bool is_open() const { return reached_ < enough_; }
    [[nodiscard]] std::size_t draws() const { return draws_; }

    void add(double statistic) {
        if (!is_open()) return;
        ++draws_;
        if (statistic >= observed_) ++reached_;
    }

    [[nodiscard]] double p_value() const {
        // Unless the test has stopped, the observed data count as one more draw.
        const std::size_t self = is_open() ? 1 : 0;
        return static_cast<double>(reached_ + self) / static_cast<double>(draws_ + self);
    }

private:
    double observed_;
    std::size_t enough_;
    std::size_t reached_ = 0;
    std::size_t draws_ = 0;
};

}  // namespace threebody::spectral::detail
