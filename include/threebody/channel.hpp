#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <limits>

#include <boost/math/constants/constants.hpp>

#include <threebody/numerics/scalar.hpp>

// Equation numbers in the core refer to [KM]: B. Kaspschak and U.-G. Meissner,
// Mach. Learn. Sci. Tech. 3, 025003 (2022).

namespace threebody {

namespace detail {

using namespace numerics;

/// sin(2 pi n / 3) in units of sqrt(3) / 2.
[[nodiscard]] inline int threefold_sign(int node) {
    require(node >= 1, "the node index must be at least 1, not ", node);
    return (node + 1) % 3 - 1;
}

}  // namespace detail

/// The order nu and weight c of the radial equation
///     (R d/dR)^2 w + [(k^2 - c U) R^2 - nu^2] w = 0.
class Channel {
public:
    /// The hyperangular mode with this node index n >= 1: c = 1 + 4 sin(2 pi n / 3) / (sqrt(3) n)
    /// and nu = 2n. Eqs. (8), (9) and (24) give that order; Eq. (26) misprints it as n.
    explicit Channel(int node)
        : order_(2.0 * node),
          numerator_(node + 2.0 * detail::threefold_sign(node)),
          denominator_(node),
          node_(node) {}

    /// Any order >= 0 and any weight. Channel(0.5, 1) is the two-body S-wave problem.
    Channel(double order, double weight) : order_(order), numerator_(weight) {
        numerics::require(
            order >= 0 && std::isfinite(order) && std::isfinite(weight),
            "Channel: the order must be finite and not negative, and the weight finite");
    }

    /// A node index is a whole number.
    template <std::floating_point Float>
    explicit Channel(Float node) = delete;

    /// The same mode with the order nu = n that the paper prints and used for its numbers.
    [[nodiscard]] static Channel published(int node) {
        Channel channel(node);
        channel.order_ = node;
        return channel;
    }

    [[nodiscard]] double order() const { return order_; }

    /// c, correct to the precision of `Real`.
    template <class Real = double>
    [[nodiscard]] Real weight() const {
        return Real(numerator_) / Real(denominator_);
    }

    /// The node index, or 0 for a channel given by its order and weight.
    [[nodiscard]] int node() const { return node_; }

private:
    double order_;
    double numerator_;
    double denominator_ = 1;
    int node_ = 0;
};

/// r / R = sqrt(2) sin(alpha), Eq. (32). Throws unless alpha lies in (0, pi/2].
template <class Real>
[[nodiscard]] Real stretch(const Real& alpha) {
    using std::sin;
    namespace constants = boost::math::constants;
    numerics::require(alpha > 0 && alpha <= constants::half_pi<Real>(),
                      "the hyperangle alpha must lie in (0, pi/2], not ", alpha);
    return constants::root_two<Real>() * sin(alpha);
}

/// The hyperangular mode sin(2 n alpha), Eq. (21).
template <class Real>
[[nodiscard]] Real hyperangular_mode(int node, const Real& alpha) {
    using std::sin;
    numerics::require(node >= 1, "hyperangular_mode: the node index must be at least 1, not ",
                      node);
    return sin(2 * Real(node) * alpha);
}

/// sin(2 n alpha) / sin(2 alpha), the angular factor of psi in Eq. (30), with its limits at 0 and
/// pi/2.
template <class Real>
[[nodiscard]] Real angular_factor(int node, const Real& alpha) {
    using std::sin;
    // Reflect about pi/4, so that the quotient of two small numbers is only ever formed near 0.
    const Real mirrored = boost::math::constants::half_pi<Real>() - alpha;
    const Real angle = alpha < mirrored ? alpha : mirrored;
    const int sign = alpha < mirrored || node % 2 == 1 ? 1 : -1;
    const Real mode = hyperangular_mode(node, angle);
    return sign * (angle == 0 ? Real(node) : Real(mode / sin(2 * angle)));
}

/// The eigenvalue sin(2 pi n / 3) / n of the integral operator, Eq. (22).
template <class Real = double>
[[nodiscard]] Real integral_eigenvalue(int node) {
    return detail::threefold_sign(node) * boost::math::constants::root_three<Real>() / 2 / node;
}

/// The separation function gamma_n(R) where the potential has the value u, Eq. (24).
template <class Real>
[[nodiscard]] Real separation_function(int node, const Real& value,
                                       const numerics::Plain<Real>& hyperradius) {
    const Real n(node);
    return 4 * (1 - n * n) -
           2 * detail::threefold_sign(node) * value * hyperradius * hyperradius / n;
}

/// The modified momentum xi(k) sqrt(k^2 - c u), Eqs. (27) and (28). It equals k where c u = 0.
template <class Real>
[[nodiscard]] std::complex<Real> modified_momentum(
    const Channel& channel, const Real& value,
    const std::complex<numerics::Plain<Real>>& momentum) {
    const Real shift = channel.weight<Real>() * value;
    if (shift == 0) return momentum;
    const std::complex<Real> root = sqrt(momentum * momentum - shift);
    return momentum.real() < 0 ? -root : root;
}

}  // namespace threebody
