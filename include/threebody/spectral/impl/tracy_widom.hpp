#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/airy.hpp>

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/root.hpp>
#include <threebody/spectral/tracy_widom.hpp>

// The Tracy-Widom distribution is the Fredholm determinant det(1 - K) of the kernel
// Ai((x + y) / 2) / 2 on (s, infinity).

namespace threebody::spectral {

namespace detail {

/// The lower triangle of K between Gauss nodes, with the roots of their weights on both sides.
[[nodiscard]] inline Eigen::MatrixXd airy_kernel(double s) {
    using Rule = boost::math::quadrature::gauss<double, 30>;
    // The nodes end where the kernel has decayed to rounding. For a low s it oscillates first.
    const double length = std::min(12 + 2 * std::max(0.0, 2 - s), 36 / std::sqrt(std::max(s, 1.0)));
    const int panels = s < -2 ? 2 : 1;
    const double half = length / (2 * panels);
    std::vector<double> nodes;
    std::vector<double> roots;  // of the weights
    for (int panel = 0; panel < panels; ++panel) {
        for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
            for (const double side : {-1, 1}) {
                nodes.push_back(s + half * (2 * panel + 1 + side * Rule::abscissa()[i]));
                roots.push_back(std::sqrt(half * Rule::weights()[i] / 2));
            }
        }
    }
    using namespace boost::math::policies;
    const Eigen::Index n = std::ssize(nodes);
    Eigen::MatrixXd kernel(n, n);
    for (Eigen::Index j = 0; j < n; ++j) {
        for (Eigen::Index i = j; i < n; ++i) {
            const double x = (nodes[i] + nodes[j]) / 2;
            kernel(i, j) =
                roots[i] * roots[j] * boost::math::airy_ai(x, policy<promote_double<false>>());
        }
    }
    return kernel;
}

}  // namespace detail

THREEBODY_HEAVY double tracy_widom_tail(double s) {
    numerics::require(!std::isnan(s), "tracy_widom_tail: the argument is not a number");
    if (s < -9) return 1;
    if (s > 100) return 0;
    Eigen::MatrixXd kernel = detail::airy_kernel(s);
    const Eigen::Index n = kernel.rows();
    // Gaussian elimination of 1 - K. Storing only K keeps the digits of a small tail.
    double logarithm = 0;
    for (Eigen::Index j = 0; j < n; ++j) {
        if (kernel(j, j) >= 1) return 1;
        logarithm += std::log1p(-kernel(j, j));
        for (Eigen::Index i = j + 1; i < n; ++i)
            kernel.col(i).tail(n - i) +=
                kernel(i, j) / (1 - kernel(j, j)) * kernel.col(j).tail(n - i);
    }
    return -std::expm1(logarithm);
}

THREEBODY_HEAVY double tracy_widom_threshold(double tail) {
    numerics::require(tail >= 1e-250 && tail < 1,
                      "tracy_widom_threshold: the chance must lie between 1e-250 and 1");
    // The tail is below exp(-2/3 s^(3/2)).
    const double high = std::pow(-1.5 * std::log(tail), 2.0 / 3);
    return numerics::root([&](double s) { return std::log(tracy_widom_tail(s) / tail); },
                          tail < 0.5 ? -2 : -10, high);
}

}  // namespace threebody::spectral
