#pragma once

#include <memory>

#include <threebody/channel.hpp>
#include <threebody/potential.hpp>

namespace test {

/// The paper's Bessel chain at 50 digits. It shares no arithmetic with the propagator.
class Oracle {
public:
    Oracle(const threebody::Potential<double>& potential, const threebody::Channel& channel,
           double alpha, double energy = 0);
    Oracle(const Oracle&) = delete;
    Oracle& operator=(const Oracle&) = delete;
    ~Oracle();

    /// R w'/w - nu.
    [[nodiscard]] double excess_slope(double hyperradius) const;
    [[nodiscard]] double coupling(double cutoff) const;
    [[nodiscard]] double w(double hyperradius) const;

    /// How far ln R is from the nearest zero of w, to first order.
    [[nodiscard]] double distance_to_pole(double log_hyperradius) const;

private:
    struct Chain;
    std::unique_ptr<Chain> chain_;
};

}  // namespace test
