#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numbers>
#include <vector>

#include <Eigen/LU>

#include <threebody/faddeev/detail/axis.hpp>
#include <threebody/faddeev/detail/krylov.hpp>
#include <threebody/faddeev/detail/survey.hpp>

namespace threebody::faddeev::detail {

/// The angular part of [KM] Eq. (10) at one hyperradius. The pair is at r = sqrt(2) R sin(alpha).
class AngularEquation {
public:
    /// The survey must outlive it.
    AngularEquation(const Survey& survey, double radius, std::size_t channels)
        : survey_(&survey), longest_(std::numbers::sqrt2 * radius), channels_(channels) {
        const auto angles = [&](const Edges& radii) {
            Edges result;
            for (const double r : radii) {
                if (r < (1 - 1e-6) * longest_) result.push_back(std::asin(r / longest_));
            }
            return result;
        };
        panels_ = angles(survey.panels());
        panels_.push_back(pi / 2);
        // A close pair probes the other components at pi/3, where a node is most accurate.
        pins_ = angles(survey.pins());
        pins_.insert(std::ranges::lower_bound(pins_, pi / 3), pi / 3);
        Edges pair = angles(survey.mesh(Survey::Coordinate::pair, longest_, 3, 3.5));
        pair.push_back(pi / 2);
        std::ranges::set_union(pair, pins_, std::back_inserter(guide_));
        for (std::size_t i = 1; i < guide_.size(); ++i) {
            const auto above = std::ranges::lower_bound(pair, guide_[i]);
            const double width = guide_[i] - guide_[i - 1];
            counts_.push_back(width * std::max(1 / (above[0] - above[-1]),
                                               1 + 0.6 * static_cast<double>(channels)));
        }
    }

    /// The number of unknowns with this many times the first number of elements.
    [[nodiscard]] Index size(double density) const { return degree * std::ssize(mesh(density)); }

    /// The lowest values of lambda, or none if the iteration fails.
    [[nodiscard]] std::vector<double> eigenvalues(double density, double tolerance) const {
        const Axis axis(mesh(density));
        const Band potential = axis.multiplication(
            [&](double alpha) {
                return longest_ * longest_ * (*survey_)(longest_ * std::sin(alpha));
            },
            panels_);
        const Band local = axis.kinetic() + potential;
        const Matrix matrix = dense(local) + times_rows(exchange(axis), potential).transpose();
        // sin(4 alpha) is an eigenvector for every potential, since 1 + K annihilates it.
        // Projecting it out leaves the other eigenvalues as they are.
        const Vector spurious =
            axis.roots().cwiseProduct((4 * axis.nodes()).array().sin().matrix()).normalized();
        std::vector<double> found;
        for (double shift = floor(local, potential); found.size() < channels_;) {
            // The mesh is graded, so only the inverse has accurate eigenvalues.
            const Eigen::PartialPivLU<Matrix> factors(
                matrix - shift * Matrix::Identity(axis.size(), axis.size()));
            const LinearMap<double> inverse = [&](const Vector& x) {
                Vector y = factors.solve(x);
                return Vector(y -= spurious.dot(y) * spurious);
            };
            Krylov<double> space(inverse, inverse(axis.roots().cwiseQuotient(axis.nodes())),
                                 axis.size() - 1);
            const auto lambda = [&](const Ritz& pair) { return shift + 1 / pair.value - 4; };
            const auto exact = [&](const Ritz& pair) {
                return pair.value > 0 && pair.residual < tolerance * pair.value * pair.value *
                                                             (std::abs(lambda(pair)) + 4);
            };
            // Far above the shift, the eigenvalues crowd together. They wait for the next shift.
            const auto near = [&](const Ritz& pair) {
                return shift > -1e3 || lambda(pair) < shift / 4;
            };
            std::size_t taken = 0;
            const std::vector<Ritz> pairs =
                arnoldi(space, channels_ - found.size(), [&](const std::vector<Ritz>& ritz) {
                    taken = static_cast<std::size_t>(std::ranges::find_if_not(ritz, near) -
                                                     ritz.begin());
                    return (taken > 0 || space.size() > 12) &&
                           std::all_of(ritz.begin(),
                                       ritz.begin() + static_cast<std::ptrdiff_t>(taken), exact);
                });
            if (pairs.empty()) return {};
            for (std::size_t j = 0; j < taken; ++j) found.push_back(lambda(pairs[j]));
            shift /= 4;
        }
        return found;
    }

private:
    static constexpr double pi = std::numbers::pi;

    [[nodiscard]] Edges mesh(double density) const {
        std::vector<double> counts = counts_;
        for (double& count : counts) count *= density;
        return distribute(guide_, counts, pins_);
    }

    /// The transpose of K, which integrates from |pi/3 - alpha| to pi/2 - |pi/6 - alpha|.
    [[nodiscard]] static Matrix exchange(const Axis& axis) {
        Matrix result = Matrix::Zero(axis.size(), axis.size());
        for (Index i = 0; const double alpha : axis.nodes()) {
            const Axis::Place from = axis.place(std::abs(pi / 3 - alpha));
            const Axis::Place to = axis.place(pi / 2 - std::abs(pi / 6 - alpha), from.element);
            for (Index e = from.element; e <= to.element; ++e) {
                Nodal integrals = element().weights;
                if (e == from.element || e == to.element) {
                    integrals.setZero();
                    for_gauss_points(order / 2, e == from.element ? from.at : -1,
                                     e == to.element ? to.at : 1, [&](double at, double weight) {
                                         integrals += weight * element().values(at);
                                     });
                }
                axis.add_to(result.col(i), e,
                            4 / std::numbers::sqrt3 * axis.half(e) * axis.roots()[i] * integrals);
            }
            ++i;
        }
        return result;
    }

    /// A value below all nu^2. With S-waves, the three pairs together are no deeper than one pair
    /// with a third of the kinetic energy.
    [[nodiscard]] static double floor(const Band& local, const Band& potential) {
        const Band tripled = local + 2 * potential;
        double shift = -8;
        while (BandFactors(tripled, shift).count() > 0 && shift > -1e300) shift *= 2;
        return shift - 4;
    }

    const Survey* survey_;
    double longest_;  ///< the pair distance at alpha = pi/2
    std::size_t channels_;
    Edges panels_;
    Edges pins_;
    Edges guide_;
    std::vector<double> counts_;
};

}  // namespace threebody::faddeev::detail
