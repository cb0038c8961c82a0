#include "oracle.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <boost/multiprecision/cpp_bin_float.hpp>

#include <threebody/transfer.hpp>

namespace test {

using Big = boost::multiprecision::cpp_bin_float_50;

struct Oracle::Chain {
    threebody::Potential<Big> potential;
    Big order;
    Big weight;
    Big stretch;
    Big energy;
    std::vector<threebody::BesselCoefficients<Big>> coefficients;

    /// w and R w'.
    [[nodiscard]] std::pair<Big, Big> at(const Big& hyperradius) const {
        const auto radii = potential.grid().radii();
        const auto step = static_cast<std::size_t>(
            std::ranges::upper_bound(radii, Big(hyperradius * stretch)) - radii.begin());
        const Big value = step < radii.size() ? potential.values()[step] : Big(0);
        const auto basis =
            threebody::bessel_basis<Big>(order, energy - weight * value, hyperradius);
        const auto& [a, b] = coefficients[step];
        return {a * basis.regular + b * basis.irregular,
                a * basis.regular_slope + b * basis.irregular_slope};
    }
};

Oracle::Oracle(const threebody::Potential<double>& potential, const threebody::Channel& channel,
               double alpha, double energy) {
    const auto radii = potential.grid().radii();
    const threebody::Potential<Big> big(std::vector<Big>(radii.begin(), radii.end()),
                                        {potential.values().begin(), potential.values().end()});
    chain_ = std::make_unique<Chain>(Chain{big, channel.order(), channel.weight<Big>(),
                                           threebody::stretch(Big(alpha)), energy,
                                           bessel_coefficients(big, channel, alpha, energy)});
}

Oracle::~Oracle() = default;

double Oracle::excess_slope(double hyperradius) const {
    const auto [value, slope] = chain_->at(hyperradius);
    return static_cast<double>(slope / value - chain_->order);
}

double Oracle::coupling(double cutoff) const {
    return -excess_slope(cutoff) *
           static_cast<double>(chain_->stretch * chain_->stretch / chain_->weight);
}

double Oracle::w(double hyperradius) const {
    return static_cast<double>(chain_->at(hyperradius).first);
}

double Oracle::distance_to_pole(double log_hyperradius) const {
    const auto [value, slope] = chain_->at(exp(Big(log_hyperradius)));
    return static_cast<double>(abs(value / slope));
}

}  // namespace test
