#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <optional>
#include <utility>
#include <vector>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <threebody/spectral/detail/equations.hpp>
#include <threebody/spectral/fixed_point.hpp>

namespace threebody::spectral {

namespace detail {

/// The flow of the barred couplings at a frozen scale.
struct BarredFlow {
    Model model;
    Dimensions dimensions;
    Coefficients coefficients;

    /// The number of couplings that run.
    [[nodiscard]] int size() const { return model.truncation == Truncation::sextic ? 3 : 2; }

    /// The rates of the three couplings with respect to ln k, and then eta.
    template <class V>
    [[nodiscard]] std::array<V, 4> operator()(const std::array<V, 3>& u) const {
        return with_equations(model, [&](auto equations) {
            const auto state = equations.state(u[0], u[1], u[2]);
            const auto rate = equations.rate(state, coefficients);
            const V eta = anomalous_dimension(state, rate);
            // The units of the barred couplings run too: [LOT] Eq. (74).
            const V mass = 2.0 - eta;
            const V field = 2 * dimensions.field() / dimensions.mass + eta;
            return std::array<V, 4>{
                2.0 * rate[0] - (model.scheme == Scheme::symmetric ? mass : field) * u[0],
                2.0 * rate[1] - (mass - field) * u[1], 2.0 * rate[2] - (mass - 2.0 * field) * u[2],
                eta};
        });
    }

    /// By complex steps, which lose no digits. A u6 that is held at 0 gets a unit row and column.
    [[nodiscard]] Eigen::Matrix3d jacobian(const Eigen::Vector3d& u) const {
        constexpr double step = 1e-60;
        Eigen::Matrix3d result = Eigen::Matrix3d::Identity();
        for (int j = 0; j < size(); ++j) {
            std::array<std::complex<double>, 3> moved{u[0], u[1], u[2]};
            moved.at(j).imag(step);
            const auto rates = (*this)(moved);
            for (int i = 0; i < size(); ++i) result(i, j) = rates.at(i).imag() / step;
        }
        return result;
    }

    /// A zero close to the guess, by Newton's method.
    [[nodiscard]] std::optional<Eigen::Vector3d> zero_near(const Eigen::Vector3d& guess) const {
        constexpr int max_iterations = 10;
        constexpr double trust = 0.2;  // a larger relative move may lead to another branch
        constexpr double tolerance = 1e-12;
        Eigen::Vector3d u = guess;
        for (int iteration = 0; iteration < max_iterations; ++iteration) {
            const auto rates = (*this)(std::array{u[0], u[1], u[2]});
            const Eigen::Vector3d change = jacobian(u).inverse() * Eigen::Vector3d(rates.data());
            u -= change;
            const auto within = [&](const Eigen::Vector3d& difference, double share) {
                return std::abs(difference[0]) <= share * std::abs(u[0]) &&
                       std::abs(difference[1]) <= share * u[1];
            };
            if (!within(u - guess, trust)) break;
            if (within(change, tolerance)) return u;
        }
        return std::nullopt;
    }

    /// The eigenvalues of the Jacobian, by ascending real part.
    [[nodiscard]] std::vector<std::complex<double>> exponents(const Eigen::Vector3d& u) const {
        // The couplings differ by orders of magnitude. In their own units the matrix is balanced.
        const Eigen::Vector3d units = (u.array() == 0).select(1, u.cwiseAbs());
        const Eigen::Matrix3d balanced =
            units.cwiseInverse().asDiagonal() * jacobian(u) * units.asDiagonal();
        const Eigen::EigenSolver<Eigen::MatrixXd> solver(
            Eigen::MatrixXd(balanced.topLeftCorner(size(), size())), false);
        std::vector<std::complex<double>> values(solver.eigenvalues().begin(),
                                                 solver.eigenvalues().end());
        std::ranges::sort(values, {}, [](const auto& z) { return std::pair(z.real(), -z.imag()); });
        return values;
    }
};

/// The zero of a flow that is connected to the Gaussian point, by continuation in the dimension of
/// u4 from a small value, at which the epsilon expansion gives the first guess.
[[nodiscard]] inline std::optional<Eigen::Vector3d> wilson_fisher_zero(BarredFlow flow) {
    constexpr double first_share = 1e-3;  // of the dimension of u2
    constexpr double most_growth = 0.1;   // relative, in one step
    constexpr double least_growth = 1e-6;
    const double mass = flow.dimensions.mass;
    const double goal = flow.dimensions.quartic;
    double& quartic = flow.dimensions.quartic;
    quartic = std::min(goal, first_share * mass);
    std::optional<Eigen::Vector3d> u =
        flow.zero_near(flow.model.scheme == Scheme::symmetric
                           ? Eigen::Vector3d(-quartic / (6 * mass), quartic / 12, 0)
                           : Eigen::Vector3d(6 / mass, quartic / 36, 0));
    for (double growth = most_growth; u && quartic < goal;) {
        const double before = quartic;
        quartic = std::min(goal, before * (1 + growth));
        if (const auto next = flow.zero_near(*u)) {
            u = next;
            growth = std::min(most_growth, 1.5 * growth);
        } else {
            quartic = before;
            growth /= 2;
            if (growth < least_growth) u.reset();
        }
    }
    return u;
}

}  // namespace detail

THREEBODY_HEAVY std::optional<FixedPoint> fixed_point(const Spectrum& spectrum, double scale,
                                                      const Model& model) {
    constexpr double marginal = 1e-12;  // a dimension that is 0 but for rounding
    const std::optional<Dimensions> frozen = dimensions(spectrum, scale);
    if (!frozen || frozen->quartic <= marginal) return std::nullopt;
    const detail::BarredFlow flow{
        model, *frozen,
        detail::coefficients_at(spectrum, model, {scale, field_unit(spectrum, scale)}, 1,
                                spectrum.modes(scale).share)};
    const std::optional<Eigen::Vector3d> u = detail::wilson_fisher_zero(flow);
    if (!u) return std::nullopt;
    const std::array point{u->x(), u->y(), u->z()};
    const std::vector<std::complex<double>> exponents = flow.exponents(*u);
    return FixedPoint{
        {point[0], point[1], point[2]}, flow(point)[3], -1 / exponents.front().real(), exponents};
}

}  // namespace threebody::spectral
