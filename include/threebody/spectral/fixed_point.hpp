#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <optional>
#include <vector>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/LU>

#include <threebody/spectral/detail/equations.hpp>
#include <threebody/spectral/dimensions.hpp>

namespace threebody::spectral {

struct FixedPoint {
    Couplings couplings;  ///< barred
    double eta;
    double nu;  ///< -1 over the lowest exponent
    /// The eigenvalues of the flow in ln k, linearised there, by ascending real part.
    std::vector<std::complex<double>> exponents;
};

namespace detail {

/// The flow of the barred couplings at a frozen scale.
struct BarredFlow {
    Model model;
    Dimensions dimensions;
    Drive drive;

    /// The rates of the three couplings with respect to ln k, and then eta.
    template <class V>
    [[nodiscard]] std::array<V, 4> operator()(const std::array<V, 3>& u) const {
        return with_equations(model, [&](auto equations) {
            const auto state = equations.state(u[0], u[1], u[2]);
            const auto rate = equations.rate(state, drive);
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
        const int size = model.truncation == Truncation::sextic ? 3 : 2;
        Eigen::Matrix3d result = Eigen::Matrix3d::Identity();
        for (int j = 0; j < size; ++j) {
            std::array<std::complex<double>, 3> moved{u[0], u[1], u[2]};
            moved.at(j).imag(step);
            const auto rates = (*this)(moved);
            for (int i = 0; i < size; ++i) result(i, j) = rates.at(i).imag() / step;
        }
        return result;
    }

    /// A zero close to the guess, by Newton's method.
    [[nodiscard]] std::optional<Eigen::Vector3d> zero_near(const Eigen::Vector3d& guess) const {
        Eigen::Vector3d u = guess;
        for (int iteration = 0; iteration < 10; ++iteration) {
            const auto rates = (*this)(std::array{u[0], u[1], u[2]});
            const Eigen::Vector3d change = jacobian(u).inverse() * Eigen::Vector3d(rates.data());
            u -= change;
            const auto within = [&](const Eigen::Vector3d& difference, double share) {
                return std::abs(difference[0]) <= share * std::abs(u[0]) &&
                       std::abs(difference[1]) <= share * u[1];
            };
            if (!within(u - guess, 0.2)) break;
            if (within(change, 1e-12)) return u;
        }
        return std::nullopt;
    }
};

/// The eigenvalues of a 3 x 3 matrix, or of its upper left 2 x 2 block.
[[nodiscard]] inline std::vector<std::complex<double>> small_eigenvalues(const Eigen::Matrix3d& m,
                                                                         bool whole) {
    std::vector<std::complex<double>> values;
    double sum = m(0, 0) + m(1, 1);
    double product = m.topLeftCorner<2, 2>().determinant();
    if (whole) {
        const double minors = product + sum * m(2, 2) - m(0, 2) * m(2, 0) - m(1, 2) * m(2, 1);
        const double bound = 1 + std::abs(m.trace()) + std::abs(minors) + std::abs(m.determinant());
        const double real =
            root([&](double x) { return ((x - m.trace()) * x + minors) * x - m.determinant(); },
                 -bound, bound);
        values.emplace_back(real);
        sum = m.trace() - real;
        product = minors - real * sum;
    }
    const std::complex<double> half_gap = std::sqrt(std::complex(sum * sum / 4 - product));
    values.insert(values.end(), {sum / 2 - half_gap, sum / 2 + half_gap});
    std::ranges::sort(values, {}, [](const auto& z) { return std::pair(z.real(), -z.imag()); });
    return values;
}

}  // namespace detail

/// The Wilson-Fisher point of the barred flow with the dimensions frozen at one scale. For a power
/// law it is a true fixed point; otherwise it drifts with the scale, and is the pseudo-fixed point
/// of [LOT]. It is followed from the Gaussian point as the dimension of u4 grows from 0. There is
/// none if u4 is irrelevant, or if the truncation loses it on the way.
[[nodiscard]] inline std::optional<FixedPoint> fixed_point(const Spectrum& spectrum, double scale,
                                                           const Model& model = {}) {
    const std::optional<Dimensions> goal = dimensions(spectrum, scale);
    if (!goal || goal->quartic <= 1e-12) return std::nullopt;
    const double mass = goal->mass;
    detail::BarredFlow flow{model,
                            {mass, std::min(goal->quartic, 1e-3 * mass)},
                            detail::drive(spectrum, model, {scale, field_unit(spectrum, scale)}, 1,
                                          spectrum.modes(scale).share)};
    double& quartic = flow.dimensions.quartic;
    std::optional<Eigen::Vector3d> u = flow.zero_near(
        model.scheme == Scheme::symmetric ? Eigen::Vector3d(-quartic / (6 * mass), quartic / 12, 0)
                                          : Eigen::Vector3d(6 / mass, quartic / 36, 0));
    for (double growth = 0.1; u && quartic < goal->quartic;) {
        const double before = quartic;
        quartic = std::min(goal->quartic, before * (1 + growth));
        if (const auto next = flow.zero_near(*u)) {
            u = next;
            growth = std::min(0.1, 1.5 * growth);
        } else {
            quartic = before;
            growth /= 2;
            if (growth < 1e-6) u.reset();
        }
    }
    if (!u) return std::nullopt;
    const std::array point{u->x(), u->y(), u->z()};
    const auto exponents =
        detail::small_eigenvalues(flow.jacobian(*u), model.truncation == Truncation::sextic);
    return FixedPoint{
        {point[0], point[1], point[2]}, flow(point)[3], -1 / exponents.front().real(), exponents};
}

}  // namespace threebody::spectral
